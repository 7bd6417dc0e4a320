import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { memoize, once } from 'es-toolkit';
import { Refusal } from '../support/errors.ts';
import { digest } from '../support/text.ts';
import { UNREAD } from './blobs.ts';
import type { ChangedFile, Content, Links, Revision } from './change.ts';
import { readChange, readLinks } from './diff.ts';
import { decode, encode, encodingOf } from './encoding.ts';
import { attributeOf } from './filters.ts';
import type { Git } from './git.ts';
import { type Edit, type Entry, graft, type Merged, mergeTrees, readTree } from './tree.ts';
import type { UserGit } from './user-git.ts';

/** Gates may compare with any of them. */
const WITH_ORIGINS_BRANCHES = 'remote.origin.fetch=+refs/remotes/origin/*:refs/remotes/origin/*';

/** That of a large repository takes much memory. */
const MOST_LISTINGS = 4;

/** The workspace's own bare repository. Only we write to it; every checkout borrows its objects. */
export class Store {
  readonly git: Git;
  readonly links: (commit: string) => Promise<Links> = memoize(async (commit: string) =>
    readLinks(this.git, await this.entries(commit)),
  );
  /** The text of all of a commit's .gitattributes files. */
  private readonly attributes: (commit: string) => Promise<string> = memoize(async (commit: string) => {
    const files = (await this.files(commit)).filter((file) => path.posix.basename(file) === '.gitattributes');
    return (await Promise.all(files.map((file) => this.read(commit, file)))).join('\n');
  });
  /** The name under which checkouts show their base. Whoever knows better than the user's settings says so here. */
  baseBranch: string;
  /** Whether commits get a Signed-off-by line. */
  signsOff: boolean;
  private readonly committer: () => Promise<string> = once(async () =>
    (await this.git.text(['var', 'GIT_COMMITTER_IDENT'])).replace(/(?<=>) [^>]*$/, ''),
  );
  /** What a commit's id names never changes, so git is asked once. */
  private readonly trees = new Map<string, string>();
  private readonly contents = new Map<string, Buffer>();
  private readonly grafts = new Map<string, string>();
  private readonly listings = new Map<string, Promise<Entry[]>>();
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
      const git = user.git
        .with({ GIT_DEFAULT_REF_FORMAT: 'files' })
        .configured([['clone.defaultRemoteName', 'origin']]);
      const format = `--object-format=${user.config.get('extensions.objectformat') ?? 'sha1'}`;
      if (source) await git.text(['init', '--quiet', '--bare', format, unfinished]);
      else
        await git.transfer(['clone', '--bare', '--config', WITH_ORIGINS_BRANCHES, '--', git.cwd, unfinished], signal);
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

  async has(commit: string): Promise<boolean> {
    return this.trees.has(commit) || this.git.succeeds(['cat-file', '-e', `${commit}^{commit}`]);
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
    return decode(await this.bytesOf(commit, file));
  }

  private async bytesOf(commit: string, file: string): Promise<Buffer> {
    const { id } = (await this.entries(commit)).find((entry) => entry.path === file) ?? {};
    if (!id) return UNREAD.bytes;
    const bytes = this.contents.get(id) ?? (await this.git.attempt(['cat-file', 'blob', id])).stdout;
    this.contents.set(id, bytes);
    return bytes;
  }

  /** The steps of a round look at the same change one after another, so the last one is kept. */
  change({ base, commit }: Revision): Promise<ChangedFile[]> {
    const key = base + (this.trees.get(commit) ?? commit);
    if (this.lastRead?.key !== key) this.lastRead = { key, change: readChange(this.git, base, commit) };
    return this.lastRead.change;
  }

  pathsBetween(one: string, other: string): Promise<string[]> {
    return this.git.list(['diff-tree', '-r', '-z', '--name-only', '--no-renames', one, other]);
  }

  entries(commit: string): Promise<Entry[]> {
    const listing = this.listings.get(commit) ?? readTree(this.git, commit);
    this.listings.delete(commit);
    this.listings.set(commit, listing);
    for (const oldest of [...this.listings.keys()].slice(0, -MOST_LISTINGS)) this.listings.delete(oldest);
    return listing;
  }

  /** All of them, or those at or under these paths. */
  async files(commit: string, paths?: string[]): Promise<string[]> {
    const all = (await this.entries(commit)).map((entry) => entry.path);
    return paths ? all.filter((file) => paths.some((own) => file === own || file.startsWith(`${own}/`))) : all;
  }

  async usesFilters(commit: string): Promise<boolean> {
    return (await this.attributes(commit)).includes('filter=');
  }

  /** The value that the commit's attributes give each of these paths, where they give one. */
  async attribute(commit: string, name: string, paths: string[]): Promise<Map<string, string>> {
    if (!(await this.attributes(commit)).includes(name)) return new Map();
    // One for each use, since several agents may finish at once.
    const index = path.join(this.dir, `${randomUUID()}.index`);
    const git = this.git.with({ GIT_INDEX_FILE: index });
    await git.text(['read-tree', commit]);
    return attributeOf(git, name, paths, ['--cached']).finally(() => fs.rmSync(index, { force: true }));
  }

  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const flags = [...this.user.signing, ...parents.flatMap((parent) => ['-p', parent])];
    const signOff = this.signsOff ? `\nSigned-off-by: ${await this.committer()}\n` : '';
    const commit = await this.git.text(['commit-tree', ...flags, tree], `${message.trim()}\n${signOff}`);
    this.trees.set(commit, tree);
    return commit;
  }

  /** A key that asks for its passphrase would otherwise stop the work after a turn is paid for. */
  async proveSigning(base: string): Promise<void> {
    if (this.user.signing.length === 0) return;
    await this.commit(`${base}^{tree}`, [], 'Signing test').catch((error: Error) => {
      throw new Refusal(
        `commit.gpgsign is on, but ${error.message}`,
        'Unlock the key in an agent, so that signing asks no questions.',
      );
    });
  }

  /** Commits the merge even where it conflicts; those files then hold conflict markers. */
  async merge(ours: string, theirs: string, message: string): Promise<{ commit: string; conflicts: string[] }> {
    const { tree, conflicts } = await this.mergeTrees(ours, theirs);
    return { commit: await this.commit(tree, [ours, theirs], message), conflicts };
  }

  async mergeTrees(ours: string, theirs: string): Promise<Merged> {
    const plain = await mergeTrees(this.git, ours, theirs);
    // In a bare repository, git does not read the commits' attributes.
    const drivers = plain.conflicts.length > 0 ? await this.attribute(theirs, 'merge', plain.conflicts) : [];
    const united = [...drivers].flatMap(([file, driver]) =>
      driver === 'union' ? `${patternFor(file)} merge=union\n` : [],
    );
    if (united.length === 0) return plain;
    const file = path.join(this.dir, `${randomUUID()}.attributes`);
    fs.writeFileSync(file, united.join(''));
    return mergeTrees(this.git.configured([['core.attributesFile', file]]), ours, theirs).finally(() =>
      fs.rmSync(file),
    );
  }

  /** The tree of `onto`, with the way from one commit's files to another's applied to it. `onto` must come after `from`. */
  async apply(onto: string, from: string, to: string): Promise<Merged> {
    const step = await this.git.text(['commit-tree', '-p', from, '-m', 'Work in progress', `${to}^{tree}`]);
    return this.mergeTrees(onto, step);
  }

  /** A throw-away commit: `onto`, with each of these files as `contentOf` has it. */
  async graft<File extends { path: string }>(
    onto: string,
    files: File[],
    contentOf: (file: File) => Content,
  ): Promise<string> {
    const wanted = files.map((file) => ({ path: file.path, content: contentOf(file) }));
    const key = digest(JSON.stringify([onto, wanted.map(({ path, content }) => [path, identityOf(content)])]));
    const known = this.grafts.get(key);
    if (known) return known;
    const edits: Edit[] = [];
    for (const { path, content } of wanted) {
      if (!content || 'blob' in content) edits.push({ path, content });
      else {
        const bytes = encode(content.text, encodingOf(await this.bytesOf(onto, path)));
        edits.push({ path, content: { bytes, mode: content.mode } });
      }
    }
    const commit = await graft(this.git, onto, edits);
    this.grafts.set(key, commit);
    return commit;
  }
}

/** A stored version carries its text too, which may be large. */
function identityOf(content: Content): Content {
  return content && 'blob' in content ? { mode: content.mode, blob: content.blob } : content;
}

/** A line of .gitattributes has no other way to hold a space. */
function patternFor(file: string): string {
  return `/${file.replace(/[\\*?[]/g, '\\$&').replace(/\s/g, '[[:space:]]')}`;
}
