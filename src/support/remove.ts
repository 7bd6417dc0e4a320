import fs from 'node:fs';
import path from 'node:path';

/** Removes a file or a folder if it is there, whatever permissions a test or an agent left inside. Follows no link. */
export function removeTree(target: string): void {
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch {
    regainAccess(target);
    fs.rmSync(target, { recursive: true, force: true });
  }
}

/** Lets the owner change every folder and read every file. No file becomes writable: it may be a link to a cache's. */
export function regainAccess(target: string): void {
  const stats = fs.lstatSync(target, { throwIfNoEntry: false });
  if (!stats || stats.isSymbolicLink()) return;
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if ((stats.mode & needed) !== needed) fs.chmodSync(target, stats.mode | needed);
  if (stats.isDirectory()) for (const name of fs.readdirSync(target)) regainAccess(path.join(target, name));
}
