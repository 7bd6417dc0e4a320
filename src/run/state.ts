// Where a run stands. It is its journal, folded.

import type { Role, Spent } from '../journal/spending.ts';
import type { Decision } from '../judge/decision.ts';
import type { Dossier } from '../judge/dossier.ts';
import type { Acceptance } from '../judge/doubts.ts';
import type { Ending, Feedback, HeardRemark, Offer, Position, RunEvent, Watch } from './events.ts';

export interface Round extends Dossier {
  number: number;
  implementer: string;
  base: string;
  commit: string;
  tree: string;
  leftOut?: string[] | undefined;
  reply: string;
  title?: string | undefined;
  reviewer?: string | undefined;
  /** A maintainer has said something that its reviewer did not see. */
  isOutdated?: boolean;
  decision?: Decision | undefined;
  decidedAt?: string;
}

export interface AskedQuestion {
  role: Role;
  text: string;
  issueDigest: string | undefined;
}

export interface RunState {
  opened?: Extract<RunEvent, { type: 'opened' }>;
  position?: Position;
  baseIsRed: boolean;
  rounds: Round[];
  /** How many rounds there were at the last hand-off; the limit counts from there. */
  roundsAtHandOff: number;
  /** How many there were when the task last changed; progress counts from there. */
  roundsAtFeedback: number;
  /** How many there were when a person last stepped in; a tree from before that may be judged again. */
  roundsAtRerun: number;
  /** How many there were at the last adoption; the earlier ones lack the adopted commits. */
  roundsAtAdoption: number;
  /** A round passed, and nothing has sent the work back since. */
  approved: boolean;
  /** The work holds the edits of a turn that did not finish. */
  isCutOff: boolean;
  /** A question has just been asked, so the run is about to be handed off. */
  isAsking: boolean;
  /** The last question, until a later turn ends or a maintainer says something. */
  question?: AskedQuestion | undefined;
  questions: AskedQuestion[];
  /** What the last hand-off left for a maintainer, until the work goes on. */
  offer?: Offer | undefined;
  /** Those that a run on another machine left. */
  carriedAcceptances: Acceptance[];
  /** What maintainers have said, as it stands. */
  remarks: HeardRemark[];
  /** The pull request that they were heard on. */
  heardOn?: number | undefined;
  /** What review bots say, and how often that has had a round reviewed again since the last hand-off. */
  claims: HeardRemark[];
  reviewsForClaims: number;
  /** The remarks that are owed an answer, each with the number of rounds before it. */
  unanswered: { id: string; afterRound: number }[];
  /** A pull request that was closed before a restart, and so does not dismiss the run. */
  closedPull?: number | undefined;
  earlierMerge?: Extract<RunEvent, { type: 'reopened' }>;
  /** That merge broke the base, and `tree` is the same change again. */
  relapse?: { tree: string | undefined };
  feedback: Feedback[];
  answeredComments: string[];
  repairs: number;
  /** Branch heads that a push may replace without losing anybody's work. */
  replaceable: string[];
  pull?: { number: number; url: string; draft: boolean };
  reruns: Extract<RunEvent, { type: 'reran' }>[];
  mergeCommit?: string;
  isOurMerge?: boolean | undefined;
  watch?: Watch;
  revert?: { number: number; url: string; commit: string; mergeCommit?: string };
  spending: Spent[];
  notes: string[];
  refusedHosts: string[];
  /** Whether the last start had no sandbox, and the rounds of which some step was taken in such a start. */
  isUnconfined: boolean;
  unconfinedRounds: number[];
  /** What the run is doing or waiting for, while it is under way. */
  waitingFor?: string | undefined;
  /** Absent while the run is under way, and after it was killed. */
  ending?: Ending | undefined;
}

/** Whether the round made a new tree that passed the guards. */
export function isPushable({ screening }: Round): boolean {
  return screening?.every(({ outcome }) => outcome !== 'no_change' && outcome !== 'guard_failed') ?? false;
}

/** Whether it has merged, and has yet to see what the base makes of that through to the end. */
export function isWatching({ isOurMerge, ending }: RunState): boolean {
  return isOurMerge === true && (!ending || ending.outcome === 'interrupted' || ending.outcome === 'aborted');
}

/** Whether it ended with a merge that turned the base red. The next run of its issue is a new one. */
export function hasBrokenBase(state: RunState): boolean {
  return state.watch?.state === 'red' && !isWatching(state);
}

export function lastReviewed(state: RunState): Round | undefined {
  return state.rounds.findLast((round) => round.reviewer && round.decision);
}

/** Empty if every round had the sandbox. */
export function sandboxWarningOf({ rounds, unconfinedRounds }: RunState): string {
  const numbers = unconfinedRounds.filter((number) => number <= rounds.length);
  if (numbers.length === 0) return '';
  return `${numbers.length > 1 ? 'Rounds' : 'Round'} ${numbers.join(', ')} ran with no sandbox, so agents and gates had the user's rights.`;
}

export function notesOf(state: RunState): string[] {
  return [sandboxWarningOf(state), ...state.notes].filter(Boolean);
}
