import fs from 'node:fs';
import { globSync } from 'tinyglobby';

/** Gives a function that lists the files which were written since this call, so that stale reports do not count. */
export function watchReports(checkoutDir: string, globs: string[], ignore: string[] = []): () => string[] {
  const list = (): [string, string][] =>
    globSync(globs, {
      cwd: checkoutDir,
      absolute: true,
      followSymbolicLinks: false,
      ignore: ['**/node_modules', ...ignore],
    })
      .sort()
      .map((file) => [file, versionOf(file)]);
  const before = new Map(list());
  return () => list().flatMap(([file, version]) => (before.get(file) === version ? [] : file));
}

function versionOf(file: string): string {
  const { ino, size, ctimeNs } = fs.statSync(file, { bigint: true });
  return `${ino} ${size} ${ctimeNs}`;
}
