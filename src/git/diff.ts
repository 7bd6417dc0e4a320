import { compact, uniq } from 'es-toolkit';
import { isBinary } from '../toolchains/file-kinds.ts';
import { readBlobs, UNREAD } from './blobs.ts';
import { type ChangedFile, type FileVersion, LARGEST_READABLE, type Links, SUBMODULE, SYMLINK } from './change.ts';
import { encodingOf } from './encoding.ts';
import type { Git } from './git.ts';
import { type Entry, graft } from './tree.ts';

const ABSENT = '000000';
const HUNKS = /^(?:--- |Binary files )[\s\S]*/m;

/** One entry of `diff-tree -z`: both modes, both blobs, the old path if it was renamed, and the path. */
const ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0/g;

/** Read from the bare store, where a `.gitattributes` in the change cannot hide a file's content. */
export async function readChange(git: Git, base: string, commit: string): Promise<ChangedFile[]> {
  if (base === commit) return [];
  const bounded = git.configured([['core.bigFileThreshold', String(LARGEST_READABLE)]]);
  const output = await bounded.text(['diff-tree', '-r', '-z', '-M', '--patch-with-raw', base, commit]);
  // An empty field ends the entries.
  const end = output.indexOf('\0\0') + 1;
  const [raw, diff] = [output.slice(0, end), output.slice(end + 1)];
  const entries = [...raw.matchAll(ENTRY)].map(([, oldMode, newMode, oldBlob, newBlob, renamedFrom, path = '']) => ({
    path,
    renamedFrom,
    before: versionOf(oldMode, oldBlob),
    after: versionOf(newMode, newBlob),
  }));
  if (entries.length === 0) return [];
  const versions = compact(entries.flatMap(({ before, after }) => [before, after]));
  const ids = versions.filter(({ mode }) => mode !== SUBMODULE).map(({ blob }) => blob);
  const blobs = await readBlobs(git, uniq(ids));
  for (const version of versions) Object.assign(version, blobs.get(version.blob));
  const patches = patchesIn(diff).reverse();
  const files = entries.map((entry) => {
    const { before, after } = entry;
    // Git shows a file that became a link, or the reverse, as a deletion and then an addition.
    const changedType = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
    return { ...entry, patch: (patches.pop() ?? '') + (changedType ? patches.pop() : '') };
  });
  await diffAsText(git, files.filter(isMisread));
  return files.flatMap(({ path, renamedFrom, before, after, patch }): ChangedFile[] => {
    if (!renamedFrom) return [{ path, before, after, patch }];
    return [
      { path: renamedFrom, before, patch: '' },
      { path, after, patch },
    ];
  });
}

function patchesIn(diff: string): string[] {
  return diff.split(/(?<=\n)(?=diff --git )/);
}

/** Git takes text with a NUL for binary, and knows no encoding. */
function isMisread({ path, before, after, patch }: ChangedFile): boolean {
  const versions = compact([before, after]);
  const isOdd = ({ bytes }: FileVersion): boolean => bytes.includes(0) || encodingOf(bytes) !== 'utf-8';
  return HUNKS.test(patch) && versions.some(isOdd) && !isBinary(path, (after ?? before)?.text ?? '');
}

/** Replaces the hunks of these files with those of their decoded texts. */
async function diffAsText(git: Git, files: ChangedFile[]): Promise<void> {
  if (files.length === 0) return;
  const commitOf = (side: 'before' | 'after'): Promise<string> =>
    graft(
      git,
      undefined,
      files.map((file, index) => {
        const text = file[side]?.text ?? '';
        return { path: String(index), content: { bytes: Buffer.from(isBinary(file.path, text) ? '' : text) } };
      }),
    );
  const diff = await git.text(['diff-tree', '-r', '-p', '--text', await commitOf('before'), await commitOf('after')]);
  const hunks = new Map(
    patchesIn(`${diff}\n`).map((patch) => [/\d+/.exec(patch)?.[0], /^@@[\s\S]*/m.exec(patch)?.[0]]),
  );
  for (const [index, file] of files.entries()) {
    const encodings = uniq(compact([file.before, file.after]).map(({ bytes }) => encodingOf(bytes)));
    const note = encodings.join() === 'utf-8' ? '' : `encoding ${encodings.join(', changed to ')}\n`;
    const name = JSON.stringify(file.path).slice(1, -1);
    const names = `--- ${file.before ? `a/${name}` : '/dev/null'}\n+++ ${file.after ? `b/${name}` : '/dev/null'}\n`;
    const own = hunks.get(String(index))?.replaceAll('\0', '␀');
    file.patch = file.patch.replace(HUNKS, '') + note + (own ? names + own : '');
  }
}

function versionOf(mode: string = ABSENT, blob: string = ''): FileVersion | undefined {
  return mode === ABSENT ? undefined : { mode, blob, ...UNREAD };
}

export async function readLinks(git: Git, entries: Entry[]): Promise<Links> {
  const links = entries.filter(({ mode }) => mode === SYMLINK);
  const blobs = await readBlobs(git, uniq(links.map(({ id }) => id)));
  return links.map(({ id, path }) => [path, blobs.get(id)?.text ?? '']);
}
