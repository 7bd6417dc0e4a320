import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';

const MOST_LINKS = 40;

/** For absolute paths. A folder is within itself. */
export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The path without its links, whether or not it exists. `links` gets each link on the way, with what it says. */
export function followLinks(file: string, links: Map<string, string> = new Map()): string {
  const pending = file.split('/');
  let reached = '/';
  for (let followed = 0; pending.length > 0; ) {
    const next = path.join(reached, pending.shift() as string);
    const [, stats] = attempt(() => fs.lstatSync(next, { throwIfNoEntry: false }));
    if (!stats?.isSymbolicLink() || ++followed > MOST_LINKS) {
      reached = next;
      continue;
    }
    const target = fs.readlinkSync(next);
    links.set(next, target);
    pending.unshift(...target.split('/'));
    if (path.isAbsolute(target)) reached = '/';
  }
  return reached;
}

/** Empty for a file, and for a folder that is missing or closed. */
export function entriesIn(dir: string): fs.Dirent[] {
  return attempt(() => fs.readdirSync(dir, { withFileTypes: true }))[1] ?? [];
}
