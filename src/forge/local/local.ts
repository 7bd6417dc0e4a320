import fs from 'node:fs';
import { fastForward } from '../../git/fast-forward.ts';
import type { Remote } from '../../git/origin.ts';
import type { UserGit } from '../../git/user-git.ts';
import { type OkOrReason, Refusal } from '../../support/errors.ts';
import {
  type Check,
  type CommitMessage,
  type FileSource,
  type Forge,
  type Hearing,
  type Issue,
  type IssueContent,
  type IssueLinks,
  type IssueSummary,
  type MergeResult,
  NoSuchBase,
  type Pull,
  type PullContent,
  type Repository,
  type Workflows,
} from '../forge.ts';
import { repositoryFiles } from './files.ts';
import { findIssueFile, ISSUES_DIR, readIssueFile, writeIssueFile } from './issues.ts';

/** Ties a merge to the commit that was tested, so that a rerun can tell that it happened. */
const TRAILER = 'Tested-commit';

function branchAsPull(content: PullContent, head: string): Pull {
  return { ...content, number: 0, url: `branch ${content.branch}`, state: 'open', head, labels: [] };
}

/** The user's own repository. A branch stands for a pull request, and there are no accounts or checks. */
export class LocalForge implements Forge {
  readonly kind = 'local';
  readonly name = 'local';
  readonly hasPulls = false;
  readonly tracksIssues = false;

  /** `file` is an issue outside the project's folder of issues. */
  constructor(
    private readonly user: UserGit,
    private readonly file?: string,
  ) {}

  async remote(): Promise<Remote> {
    return { url: this.user.git.cwd };
  }

  async inspect(base?: string): Promise<Repository> {
    if (base && !(await this.headOf(base))) {
      const remedy = `Create it, as with \`git branch ${base} origin/${base}\`, or name another with --base.`;
      throw new NoSuchBase(`Your repository has no branch named ${base}.`, remedy);
    }
    const baseBranch = base ?? (await this.currentBranch());
    return { baseBranch, requiredChecks: [], reviewRequired: false, mergeMethods: ['squash'], mergeQueue: false };
  }

  async issue(id: string): Promise<Issue> {
    return this.file ? readIssueFile(this.file) : this.referred(id);
  }

  async referred(id: string): Promise<Issue> {
    const file = findIssueFile(this.user.git.cwd, id);
    if (!file) throw new Refusal(`There is no issue ${id}.`, `Write it as ${ISSUES_DIR}/${id}-short-name.md.`);
    return readIssueFile(file);
  }

  async reread({ url }: Issue): Promise<Issue | undefined> {
    return fs.existsSync(url) ? readIssueFile(url) : undefined;
  }

  async openIssues(): Promise<IssueSummary[]> {
    return [];
  }

  async stateOf(): Promise<undefined> {}

  numberOf(): undefined {}

  filesOf({ url }: Issue): FileSource {
    return repositoryFiles(this.user.git.cwd, url);
  }

  /** The journal records that it is done; the file is the user's. */
  async setState(): Promise<void> {}

  async linksOf(): Promise<IssueLinks> {
    return { blockers: [], subIssues: [] };
  }

  async comment(): Promise<void> {}

  async relabel(): Promise<void> {}

  async pull(): Promise<undefined> {}

  async hearPull(number: number): Promise<Hearing> {
    throw new Error(`The local forge has no pull request ${number}.`);
  }

  async checks(): Promise<Check[]> {
    return [];
  }

  async rerun(): Promise<OkOrReason> {
    return { ok: false, reason: 'The local forge runs no checks.' };
  }

  async workflows(): Promise<Workflows> {
    return { areOn: false, disabled: [], startByThemselves: false };
  }

  workflowsAmong(): string[] {
    return [];
  }

  async createIssue(content: IssueContent): Promise<IssueSummary> {
    return writeIssueFile(this.user.git.cwd, content);
  }

  async findPull(branch: string, base?: string): Promise<Pull | undefined> {
    const head = await this.headOf(branch);
    if (!head) return undefined;
    const baseBranch = base ?? (await this.currentBranch());
    const mergeCommit = await this.mergeOf(head, baseBranch);
    const pull = branchAsPull({ branch, baseBranch, title: '', body: '', draft: false }, head);
    return mergeCommit ? { ...pull, state: 'merged', mergeCommit } : undefined;
  }

  async savePull(content: PullContent): Promise<Pull> {
    return branchAsPull(content, (await this.headOf(content.branch)) ?? '');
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
    // Git reads trailers only from the last paragraph.
    const gap = /\n(?:Co-authored|Signed-off)-by: .*$/.test(body) ? '\n' : '\n\n';
    const message = `${title}\n\n${body}${gap}${TRAILER}: ${commit}\n`;
    const squashed = await git.text(['commit-tree', ...signing, '-p', base, `${commit}^{tree}`], message);
    const moved = await fastForward(git, { branch: baseBranch, from: base, to: squashed });
    if (moved.ok) return { state: 'merged', commit: squashed };
    return (await this.headOf(baseBranch)) === base ? { state: 'blocked', reason: moved.reason } : { state: 'behind' };
  }

  private headOf(branch: string): Promise<string | undefined> {
    return this.user.git.textIfAny(['show-ref', '--verify', '--hash', `refs/heads/${branch}`]);
  }

  private async mergeOf(commit: string, baseBranch: string): Promise<string | undefined> {
    const range = `${commit}..refs/heads/${baseBranch}`;
    return (await this.user.git.text(['rev-list', '-1', `--grep=^${TRAILER}: ${commit}$`, range])) || undefined;
  }

  /** On a detached HEAD, the one branch that is at the same commit. */
  private async currentBranch(): Promise<string> {
    const { git } = this.user;
    const listed = await git.textIfAny(['for-each-ref', '--points-at=HEAD', '--format=%(refname)', 'refs/heads']);
    if (listed === undefined) throw new Refusal('The repository has no commits.', 'Commit the project first.');
    const checkedOut = await git.textIfAny(['symbolic-ref', '--quiet', 'HEAD']);
    const refs = (checkedOut ?? listed).split('\n').filter((ref) => !/^refs\/heads\/autoresearch[/-]issue-/.test(ref));
    if (refs.length === 1 && refs[0]) return refs[0].slice('refs/heads/'.length);
    throw new Refusal(
      "There is no branch to merge into: HEAD is detached, or on one of autoresearch's own branches.",
      'Switch to the branch that should get the change, with `git switch <branch>`.',
    );
  }
}
