import { chunk, compact, uniq } from 'es-toolkit';
import { type ChangedFile, type FileVersion, LARGEST_READABLE, type Links, SUBMODULE, SYMLINK } from './change.ts';
import type { Git } from './git.ts';
import type { Entry } from './tree.ts';

const ABSENT = '000000';
/** Past this much content in one change, files are judged by their size alone, which the size guard then refuses. */
const LARGEST_CHANGE = 200_000_000;

type Blob = Pick<FileVersion, 'size' | 'text'>;

/** One entry of `diff-tree -z`: both modes, both blobs, the old path if it was renamed, and the path. */
const ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0/g;

/** Read from the bare store, where a `.gitattributes` in the change cannot hide a file's content. */
export async function readChange(git: Git, base: string, commit: string): Promise<ChangedFile[]> {
  if (base === commit) return [];
  const raw = await git.text(['diff-tree', '-r', '-z', '-M', '--no-abbrev', base, commit]);
  const entries = [...raw.matchAll(ENTRY)].map(([, oldMode, newMode, oldBlob, newBlob, renamedFrom, path = '']) => ({
    path,
    renamedFrom,
    before: versionOf(oldMode, oldBlob),
    after: versionOf(newMode, newBlob),
  }));
  if (entries.length === 0) return [];
  const versions = compact(entries.flatMap(({ before, after }) => [before, after]));
  const ids = versions.filter(({ mode }) => mode !== SUBMODULE).map(({ blob }) => blob);
  const bounded = git.configured([['core.bigFileThreshold', String(LARGEST_READABLE)]]);
  const [blobs, diff] = await Promise.all([
    readBlobs(git, uniq(ids)),
    bounded.text(['diff-tree', '-r', '-p', '-M', base, commit]),
  ]);
  for (const version of versions) Object.assign(version, blobs.get(version.blob));
  const patches = diff.split(/(?<=\n)(?=diff --git )/).reverse();
  return entries.flatMap(({ path, renamedFrom, before, after }): ChangedFile[] => {
    // Git shows a file that became a link, or the reverse, as a deletion and then an addition.
    const changedType = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
    const patch = (patches.pop() ?? '') + (changedType ? patches.pop() : '');
    if (!renamedFrom) return [{ path, before, after, patch }];
    return [
      { path: renamedFrom, before, patch: '' },
      { path, after, patch },
    ];
  });
}

function versionOf(mode: string = ABSENT, blob: string = ''): FileVersion | undefined {
  return mode === ABSENT ? undefined : { mode, blob, size: 0, text: '' };
}

export async function readLinks(git: Git, entries: Entry[]): Promise<Links> {
  const links = entries.filter(({ mode }) => mode === SYMLINK);
  const blobs = await readBlobs(git, uniq(links.map(({ id }) => id)));
  return links.map(({ id, path }) => [path, blobs.get(id)?.text ?? '']);
}

async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Blob>> {
  if (ids.length === 0) return new Map();
  const sizes = await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], ids.join('\n'));
  const blobs = new Map(
    chunk(sizes.split(/\s/), 2).map(([id, size]) => [id as string, { size: Number(size), text: '' }]),
  );
  let room = LARGEST_CHANGE;
  const readable = [...blobs].filter(([, { size }]) => {
    if (size <= LARGEST_READABLE) room -= size;
    return size <= LARGEST_READABLE && room >= 0;
  });
  const contents = await git.bytes(['cat-file', '--batch='], readable.map(([id]) => `${id}\n`).join(''));
  let at = 0;
  for (const [, blob] of readable) {
    // Each has an empty header line before it, and a newline after it.
    blob.text = contents.toString('utf8', at + 1, at + 1 + blob.size);
    at += blob.size + 2;
  }
  return blobs;
}
