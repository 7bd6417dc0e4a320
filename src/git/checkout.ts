import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { replaceWhole } from '../support/disk.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import { regainAccess, removeTree } from '../support/remove.ts';
import { digest, readTextIfAny } from '../support/text.ts';
import type { Revision } from './change.ts';
import { differences } from './conversions.ts';
import type { Git } from './git.ts';
import { sortIgnored } from './ignored.ts';
import type { Store } from './store.ts';

/** By-products of running a project, which no change should carry even if the project forgot to ignore them. */
const LITTER = ['node_modules/', '.venv/', '__pycache__/', '.pytest_cache/', '*.egg-info/', '.DS_Store'];
const isAlwaysLitter: Matcher = matcher(LITTER.map((pattern) => `**/${pattern}`));

const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];

const NO_BRANCH = /^$|^[-/.]|\.\.|\/[/.]|[\s~^:?*[\\]|@\{|(?:[/.]|\.lock)$|^(?:HEAD|@)$/;

const installationSchema = z.object({
  fingerprint: z.string(),
  made: z.array(z.string()),
  submodules: z.array(z.string()),
  /** Each suite's share of `made`, and what it was made from. */
  suites: z
    .record(z.string(), z.object({ tree: z.string(), made: z.array(z.string()), rewrote: z.array(z.string()) }))
    .optional(),
});
export type Installation = z.infer<typeof installationSchema>;

export interface Snapshot {
  tree: string;
  /** New files and folders that it lacks, because git ignores them. */
  leftOut: string[];
}

/**
 * A working directory of the store. Our git commands reach it through the store and an index kept outside it. The
 * `.git` inside it is only there for agents and tools: we take only a list of names from it, and each reset makes it anew.
 */
export class Checkout {
  /** As of the last reset. */
  revision: Revision | undefined;

  constructor(
    readonly dir: string,
    private readonly store: Store,
    private readonly excluded: string[],
  ) {
    fs.rmSync(`${dir}.index.lock`, { force: true });
  }

  private get commit(): string {
    return this.revision?.commit ?? '';
  }

  /** What setup last made here. Absent if it has not finished. */
  get installation(): Installation | undefined {
    const file = `${this.dir}.json`;
    return fs.existsSync(file) ? installationSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8'))) : undefined;
  }

  set installation(installation: Installation | undefined) {
    const file = `${this.dir}.json`;
    if (installation) replaceWhole(file, JSON.stringify(installation));
    else fs.rmSync(file, { force: true });
  }

  /** Leaves the commit's files and what setup made or is `kept`, and nothing else. `remote` fetches large files when needed. */
  async reset(commit: string, base: string, remote: Git, kept: string[] = []): Promise<void> {
    const isNew = fs.mkdirSync(this.dir, { recursive: true }) !== undefined;
    fs.chmodSync(this.dir, 0o755);
    this.revision = { commit, base };
    this.noticeOtherFilters();
    await this.revert(remote);
    const made = new Set([...(this.installation?.made ?? []), ...kept]);
    if (!isNew) this.remove((await this.untracked()).filter((file) => !made.has(file)));
    this.renewGitDir(commit, base);
  }

  /** Puts the tracked files back as the last reset left them. */
  async revert(remote: Git): Promise<void> {
    await this.withAccess(this.git(remote), ['read-tree', '--reset', '-u', this.commit]);
  }

  /** The tree of the files as they are now, less what is ignored and what setup made. They were reset to `commit`. */
  async snapshot(commit: string = this.commit, byProducts: string[] = []): Promise<Snapshot> {
    fs.writeFileSync(`${this.dir}.exclude`, this.excludeFile(byProducts));
    const git = this.git().configured([['core.excludesFile', `${this.dir}.exclude`]]);
    const literal = git.with({ GIT_LITERAL_PATHSPECS: '1' });
    await this.dissolveRepositories(git);
    const { made = [], submodules = [] } = this.installation ?? {};
    this.remove(submodules.map((folder) => `${folder}/.git`));
    await this.withAccess(git, ['add', '--all']);
    const isLitter = (entry: string): boolean => isAlwaysLitter(entry) || [...made, ...byProducts].includes(entry);
    const { meant, leftOut } = await sortIgnored(git, commit, isLitter);
    const taken = meant.filter((file) => !isAlwaysLitter(file));
    if (taken.length > 0) await literal.text(['add', '--force', ...FROM_INPUT], taken.join('\0'));
    const { untouched } = await differences(git, ['--cached', commit]);
    // An edited .gitignore outranks our list, and must not let a copied secret in.
    const kept = [...made, ...untouched, ...this.store.user.filters.decrypted];
    if (kept.length > 0) await literal.text(['reset', '--quiet', commit, ...FROM_INPUT], kept.join('\0'));
    return { tree: await git.text(['write-tree']), leftOut };
  }

  /** The tracked files among these that differ from the commit. */
  async modified(pathspecs: string[]): Promise<string[]> {
    return (await differences(this.git(), ['--', ...pathspecs])).changed;
  }

  /** Ignored files too. A folder with nothing tracked in it is one entry, ending in a slash. */
  untracked(): Promise<string[]> {
    return this.git().list(['ls-files', '-z', '--others', '--directory']);
  }

  /** Never over a file of the commit's own. */
  copyIn(file: string, from: string): void {
    const target = path.join(this.dir, file);
    if (!this.holds(path.dirname(target)) || fs.lstatSync(target, { throwIfNoEntry: false })) return;
    fs.cpSync(path.join(from, file), target, { recursive: true, dereference: true });
  }

  remove(files: string[]): void {
    for (const file of files) {
      const full = path.resolve(this.dir, file);
      if (!this.holds(path.dirname(full))) continue;
      try {
        removeTree(full);
      } catch {
        // The folder around it is closed.
        regainAccess(this.dir);
        removeTree(full);
      }
    }
  }

  /** Git leaves a file alone that it checked out before, although it is now to be decrypted, or no longer. */
  private noticeOtherFilters(): void {
    const [file, filters] = [`${this.dir}.filters`, digest(JSON.stringify(this.store.user.filters))];
    if (readTextIfAny(file) === filters) return;
    fs.rmSync(`${this.dir}.index`, { force: true });
    fs.writeFileSync(file, filters);
  }

  /** Git only warns of a folder that it may not open, and would leave out what is in it. */
  private async withAccess(git: Git, args: string[]): Promise<void> {
    const { ok, stderr } = await git.attempt(args);
    if (ok && !stderr.includes('Permission denied')) return;
    regainAccess(this.dir);
    await git.text(args);
  }

  /** Git would take a repository that an agent created inside for a submodule, and run its config. */
  private async dissolveRepositories(git: Git): Promise<void> {
    const pending = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
    const gitDirs = pending.filter((file) => file.endsWith('/')).map((folder) => `${folder}.git`);
    if (!gitDirs.some((gitDir) => fs.existsSync(path.join(this.dir, gitDir)))) return;
    this.remove(gitDirs);
    await this.dissolveRepositories(git);
  }

  /** Through a link, a path could lead out of the checkout. */
  private holds(folder: string): boolean {
    if (!fs.existsSync(folder)) return this.holds(path.dirname(folder));
    return `${fs.realpathSync(folder)}/`.startsWith(`${fs.realpathSync(this.dir)}/`);
  }

  private git(from: Git = this.store.git): Git {
    return from.with({ GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: `${this.dir}.index` }, this.dir);
  }

  private excludeFile(byProducts: string[] = []): string {
    const made = [...(this.installation?.made ?? []), ...byProducts].map(
      (file) => `/${file.replace(/[\\*?[ ]/g, '\\$&')}`,
    );
    return `${[...LITTER, ...this.excluded, ...made].join('\n')}\n`;
  }

  /** Written by hand, since `git init` and its sequels would cost five more commands on every reset. */
  private renewGitDir(commit: string, base: string): void {
    const gitDir = path.join(this.dir, '.git');
    removeTree(gitDir);
    const files = {
      HEAD: 'ref: refs/heads/work\n',
      'refs/heads/work': `${commit}\n`,
      'refs/heads/base': `${base}\n`,
      ...refsOfBase(this.store.baseBranch, base),
      'objects/info/alternates': `${path.join(this.store.dir, 'objects')}\n`,
      'info/exclude': this.excludeFile(),
      config: this.store.configFile({ bare: false }),
    };
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(gitDir, name)), { recursive: true });
      fs.writeFileSync(path.join(gitDir, name), text);
    }
    // Git weighs the index's own time against the files', to notice edits made in the same instant.
    fs.cpSync(`${this.dir}.index`, path.join(gitDir, 'index'), { preserveTimestamps: true });
    for (const name of ['shallow', 'packed-refs']) {
      if (fs.existsSync(path.join(this.store.dir, name)))
        fs.copyFileSync(path.join(this.store.dir, name), path.join(gitDir, name));
    }
  }
}

/** Gates compare with the base under its usual names, whatever the forge and however old the user's clone is. */
function refsOfBase(branch: string, base: string): Record<string, string> {
  if (NO_BRANCH.test(branch)) return {};
  return {
    [`refs/remotes/origin/${branch}`]: `${base}\n`,
    'refs/remotes/origin/HEAD': `ref: refs/remotes/origin/${branch}\n`,
    ...(!/^(?:work|base)(?:\/|$)/.test(branch) && { [`refs/heads/${branch}`]: `${base}\n` }),
  };
}
