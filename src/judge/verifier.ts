import type * as z from 'zod';
import type { ChangedFile, Revision } from '../git/change.ts';
import type { Session } from '../session/session.ts';
import type { Result, resultSchema } from './result.ts';
import type { Verdict } from './verdict.ts';
import type { Probe } from './verifiers/probes.ts';

/** A commit on a base, to be judged. */
export interface Candidate extends Revision {
  /** Such as `round 2`. */
  label: string;
  change: ChangedFile[];
  /** Where verifiers leave their output. */
  logDir: string;
  /** Its tree was judged before. */
  isRepeat?: boolean;
  /** Present for the evidence. */
  verdict?: Verdict | undefined;
  /** The probes that its review handed in, and those that bind it from earlier rounds. */
  probes?: Probe[];
  earlierProbes?: Probe[];
}

/** One question about a candidate. */
export interface Verifier {
  name: string;
  run(session: Session, candidate: Candidate, earlier: Result[]): Promise<Found>;
}

/** A result, less what has a default and what is filled in for the verifier. */
export type Found = Omit<z.input<typeof resultSchema>, 'verifier' | 'seconds'>;
