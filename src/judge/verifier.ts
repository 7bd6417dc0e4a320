import type * as z from 'zod';
import type { ChangedFile, Revision } from '../git/change.ts';
import type { Session } from '../session/session.ts';
import type { Dossier } from './dossier.ts';
import type { Acceptance } from './doubts.ts';
import type { Result, resultSchema } from './result.ts';
import type { Verdict } from './verdict.ts';

/** A commit on a base, to be judged. */
export interface Candidate extends Revision {
  /** Such as `round 2`. */
  label: string;
  change: ChangedFile[];
  /** Where verifiers leave their output. */
  logDir: string;
  /** What its author wrote, and the commit lacks because git ignores it. */
  leftOut?: string[] | undefined;
  /** Those that it starts with. */
  acceptances?: Acceptance[];
  /** The commands that the forge's CI is sure to run on it before it merges. */
  ciSteps?(): Promise<CiStep[]>;
  /** Its tree was judged before. */
  isRepeat?: boolean;
  /** Its own, which are there for the evidence. */
  verdicts?: Verdict[];
  /** The candidates before it in the same run. What their reviewers handed in binds it. */
  earlier?: Dossier[];
}

export interface CiStep {
  workflow: string;
  dir: string;
  command: string;
}

/** One question about a candidate. */
export interface Verifier {
  name: string;
  run(session: Session, candidate: Candidate, earlier: Result[]): Promise<Found>;
}

/** A result, less what has a default and what is filled in for the verifier. */
export type Found = Omit<z.input<typeof resultSchema>, 'verifier' | 'seconds'>;
