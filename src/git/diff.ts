import { chunk, uniq } from 'es-toolkit';
import type { Links } from './change.ts';
import { type ChangedFile, type FileVersion, LARGEST_READABLE, SUBMODULE, SYMLINK } from './change.ts';
import type { Git } from './git.ts';

const ABSENT = '000000';
/** Past this much content in one change, files are judged by their size alone, which the size guard then refuses. */
const LARGEST_CHANGE = 200_000_000;

type Blob = Pick<FileVersion, 'size' | 'text'>;

interface Entry {
  paths: [string, string];
  modes: [string, string];
  blobs: [string, string];
}

/** Read from the bare store, where a `.gitattributes` in the change cannot hide a file's content. */
export async function readChange(git: Git, base: string, commit: string): Promise<ChangedFile[]> {
  const entries = parseRaw(await git.list(['diff-tree', '-r', '-z', '-M', '--no-abbrev', base, commit]));
  if (entries.length === 0) return [];
  const isBlob = (mode: string | undefined): boolean => mode !== ABSENT && mode !== SUBMODULE;
  const ids = entries.flatMap(({ blobs, modes }) => blobs.filter((_, side) => isBlob(modes[side])));
  const [blobs, patch] = await Promise.all([
    readBlobs(git, uniq(ids)),
    git
      .configured([['core.bigFileThreshold', String(LARGEST_READABLE)]])
      .text(['diff-tree', '-r', '-p', '-M', base, commit]),
  ]);
  const patches = patch.split(/(?<=\n)(?=diff --git )/).reverse();
  return entries.flatMap(({ paths: [from, to], modes, blobs: ids }): ChangedFile[] => {
    const [before, after] = ([0, 1] as const).map((side) =>
      modes[side] === ABSENT
        ? undefined
        : { mode: modes[side], blob: ids[side], size: 0, text: '', ...blobs.get(ids[side]) },
    );
    // Git shows a file that became a link, or the reverse, as a deletion and then an addition.
    const changedType = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
    const filePatch = (patches.pop() ?? '') + (changedType ? patches.pop() : '');
    if (from === to) return [{ path: to, before, after, patch: filePatch }];
    return [
      { path: from, before, patch: '' },
      { path: to, after, patch: filePatch },
    ];
  });
}

export async function readLinks(git: Git, commit: string): Promise<Links> {
  const listing = await git.text(['ls-tree', '-r', '-z', commit]);
  const links = [...listing.matchAll(new RegExp(`(?:^|\0)${SYMLINK} blob (\\w+)\t([^\0]+)`, 'g'))];
  const blobs = await readBlobs(git, uniq(links.map(([, id]) => id as string)));
  return links.map(([, id, file]) => [file as string, blobs.get(id as string)?.text ?? '']);
}

function parseRaw(fields: string[]): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, newMode, oldBlob, newBlob, status] = (fields[at++] as string).slice(1).split(' ');
    const from = fields[at++];
    const to = status?.startsWith('R') ? fields[at++] : from;
    entries.push({ paths: [from, to], modes: [oldMode, newMode], blobs: [oldBlob, newBlob] } as Entry);
  }
  return entries;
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
