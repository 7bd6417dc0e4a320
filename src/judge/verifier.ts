import type * as z from 'zod';
import type { ChangedFile, Revision } from '../git/change.ts';
import type { Session } from '../session/session.ts';
import { timeAwake } from '../support/clock.ts';
import type { Probe } from './verifiers/probes.ts';
import type { Result } from './result.ts';
import { refusalIn, resultSchema } from './result.ts';
import type { Verdict } from './verdict.ts';

/** A commit on a base, to be judged. */
export interface Candidate extends Revision {
  /** Such as `round 2`. */
  label: string;
  change: ChangedFile[];
  /** Where verifiers leave their output. */
  logDir: string;
  /** Its tree was judged before. */
  isRepeat?: boolean;
  /** Present once it has been reviewed. */
  verdict?: Verdict | undefined;
  /** The probes that its review handed in, and those that bind it from earlier rounds. */
  probes?: Probe[];
  earlierProbes?: Probe[];
}

/** One question about a candidate. */
export interface Verifier {
  name: string;
  run(session: Session, candidate: Candidate): Promise<Found>;
}

/** A result, less what has a default and what is filled in for the verifier. */
export type Found = Omit<z.input<typeof resultSchema>, 'verifier' | 'seconds'>;

/** Asks in order, up to the first that refuses. */
export async function verify(session: Session, candidate: Candidate, verifiers: Verifier[]): Promise<Result[]> {
  const results: Result[] = [];
  for (const { name, run } of verifiers) {
    const started = timeAwake();
    const found = await run(session, candidate);
    results.push(resultSchema.parse({ ...found, verifier: name, seconds: (timeAwake() - started) / 1000 }));
    if (refusalIn(results)) break;
  }
  return results;
}
