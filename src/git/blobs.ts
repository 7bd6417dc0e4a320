import { chunk } from 'es-toolkit';
import { type FileVersion, LARGEST_READABLE } from './change.ts';
import { decode } from './encoding.ts';
import type { Git } from './git.ts';

/** Past this much content at once, files are judged by their size alone, which the size guard then refuses. */
const MOST_READ = 200_000_000;

export type Blob = Pick<FileVersion, 'size' | 'bytes' | 'text'>;

export const UNREAD: Blob = { size: 0, bytes: Buffer.alloc(0), text: '' };

export async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Blob>> {
  if (ids.length === 0) return new Map();
  const sizes = await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], ids.join('\n'));
  const blobs = new Map(
    chunk(sizes.split(/\s/), 2).map(([id, size]) => [id as string, { ...UNREAD, size: Number(size) }]),
  );
  let room = MOST_READ;
  const readable = [...blobs].filter(([, { size }]) => {
    if (size <= LARGEST_READABLE) room -= size;
    return size <= LARGEST_READABLE && room >= 0;
  });
  const contents = await git.bytes(['cat-file', '--batch='], readable.map(([id]) => `${id}\n`).join(''));
  let at = 0;
  for (const [, blob] of readable) {
    // Each has an empty header line before it, and a newline after it.
    blob.bytes = contents.subarray(at + 1, at + 1 + blob.size);
    blob.text = decode(blob.bytes);
    at += blob.size + 2;
  }
  return blobs;
}
