import type { Remote } from '../git/origin.ts';
import { Refusal } from '../support/errors.ts';

/** Where issues come from and changes go. Git moves the commits; a forge does everything else. */
export type Forge = HostedForge | (BasicForge & { readonly kind: 'local' });

export interface BasicForge {
  /** Where git fetches and pushes. Asked before each transfer, because a token can be renewed. */
  remote(): Promise<Remote>;
  /** Proves that we may push and read checks, or throws a Refusal that says what to grant. Throws NoSuchBase too. */
  inspect(baseBranch?: string): Promise<Repository>;

  /** Throws a Refusal if there is no such issue, or if it is a pull request. */
  issue(id: string): Promise<Issue>;
  /**
   * The issue or pull request that a text means by `#id`, with the comments that count. Throws if there is none, or
   * if its author lacks write access and it changed after `approvedAt`.
   */
  referred(id: string, approvedAt?: Date): Promise<Issue>;
  /** Does nothing if it is closed already. */
  closeIssue(id: string): Promise<void>;
  /** Files one issue for each key. Asked again, it gives that issue, even if it has been closed since. */
  createIssue(content: IssueContent): Promise<IssueSummary>;

  /**
   * The newest pull request from this branch of origin, in any state. Not every forge finds a closed
   * one without `baseBranch`, unless that is the default branch.
   */
  findPull(branch: string, baseBranch?: string): Promise<Pull | undefined>;
  /** Opens the branch's pull request, or updates the one that is open. */
  savePull(content: PullContent): Promise<Pull>;
  /** Merges exactly `commit`, and never past a rule of the repository. Safe to ask again. */
  merge(pull: Pull, commit: string, message: CommitMessage): Promise<MergeResult>;
}

/** A forge on a server, with accounts, comments and checks. */
export interface HostedForge extends BasicForge {
  readonly kind: 'github' | 'gitea';
  /** Without their comments. */
  openIssues(): Promise<IssueSummary[]>;
  openPulls(): Promise<Pull[]>;
  /** Anybody's, from any repository. */
  pull(number: number): Promise<Pull | undefined>;
  /** What maintainers said and decided on the pull request. Throws if any of that cannot be read. */
  hearPull(number: number): Promise<Hearing>;
  checks(commit: string): Promise<Check[]>;
  workflows(): Promise<Workflows>;

  /** Whether a link, as written in an issue, is to a file that was uploaded to this forge. */
  isAttachment(link: string): boolean;
  /** Throws the reason if it is no attachment, cannot be had, or is larger than `mostBytes`. */
  download(link: string, mostBytes: number, signal: AbortSignal): Promise<Buffer>;

  /** The account that the token acts as, under its no-reply address. Nothing where the server will not say. */
  identity(): Promise<{ name: string; email: string } | undefined>;
  canWrite(login: string): Promise<boolean>;
  /** Without the comments that an author who lacks write access wrote or edited after `approvedAt`. */
  issue(id: string, approvedAt?: Date): Promise<Issue & { author: string }>;
  /** Of an issue or a pull request; nothing if there is none with this number. */
  stateOf(id: string): Promise<'open' | 'closed' | undefined>;
  /** The text of our one comment on the issue. A look-alike from someone without write access is not ours. */
  statusComment(issueId: string): Promise<string | undefined>;
  saveStatusComment(issueId: string, body: string): Promise<void>;
  /** Posts on an issue or a pull request, once for each key. */
  comment(number: number, key: string, body: string): Promise<void>;
  relabel(issueId: string, add: string[], remove: string[]): Promise<void>;
}

export interface Repository {
  baseBranch: string;
  requiredChecks: string[];
  reviewRequired: boolean;
  /** Those that nothing we can see forbids, the preferred one first. */
  mergeMethods: string[];
  mergeQueue: boolean;
  /** Where origin is a fork of this repository. */
  fork?: { name: string; upstream: string; mayMerge: boolean } | undefined;
  /** The repository's own settings ask for a Signed-off-by line. */
  asksSignOff?: true | undefined;
}

export class NoSuchBase extends Refusal {}

/** What decides whether a workflow file leads to a check. */
export interface Workflows {
  /** False where Actions is turned off. */
  areOn: boolean;
  /** The files of those that somebody disabled. */
  disabled: string[];
  /** False for a workflow's own token, whose pushes start none. */
  startByThemselves: boolean;
}

export interface IssueSummary {
  /** The number, or for a Markdown file without one, its name. */
  id: string;
  title: string;
  body: string;
  /** A web address, or the path of a local issue. */
  url: string;
  open: boolean;
  labels: string[];
  createdAt?: string | undefined;
}

export interface Issue extends IssueSummary {
  /** Only those from the issue's author and from people with write access, and never our own. */
  comments: { id: string; author: string; body: string; isMaintainer: boolean }[];
  /** Comments of which the forge will not say whether a maintainer wrote them. */
  unattributed?: { id: string; author: string }[];
  /** Markdown links to the files that Gitea shows below the body. Those of a comment are at the end of its body. */
  attachments?: string;
  /** When a maintainer approved the text, if it was asked for as of then. */
  approvedAt?: Date | undefined;
}

export interface IssueContent {
  key: string;
  title: string;
  body: string;
  labels: string[];
}

export interface PullContent {
  branch: string;
  baseBranch: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Pull extends PullContent {
  /** 0 on the local forge, where the branch stands for the pull request. */
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  head: string;
  labels: string[];
  mergeCommit?: string | undefined;
  /** Absent on the local forge. */
  author?: string;
}

/** Something that a maintainer wrote. */
export interface Remark {
  id: string;
  author: string;
  body: string;
  /** `change_request` is the text of a request for changes that still stands; any other review's is `review`. */
  place: 'issue' | 'conversation' | 'review' | 'change_request' | 'inline';
  file?: string | undefined;
  line?: number | undefined;
}

export interface Hearing {
  pull: Pull;
  /** Oldest first. Without our own, a bot's, a pending review's and those in a resolved thread. */
  remarks: Remark[];
  /** The maintainers whose last decision, not dismissed, asks for changes. */
  changesRequestedBy: string[];
  /** The maintainers whose last decision, not dismissed, approves the present head. */
  approvedBy: string[];
  /** Who else wrote something, where the forge will not say whether they are maintainers. */
  unattributed: string[];
}

export interface Check {
  name: string;
  /** `held` waits for a person to approve the workflow. Whatever is not known to be a pass is not `passed`. */
  state: 'passed' | 'failed' | 'pending' | 'held' | 'cancelled';
  /** Whether a workflow file in the repository started it, as opposed to an outside service. */
  fromWorkflow: boolean;
  /** What started that workflow, where the forge says. */
  event?: string | undefined;
  /** The forge's own short word on it, such as `queued` or `startup_failure`. */
  detail?: string | undefined;
  /** What it printed; empty when there is nothing to read. */
  output(): Promise<string>;
}

export interface CommitMessage {
  title: string;
  body: string;
}

export type MergeResult =
  | { state: 'merged'; commit: string }
  /** The base moved, or must be brought in first. */
  | { state: 'behind' }
  /** A person must act, or a merge queue has it: `reason` says which, and what to do. */
  | { state: 'blocked'; reason: string };
