import type { Ask } from '../agents/agent.ts';
import type { Forge, Issue, Repository } from '../forge/forge.ts';
import type { Revision } from '../git/change.ts';
import type { Listener } from '../journal/journal.ts';
import type { Session, SessionOptions } from '../session/session.ts';
import type { Feedback, Offer, Position, RunEvent } from './events.ts';
import type { IssueText } from './issue/text.ts';
import type { RunJournal } from './journal.ts';
import type { Round, RunState } from './state.ts';
import type { Target } from './target.ts';

/** A finished change on a branch of the user's repository. It stands in for the first implementer's turn. */
export interface ReadyChange {
  branch: string;
  author: string;
  reply: string;
  /** Has the agents of its rounds see no more of the project than its authors did. */
  inView(ask: Ask): Ask;
  /** Measures the gain that the change is for, on the code that is about to merge. */
  measure?(session: Session, revision: Revision, logDir: string): Promise<Measurement>;
}

/** What was measured, a sentence to a line, or why the change must not merge by itself. */
export type Measurement = { ok: true; lines: string[] } | { ok: false; reason: string };

export interface RunOptions extends SessionOptions {
  target: Target;
  /** False leaves the pull request open. */
  merge: boolean;
  /** The issue as somebody approved it, in place of what the forge has now. */
  issue?: Issue | undefined;
  /** For a machine that is thrown away: push each guard-clean round. */
  pushRounds?: boolean | undefined;
  /** What a run on another machine left to fix on the pushed branch. */
  carriedOver?: Feedback | undefined;
  /** How many rounds such runs have played since a maintainer last granted them all. */
  earlierRounds?: number | undefined;
  /** What that run handed off. */
  offer?: Offer | undefined;
  /** The user accepts the open doubts of the commit that was handed off. */
  accept?: boolean | undefined;
  readyChange?: ReadyChange | undefined;
  /** The user's answer to a question, or other words for the agents. */
  say?: string | undefined;
  onEvent?: Listener<RunEvent, RunState> | undefined;
}

/** What every step of a run works with. Only `state` changes, and only through `record`. */
export interface Run extends Session {
  readonly options: RunOptions;
  readonly forge: Forge;
  readonly repository: Repository;
  readonly issue: Issue;
  /** The issue as agents read it. */
  readonly brief: IssueText;
  readonly branch: string;
  readonly journal: RunJournal;
  readonly state: RunState;
  record(event: RunEvent): Promise<void>;
}

export function positionOf({ state }: Run): Position {
  return state.position as Position;
}

export function currentRound({ state }: Run): Round {
  return state.rounds.at(-1) as Round;
}

export function branchOf(issueId: string): string {
  return `autoresearch/issue-${issueId}`;
}
