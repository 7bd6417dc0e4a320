import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { memoize, once } from 'es-toolkit';
import type { ChangedFile, Content, Links, Revision } from './change.ts';
import { readChange, readLinks } from './diff.ts';
import { filtersOf } from './filters.ts';
import type { Git } from './git.ts';
import type { UserGit } from './user-git.ts';

/** Gates may compare with any of them. */
const WITH_ORIGINS_BRANCHES = 'remote.origin.fetch=+refs/remotes/origin/*:refs/remotes/origin/*';

/** The workspace's own bare repository. Only we write to it; every checkout borrows its objects. */
export class Store {
  readonly git: Git;
  readonly links: (commit: string) => Promise<Links> = memoize((commit: string) => readLinks(this.git, commit));
  readonly usesFilters: (commit: string) => Promise<boolean> = memoize((commit: string) =>
    this.git.succeeds(['grep', '-q', 'filter=', commit, '--', ':(glob)**/.gitattributes']),
  );
  /** The name under which checkouts show their base. Whoever knows better than the user's settings says so here. */
  baseBranch: string;
  /** Whether commits get a Signed-off-by line. */
  signsOff: boolean;
  private readonly committer: () => Promise<string> = once(async () =>
    (await this.git.text(['var', 'GIT_COMMITTER_IDENT'])).replace(/(?<=>) [^>]*$/, ''),
  );
  /** What a commit's id names never changes, so git is asked once. */
  private readonly trees = new Map<string, string>();
  private readonly texts = new Map<string, string>();
  private lastRead: { key: string; change: Promise<ChangedFile[]> } | undefined;

  private constructor(
    readonly dir: string,
    readonly user: UserGit,
    source: Store | undefined,
  ) {
    // A setting and not a link, which would lead an agent to the large files that it is not to see.
    const largeFiles: [string, string][] = source ? [['lfs.storage', path.join(source.dir, 'lfs')]] : [];
    this.git = user.git.with({ GIT_DIR: dir }, dir).configured([...user.filters.settings, ...largeFiles]);
    this.baseBranch = user.settings.base ?? user.branch;
    this.signsOff = user.signsOff;
  }

  /** With `source`, it starts empty, to hold only what is copied from there. */
  static async open(dir: string, user: UserGit, signal: AbortSignal, source?: Store): Promise<Store> {
    if (!fs.existsSync(dir)) {
      const unfinished = `${dir}.new`;
      fs.rmSync(unfinished, { recursive: true, force: true });
      const git = user.git.with({ GIT_DEFAULT_REF_FORMAT: 'files' });
      const format = `--object-format=${user.config.get('extensions.objectformat') ?? 'sha1'}`;
      if (source) await git.text(['init', '--quiet', '--bare', format, unfinished]);
      else
        await git.transfer(
          ['clone', '--bare', '--origin', 'origin', '--config', WITH_ORIGINS_BRANCHES, '--', git.cwd, unfinished],
          signal,
        );
      // LFS objects are named by their content, so the user's copies can serve both repositories.
      const largeFiles = path.join(user.commonDir, 'lfs');
      if (!source && fs.existsSync(largeFiles)) fs.symlinkSync(largeFiles, path.join(unfinished, 'lfs'));
      fs.renameSync(unfinished, dir);
    }
    const store = new Store(dir, user, source);
    for (const leftover of ['shallow.lock', 'packed-refs.lock', 'config.lock', 'refs/fetched']) {
      fs.rmSync(path.join(dir, leftover), { recursive: true, force: true });
    }
    store.restoreConfig();
    return store;
  }

  configFile(options: { bare: boolean }): string {
    const format = this.user.config.get('extensions.objectformat');
    return [
      `[core]\nrepositoryformatversion = ${format ? 1 : 0}\nbare = ${options.bare}`,
      `ignorecase = ${process.platform === 'darwin'}\nprecomposeunicode = true`,
      format ? `[extensions]\nobjectformat = ${format}\n` : '',
    ].join('\n');
  }

  /** Without a sandbox, a process that we started could have written anything here. */
  restoreConfig(): void {
    const file = path.join(this.dir, 'config');
    const wanted = this.configFile({ bare: true });
    if (fs.readFileSync(file, 'utf8') !== wanted) fs.writeFileSync(file, wanted);
  }

  has(commit: string): Promise<boolean> {
    return this.git.succeeds(['cat-file', '-e', `${commit}^{commit}`]);
  }

  contains(commit: string, ancestor: string): Promise<boolean> {
    return this.git.succeeds(['merge-base', '--is-ancestor', ancestor, commit]);
  }

  async treeOf(commit: string): Promise<string> {
    const tree = this.trees.get(commit) ?? (await this.git.text(['rev-parse', `${commit}^{tree}`]));
    this.trees.set(commit, tree);
    return tree;
  }

  /** Empty where the commit has no such file. */
  async read(commit: string, file: string): Promise<string> {
    const name = `${commit}:${file}`;
    const text = this.texts.get(name) ?? (await this.git.attempt(['cat-file', 'blob', name])).stdout.toString();
    this.texts.set(name, text);
    return text;
  }

  /** The steps of a round look at the same change one after another, so the last one is kept. */
  change({ base, commit }: Revision): Promise<ChangedFile[]> {
    const key = base + (this.trees.get(commit) ?? commit);
    if (this.lastRead?.key !== key) this.lastRead = { key, change: readChange(this.git, base, commit) };
    return this.lastRead.change;
  }

  /** The files at or under these paths. */
  files(commit: string, paths: string[]): Promise<string[]> {
    return this.git.list(['ls-tree', '-r', '-z', '--name-only', commit, '--', ...paths]);
  }

  /** The filter that the commit's attributes give each of these paths, where they give one. */
  async filters(commit: string, paths: string[]): Promise<Map<string, string>> {
    if (!(await this.usesFilters(commit))) return new Map();
    using index = await this.indexOf(commit);
    return await filtersOf(index.git, paths, ['--cached']);
  }

  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const flags = [...this.user.signing, ...parents.flatMap((parent) => ['-p', parent])];
    const signOff = this.signsOff ? `\nSigned-off-by: ${await this.committer()}\n` : '';
    const commit = await this.git.text(['commit-tree', ...flags, tree], `${message.trim()}\n${signOff}`);
    this.trees.set(commit, tree);
    return commit;
  }

  /** Commits the merge even where it conflicts; those files then hold conflict markers. */
  async merge(ours: string, theirs: string, message: string): Promise<{ commit: string; conflicts: string[] }> {
    const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
    const { ok, stdout } = await this.git.attempt(args);
    // With no tree, it was an error and not a conflict; asking again raises it.
    const [tree = '', ...files] = (stdout.length > 0 ? stdout.toString() : await this.git.text(args)).split('\0');
    const named = files.filter(Boolean);
    const conflicts = ok || named.length > 0 ? named : ['a renamed folder'];
    return { commit: await this.commit(tree, [ours, theirs], message), conflicts };
  }

  /** A throw-away commit: `onto`, with each of these files as `contentOf` has it. */
  async graft<File extends { path: string }>(
    onto: string,
    files: File[],
    contentOf: (file: File) => Content,
  ): Promise<string> {
    using index = await this.indexOf(onto);
    const { git } = index;
    const entries = files.map(async (entry) => {
      const [file, content] = [entry.path, contentOf(entry)];
      if (!content) return `0 ${'0'.repeat(onto.length)}\t${file}\0`;
      if ('blob' in content) return `${content.mode} ${content.blob}\t${file}\0`;
      return `${content.mode ?? '100644'} ${await git.text(['hash-object', '-w', '--stdin'], content.text)}\t${file}\0`;
    });
    await git.text(['update-index', '--add', '--replace', '-z', '--index-info'], (await Promise.all(entries)).join(''));
    return git.text(['commit-tree', '-p', onto, '-m', 'Work in progress', await git.text(['write-tree'])]);
  }

  /** One for each use, since several agents may finish at once. */
  private async indexOf(commit: string): Promise<{ git: Git } & Disposable> {
    const file = path.join(this.dir, `${randomUUID()}.index`);
    const git = this.git.with({ GIT_INDEX_FILE: file });
    await git.text(['read-tree', commit]);
    return { git, [Symbol.dispose]: () => fs.rmSync(file, { force: true }) };
  }
}
