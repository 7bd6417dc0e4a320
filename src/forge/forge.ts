import type { Remote } from '../git/origin.ts';
import { type OkOrReason, Refusal } from '../support/errors.ts';

/** Where issues come from and changes go. Git moves the commits; a forge does everything else. */
export interface Forge {
  /** As journals record it. */
  readonly kind: string;
  /** Such as `GitHub`. */
  readonly name: string;
  /** Without pull requests there are no reviews and no checks, and a branch stands for one. */
  readonly hasPulls: boolean;
  /** Whether it records that an issue is closed or labelled. If not, only our journals know what is done. */
  readonly tracksIssues: boolean;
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
  /** The issue as it is now. Nothing if it has vanished without being closed. */
  reread(issue: Issue): Promise<Issue | undefined>;
  /** The number by which commits and comments refer to it, if they can. A local one must not close a hosted issue. */
  numberOf(issueId: string): number | undefined;
  /** The files that the issue or its pull request links to. What is downloaded is kept in `dir`. */
  filesOf(issue: Issue, dir: string, signal: AbortSignal, pull?: number): FileSource;
  /** What the forge itself records of an open issue, apart from its text. */
  linksOf(issue: IssueSummary): Promise<IssueLinks>;
  /** Does nothing if it is so already. A pull request can be closed too. */
  setState(id: string, state: 'open' | 'closed'): Promise<void>;
  /** Files one issue for each key. Asked again, it gives that issue, even if it has been closed since. */
  createIssue(content: IssueContent): Promise<IssueSummary>;

  /**
   * The newest pull request from this branch of origin, in any state. Not every forge finds a closed
   * one without `baseBranch`, unless that is the default branch. Without pull requests, only a merge is found.
   */
  findPull(branch: string, baseBranch?: string): Promise<Pull | undefined>;
  /** Opens the branch's pull request, or updates the one that is open. */
  savePull(content: PullContent): Promise<Pull>;
  /** Merges exactly `commit`, and never past a rule of the repository. Safe to ask again. */
  merge(pull: Pull, commit: string, message: CommitMessage): Promise<MergeResult>;
  /** Anybody's, from any repository. */
  pull(number: number): Promise<Pull | undefined>;
  checks(commit: string): Promise<Check[]>;
  /** Runs the failed jobs of a workflow's run again. Only for a check that has a `run` that is over. */
  rerun(runId: number): Promise<OkOrReason>;
  workflows(): Promise<Workflows>;
  /** Those of a repository's files that it reads as workflows. */
  workflowsAmong(files: string[]): string[];
  /** What maintainers said and decided on an open pull request. Throws if any of that cannot be read. */
  hearPull(number: number): Promise<Hearing>;
  /** Without their comments. */
  openIssues(): Promise<IssueSummary[]>;
  /** Of an issue or a pull request; nothing if there is none with this number. */
  stateOf(id: string): Promise<'open' | 'closed' | undefined>;
  /** Posts on an issue or a pull request, once for each key. */
  comment(number: number, key: string, body: string): Promise<void>;
  relabel(issueId: string, add: string[], remove: string[]): Promise<void>;
}

/** What the Action and `verify` need besides, which takes a server with accounts. */
export interface HostedForge extends Forge {
  openPulls(): Promise<Pull[]>;
  /** Whether a link, as written in an issue, is to a file that was uploaded to this forge. */
  isAttachment(link: string): boolean;
  /** Throws the reason if it is no attachment, cannot be had, or is larger than `mostBytes`. `shownIn` are issues and pull requests. */
  download(link: string, mostBytes: number, signal: AbortSignal, shownIn?: number[]): Promise<Buffer>;
  /** The account that the token acts as, under its no-reply address. Nothing where the server will not say. */
  identity(): Promise<{ name: string; email: string } | undefined>;
  canWrite(login: string): Promise<boolean>;
  /** Without the comments that an author who lacks write access wrote or edited after `approvedAt`. */
  issue(id: string, approvedAt?: Date): Promise<Issue & { author: string }>;
  /** The text of our one comment on the issue. A look-alike from someone without write access is not ours. */
  statusComment(issueId: string): Promise<string | undefined>;
  saveStatusComment(issueId: string, body: string): Promise<void>;
}

/** What a platform's folder gives. The rest is the same on every server. */
export type PlatformForge = Omit<
  HostedForge,
  'kind' | 'name' | 'hasPulls' | 'tracksIssues' | 'remote' | 'reread' | 'numberOf' | 'filesOf'
>;

export const LARGEST_LINKED_FILE = 10_000_000;

export interface FileSource {
  /** Whether a plain link is to a file of ours. An embedded one is always tried, so that its absence is named. */
  has(address: string): boolean;
  /** Throws the reason why not. */
  read(address: string): Promise<Buffer>;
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
  /** Which of its links are worth asking for, where the forge says. */
  has?: { blockers: boolean; subIssues: boolean } | undefined;
}

/** The id of an issue in another repository is `owner/name#number`. */
export interface IssueLinks {
  blockers: Pick<IssueSummary, 'id' | 'open'>[];
  subIssues: Pick<IssueSummary, 'id' | 'open'>[];
}

export interface Issue extends IssueSummary {
  /** Only those from the issue's author and from people with write access, and none that we posted. */
  comments: { id: string; author: string; body: string; isMaintainer: boolean; isOurs?: true }[];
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
  /** No earlier try can have filed it before this time. */
  notBefore?: string | undefined;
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
  /** What the bots say whose request for changes stands: its text, and their open comments on lines. */
  claims: Remark[];
  /** The maintainers whose last decision, not dismissed, asks for changes. */
  changesRequestedBy: string[];
  /** Each maintainer's last decision, not dismissed, that approves the present head. */
  approvals: Approval[];
  /** Who else wrote something, where the forge will not say whether they are maintainers. */
  unattributed: string[];
}

export interface Approval {
  /** That of its text among the remarks. */
  id: string;
  author: string;
  /** The ids of what its author had written by then. */
  remarksBefore: string[];
}

export interface Check {
  name: string;
  /** `held` waits for a person to approve the workflow. Whatever is not known to be a pass is not `passed`. */
  state: 'passed' | 'failed' | 'pending' | 'held' | 'cancelled';
  /** Whether a workflow file in the repository started it, as opposed to an outside service. */
  fromWorkflow: boolean;
  /** That workflow's file or, where the forge does not give it, a text that starts with its name. */
  workflow?: string | undefined;
  /** The workflow's run, where the forge can repeat one. */
  run?: { id: number; attempt: number; isOver: boolean } | undefined;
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
