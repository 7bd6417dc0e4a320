import type { Ask } from '../agents/agent.ts';
import type { Budget } from '../agents/budget.ts';
import type { TurnContext } from '../agents/turn.ts';
import type { Archive, Listener } from '../archive/archive.ts';
import type { Ending, Feedback, Position, RunEvent } from '../archive/events.ts';
import type { RunState } from '../archive/state.ts';
import type { Project } from '../config/project.ts';
import type { Rules } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import type { Forge, Issue, Repository } from '../forge/forge.ts';
import type { Examiner } from '../workspace/examiner.ts';
import type { IssueText } from './issue-text.ts';
import type { Target } from './target.ts';

export interface RunOptions {
  project: Project;
  target: Target;
  signal: AbortSignal;
  restart?: boolean | undefined;
  /** False leaves the pull request open. */
  merge: boolean;
  /** The issue as somebody approved it, in place of what the forge has now. */
  issue?: Issue | undefined;
  /** For a machine that is thrown away: push each guard-clean round. */
  pushRounds?: boolean | undefined;
  /** What a run on another machine left to fix on the pushed branch. */
  carriedOver?: Feedback | undefined;
  /** A finished change on a branch of the user's repository. It stands in for the first implementer's turn. */
  proposal?: { branch: string; author: string; reply: string } | undefined;
  /** One that several runs share. */
  budget?: Budget | undefined;
  ask?: Ask | undefined;
  onEvent?: Listener | undefined;
  onActivity?: ((title: string) => void) | undefined;
}

/** What setup hands to the other phases. Only `state` changes, and only through `record`. */
export interface Run extends TurnContext, Examiner {
  readonly options: RunOptions;
  readonly settings: Settings;
  readonly rules: Rules;
  readonly forge: Forge;
  readonly repository: Repository;
  readonly issue: Issue;
  /** The issue as agents read it. */
  readonly brief: IssueText;
  readonly branch: string;
  readonly archive: Archive;
  readonly state: RunState;
  record(event: RunEvent): Promise<undefined>;
}

export function positionOf({ state }: Run): Position {
  return state.position as Position;
}

export function branchOf(issueId: string): string {
  return `autoresearch/issue-${issueId}`;
}

export function workspaceOf(issueId: string): string {
  return `issue-${issueId}`;
}

export function handOff(note: string): Ending {
  return { outcome: 'needs_human', note };
}
