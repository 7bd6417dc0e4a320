// A file that was committed before .gitattributes said how to convert it, most often one with CRLF, reads as modified
// although nobody has touched it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Git } from './git.ts';

/** One entry of a raw diff with `-z`: both modes, both blobs and the path. */
const ENTRY = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;

export interface Differences {
  changed: string[];
  /** Byte for byte as git would check them out. */
  untouched: string[];
}

/** Sorts what `git diff <args>` lists. Its new side must be the files in `git.cwd`, or an index that has just taken them. */
export async function differences(git: Git, args: string[], among?: string[]): Promise<Differences> {
  const raw = await git.text(['diff', '--raw', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules', ...args]);
  const sorted: Differences = { changed: [], untouched: [] };
  for (const [, oldMode = '', newMode, oldBlob = '', newBlob = '', file = ''] of raw.matchAll(ENTRY)) {
    if (among && !among.includes(file)) continue;
    const isSameKind = oldMode === newMode && oldMode.startsWith('100');
    sorted[isSameKind && (await isUntouched(git, file, oldBlob, newBlob)) ? 'untouched' : 'changed'].push(file);
  }
  return sorted;
}

async function isUntouched(git: Git, file: string, oldBlob: string, newBlob: string): Promise<boolean> {
  const onDisk = path.join(git.cwd, file);
  // Git also knows names that are not UTF-8.
  if (!fs.existsSync(onDisk)) return false;
  const idOf = async (size: number, content: AsyncIterable<Buffer> | Buffer[]): Promise<string> => {
    const hash = createHash(oldBlob.length === 64 ? 'sha256' : 'sha1').update(`blob ${size}\0`);
    for await (const chunk of content) hash.update(chunk);
    return hash.digest('hex');
  };
  const id = await idOf(fs.statSync(onDisk).size, fs.createReadStream(onDisk));
  if (id === oldBlob || id === newBlob) return id === oldBlob;
  const checkedOut = await git.bytes(['cat-file', '--filters', `--path=${file}`, oldBlob]);
  return id === (await idOf(checkedOut.length, [checkedOut]));
}
