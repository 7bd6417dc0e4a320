// Of the files that git ignores, an agent's change takes those that it meant to add.

import fs from 'node:fs';
import path from 'node:path';
import { difference } from 'es-toolkit';
import { globSync } from 'tinyglobby';
import type { Git } from './git.ts';

const MOST_SEARCHED = 10_000;

export interface Ignored {
  /** Added with `git add -f`, or moved there unchanged. */
  meant: string[];
  /** The rest. A folder ends in a slash. */
  leftOut: string[];
}

/** `git` has just added all that is not ignored to an index that held `commit`. `isLitter` knows what commands leave behind. */
export async function sortIgnored(git: Git, commit: string, isLitter: (entry: string) => boolean): Promise<Ignored> {
  const entries = await git.list(['ls-files', '-z', '--others', '--directory', '--no-empty-directory']);
  if (entries.length === 0) return { meant: [], leftOut: [] };
  const strays = entries.filter((entry) => !isLitter(entry));
  const meant = [...(await stagedAmong(git, entries)), ...(await movedInto(git, commit, strays))];
  const isPartlyTaken = (entry: string): boolean => meant.some((file) => file.startsWith(entry));
  const named = strays.flatMap((entry) => (isPartlyTaken(entry) ? filesIn(git, entry) : entry));
  // Tools keep their caches in hidden folders.
  return { meant, leftOut: difference(named, meant).filter((entry) => !/(?:^|\/)\.[^/]*\/$/.test(entry)) };
}

/** The agent's index is only read as a list of names, by our git and with our settings. */
async function stagedAmong(git: Git, entries: string[]): Promise<string[]> {
  const index = path.join(git.cwd, '.git/index');
  if (!fs.existsSync(index) || fs.realpathSync(index) !== index || !fs.statSync(index).isFile()) return [];
  const listed = await git.with({ GIT_INDEX_FILE: index }).textIfAny(['ls-files', '-z']);
  const ignored = new Set(entries);
  const isIgnored = (file: string): boolean =>
    ignored.has(file) || [...file.matchAll(/\//g)].some(({ index: end }) => ignored.has(file.slice(0, end + 1)));
  return (listed ?? '').split('\0').filter((file) => isIgnored(file) && isFile(git, file));
}

async function movedInto(git: Git, commit: string, entries: string[]): Promise<string[]> {
  if (entries.length === 0) return [];
  const raw = await git.text(['diff-index', '--cached', '-M', '--diff-filter=D', '--no-abbrev', commit]);
  const deleted = new Set([...raw.matchAll(/^:\d+ \d+ (\w+)/gm)].map(([, blob]) => blob));
  if (deleted.size === 0) return [];
  const files = entries
    .flatMap((entry) => filesIn(git, entry))
    .slice(0, MOST_SEARCHED)
    .filter((file) => isFile(git, file) && !file.includes('\n') && fs.statSync(path.join(git.cwd, file)).size > 0);
  const blobs = (await git.text(['hash-object', '--stdin-paths'], files.join('\n'))).split('\n');
  return files.filter((_, index) => deleted.has(blobs[index]));
}

function filesIn({ cwd }: Git, entry: string): string[] {
  if (!entry.endsWith('/')) return [entry];
  return globSync('**', { cwd: path.join(cwd, entry), dot: true, followSymbolicLinks: false }).map(
    (file) => entry + file,
  );
}

/** Not one that a link leads to. */
function isFile({ cwd }: Git, file: string): boolean {
  const full = path.join(cwd, file);
  return fs.existsSync(full) && fs.realpathSync(full) === `${cwd}/${file}` && fs.statSync(full).isFile();
}
