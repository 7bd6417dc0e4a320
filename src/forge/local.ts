import type { UserGit } from '../git/user-git.ts';
import { Refusal } from '../support/errors.ts';
import type {
  Check,
  CommitMessage,
  Forge,
  Issue,
  MergeResult,
  Pull,
  PullContent,
  Remote,
  Repository,
  ReviewComment,
} from './forge.ts';
import { findIssueFile, ISSUES_DIR, issueFiles, readIssueFile } from './local-issues.ts';

/** Ties a merge to the commit that was tested, so that a rerun can tell that it happened. */
const TRAILER = 'Tested-commit';

function branchAsPull(content: PullContent, head: string): Pull {
  return { ...content, number: 0, url: `branch ${content.branch}`, state: 'open', head };
}

/** The user's own repository. A branch stands for a pull request, and there are no accounts or checks. */
export class LocalForge implements Forge {
  readonly kind = 'local';
  private readonly user: UserGit;
  private readonly file: string | undefined;
  private baseBranch: string | undefined;

  /** `file` is an issue outside the project's folder of issues. `baseBranch` is where an earlier start was headed. */
  constructor(user: UserGit, options: { file?: string | undefined; baseBranch?: string | undefined } = {}) {
    this.user = user;
    this.file = options.file;
    this.baseBranch = options.baseBranch;
  }

  async remote(): Promise<Remote> {
    return { url: this.user.git.cwd };
  }

  async inspect(): Promise<Repository> {
    this.baseBranch ??= await this.currentBranch();
    return {
      baseBranch: this.baseBranch,
      requiredChecks: [],
      reviewRequired: false,
      mergeMethods: ['squash'],
      mergeQueue: false,
    };
  }

  async issue(id: string): Promise<Issue> {
    const file = this.file ?? findIssueFile(this.user.git.cwd, id);
    if (!file) throw new Refusal(`There is no issue ${id}.`, `Write it as ${ISSUES_DIR}/${id}-short-name.md.`);
    return readIssueFile(file);
  }

  async openIssues(): Promise<Issue[]> {
    return issueFiles(this.user.git.cwd)
      .map(([, file]) => readIssueFile(file))
      .filter((issue) => issue.open);
  }

  /** The journal records that it is done; the file is the user's. */
  async closeIssue(): Promise<void> {}

  async findPull(branch: string): Promise<Pull | undefined> {
    const head = await this.headOf(branch);
    if (!head) return undefined;
    const { baseBranch } = await this.inspect();
    const mergeCommit = await this.mergeOf(head, baseBranch);
    const pull = branchAsPull({ branch, baseBranch, title: '', body: '', draft: false }, head);
    return { ...pull, state: mergeCommit ? 'merged' : 'open', mergeCommit };
  }

  async openPulls(): Promise<Pull[]> {
    return [];
  }

  async savePull(content: PullContent): Promise<Pull> {
    return branchAsPull(content, (await this.headOf(content.branch)) ?? '');
  }

  async reviewComments(): Promise<ReviewComment[]> {
    return [];
  }

  async checks(): Promise<Check[]> {
    return [];
  }

  async checkOutput(): Promise<string> {
    return '';
  }

  /** Squashes, so that every commit on the base is a tree that passed the gates. */
  async merge({ branch, baseBranch }: Pull, commit: string, { title, body }: CommitMessage): Promise<MergeResult> {
    const { git, signing } = this.user;
    const [base = '', head] = await Promise.all([this.headOf(baseBranch), this.headOf(branch)]);
    if (head !== commit) return { state: 'blocked', reason: `${branch} is no longer at the tested commit.` };
    if (!(await git.succeeds(['merge-base', '--is-ancestor', base, commit]))) {
      const earlier = await this.mergeOf(commit, baseBranch);
      return earlier ? { state: 'merged', commit: earlier } : { state: 'behind' };
    }
    const message = `${title}\n\n${body}\n\n${TRAILER}: ${commit}\n`;
    const squashed = await git.text(['commit-tree', ...signing, '-p', base, `${commit}^{tree}`], message);
    const isCheckedOut = (await git.text(['branch', '--show-current'])) === baseBranch;
    const { ok, stderr } = await git.attempt(
      isCheckedOut
        ? ['merge', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures', squashed]
        : ['fetch', '--no-write-fetch-head', '.', `${squashed}:refs/heads/${baseBranch}`],
    );
    if (ok) return { state: 'merged', commit: squashed };
    if ((await this.headOf(baseBranch)) !== base) return { state: 'behind' };
    return {
      state: 'blocked',
      reason: `Merging into ${baseBranch} would disturb your working files. Commit or stash them and run again.\n${stderr}`,
    };
  }

  private async headOf(branch: string): Promise<string | undefined> {
    const { ok, stdout } = await this.user.git.attempt(['rev-parse', '--verify', '--quiet', `refs/heads/${branch}`]);
    return ok ? stdout.toString().trim() : undefined;
  }

  private async mergeOf(commit: string, baseBranch: string): Promise<string | undefined> {
    const range = `${commit}..refs/heads/${baseBranch}`;
    return (await this.user.git.text(['rev-list', '-1', `--grep=^${TRAILER}: ${commit}$`, range])) || undefined;
  }

  /** On a detached HEAD, the one branch that is at the same commit. */
  private async currentBranch(): Promise<string> {
    const { ok, stdout } = await this.user.git.attempt([
      'for-each-ref',
      '--points-at=HEAD',
      '--format=%(HEAD)%(refname:lstrip=2)',
      'refs/heads',
    ]);
    if (!ok) throw new Refusal('The repository has no commits.', 'Commit the project first.');
    const lines = stdout
      .toString()
      .split('\n')
      .filter((line) => line && !line.startsWith('autoresearch/issue-', 1));
    const isDetached = async (): Promise<boolean> =>
      !(await this.user.git.succeeds(['symbolic-ref', '--quiet', 'HEAD']));
    const line =
      lines.find((branch) => branch.startsWith('*')) ??
      (lines.length === 1 && (await isDetached()) ? lines[0] : undefined);
    if (line) return line.slice(1);
    throw new Refusal(
      "There is no branch to merge into: HEAD is detached, or on one of autoresearch's own branches.",
      'Switch to the branch that should get the change, with `git switch <branch>`.',
    );
  }
}
