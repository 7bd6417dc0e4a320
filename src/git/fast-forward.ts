// Moves a branch of the user's repository forward, with its files wherever it is checked out: all of them, or none.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { timeAwake, waitAwake } from '../support/clock.ts';
import { diskFull, isDiskFull } from '../support/disk.ts';
import type { Fault, OkOrReason } from '../support/errors.ts';
import { removeTree } from '../support/remove.ts';
import { differences } from './conversions.ts';
import type { Git, GitResult } from './git.ts';

/** Editors take git's locks for a moment whenever they look at the repository. */
const PATIENCE = 10_000;
const LOCKED = /Unable to create '(.+\.lock)': File exists/;
/** Git finds these before it writes anything. */
const IN_THE_WAY = /would be (?:overwritten|removed)|would lose untracked|not uptodate/;
/** For the objects, the refs and what is rounded up to a block. */
const SPARE_BYTES = 1_000_000;

export interface Advance {
  branch: string;
  from: string;
  to: string;
}

export async function fastForward(git: Git, advance: Advance): Promise<OkOrReason> {
  const ref = `refs/heads/${advance.branch}`;
  const checkout = await git.text(['for-each-ref', '--format=%(worktreepath)', ref]);
  const once = (): Promise<GitResult> =>
    checkout && fs.existsSync(checkout)
      ? mergeFiles(git.with({}, checkout), advance)
      : git.attempt(['fetch', '--no-write-fetch-head', '.', `${advance.to}:${ref}`]);

  const started = timeAwake();
  let result = await once();
  while (!result.ok && LOCKED.test(result.stderr) && timeAwake() - started < PATIENCE) {
    await waitAwake(250);
    result = await once();
  }
  if (result.ok) return { ok: true };
  // Of a file that it could not finish, git does not say why.
  if (isDiskFull(result.stderr) || result.stderr.includes('unable to write file'))
    throw noRoom(checkout || git.cwd, advance);
  return { ok: false, reason: explainFailure(result.stderr, advance) };
}

function explainFailure(stderr: string, { branch }: Advance): string {
  const lock = LOCKED.exec(stderr)?.[1];
  if (lock) return `Another git holds ${lock}. Let it finish, or remove that file if none is running, and run again.`;
  return IN_THE_WAY.test(stderr)
    ? `Merging into ${branch} would disturb your working files. Commit or stash them and run again.\n${stderr}`
    : `Git did not merge into ${branch}, and your files are as they were. Fix what it reports and run again.\n${stderr}`;
}

function noRoom(dir: string, { branch }: Advance): Fault {
  return diskFull(`The disk of ${dir} has no room to merge into ${branch}. Your files are as they were.`);
}

/** Git writes one file after another, and leaves them so when one fails. */
async function mergeFiles(git: Git, advance: Advance): Promise<GitResult> {
  const [files, gitDir] = await Promise.all([
    git.list(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules', advance.from, advance.to]),
    git.text(['rev-parse', '--absolute-git-dir']),
  ]);
  const index = path.join(gitDir, 'index');
  const { bavail, bsize, blocks } = fs.statfsSync(git.cwd);
  if (blocks > 0 && bavail * bsize < (await bytesOf(git, advance.to, files)) + SPARE_BYTES)
    throw noRoom(git.cwd, advance);

  const modified = await differences(git.configured([['diff.autoRefreshIndex', 'false']]), [], files);
  const isOneDisk = fs.statSync(gitDir).dev === fs.statSync(git.cwd).dev;
  const inCheckout = files.map((file) => path.join(git.cwd, file));
  using originals = new Originals(path.join(isOneDisk ? gitDir : git.cwd, '.autoresearch-files'), inCheckout);
  using oldIndex = new Originals(path.join(gitDir, '.autoresearch-index'), [index]);
  // Git would take these for the user's edits, which no stash can clear. A missing file is no obstacle to it.
  const untouched = modified.untouched.map((file) => path.join(git.cwd, file));
  for (const file of untouched) fs.rmSync(file);

  const flags = ['--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];
  const result = await git
    .attempt(['merge', ...flags, advance.to])
    .catch((error: Error): GitResult => ({ ok: false, stdout: Buffer.alloc(0), stderr: error.message }));
  const head = await git.textIfAny(['rev-parse', 'HEAD']);
  if (head === advance.to) return { ...result, ok: true };
  // Whatever else has changed meanwhile is somebody else's doing.
  const wroteNothing = head !== advance.from || IN_THE_WAY.test(result.stderr) || /index\.lock'/.test(result.stderr);
  originals.restore(wroteNothing ? untouched : inCheckout);
  if (!wroteNothing) oldIndex.restore([index]);
  return { ...result, ok: false };
}

async function bytesOf(git: Git, commit: string, files: string[]): Promise<number> {
  const names = files.filter((file) => !file.includes('\n')).map((file) => `${commit}:${file}\n`);
  const sizes = await git.text(['cat-file', '--batch-check=%(objectsize)'], names.join(''));
  return sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), 0);
}

/** Git replaces a file and never writes into it, so a second link keeps the old one, and putting it back needs no room. */
class Originals implements Disposable {
  private readonly kept = new Map<string, string>();
  private readonly oldFolders = new Set<string>();
  private isNeeded = false;

  constructor(
    private readonly dir: string,
    files: string[],
  ) {
    removeTree(dir);
    fs.mkdirSync(dir);
    for (const file of files) {
      for (let folder = file; folder !== path.dirname(folder); folder = path.dirname(folder))
        if (statOf(folder)?.isDirectory()) this.oldFolders.add(folder);
      if (!statOf(file) || this.oldFolders.has(file)) continue;
      const copy = path.join(dir, String(this.kept.size));
      const [cannotLink] = statOf(file)?.isFile() ? attempt(() => fs.linkSync(file, copy)) : [true];
      if (cannotLink) fs.cpSync(file, copy, { verbatimSymlinks: true, preserveTimestamps: true });
      this.kept.set(file, copy);
    }
  }

  restore(files: string[]): void {
    this.isNeeded = true;
    for (const file of files.filter((name) => !this.kept.has(name))) this.removeNew(file);
    for (const [file, copy] of [...this.kept].filter(([name]) => files.includes(name))) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.renameSync(copy, file);
    }
    this.isNeeded = false;
  }

  /** With the folders that were made for it. */
  private removeNew(file: string): void {
    if (statOf(file)?.isDirectory() === false) fs.rmSync(file);
    for (let folder = path.dirname(file); !this.oldFolders.has(folder); folder = path.dirname(folder))
      attempt(() => fs.rmdirSync(folder));
  }

  [Symbol.dispose](): void {
    if (!this.isNeeded) removeTree(this.dir);
  }
}

/** A file may stand where the path has a folder. */
function statOf(file: string): fs.Stats | null {
  return attempt(() => fs.lstatSync(file))[1];
}
