// The pictures among a candidate's results, as they are attached to a prompt.
import fs from 'node:fs';
import path from 'node:path';
import type { Image } from '../agents/agent.ts';
import { LARGEST_IMAGE } from '../agents/images.ts';
import { fenced } from '../support/markdown.ts';
import type { Result } from './result.ts';

/** With an issue's own, this stays under what models take in one message. */
const MOST_PICTURES = 12;

/** `pictures` and `unseenPictures` are the values of config/prompts/pictures.md. */
export function picturesIn(
  results: Result[],
  logDir: string,
): { images: Image[]; values: { pictures: string; unseenPictures: string } } {
  const all = results
    .flatMap(({ pictures }) => pictures)
    .flatMap(({ title, before, after }) => [
      ...(before ? [{ name: `${title}, on the base`, file: path.join(logDir, before) }] : []),
      ...(after ? [{ name: `${title}, with the change`, file: path.join(logDir, after) }] : []),
    ]);
  const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? Infinity;
  const shown = all.filter(({ file }) => sizeOf(file) <= LARGEST_IMAGE).slice(0, MOST_PICTURES);
  const listed = (some: typeof all): string => (some.length > 0 ? fenced(some.map(({ name }) => name).join('\n')) : '');
  return {
    images: shown.map(({ name, file }) => ({ name, mimeType: 'image/png', data: fs.readFileSync(file) })),
    values: { pictures: listed(shown), unseenPictures: listed(all.filter((one) => !shown.includes(one))) },
  };
}
