import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Refusal } from '../support/errors.ts';

/** A file of one of our dependencies, whether or not the package exports it. */
export function scriptOf(packageName: string, script: string): string {
  const folders = createRequire(import.meta.url).resolve.paths(packageName) ?? [];
  const found = folders.map((folder) => path.join(folder, packageName, script)).find((file) => fs.existsSync(file));
  if (!found) throw new Refusal(`${packageName} is not installed.`, 'Install autoresearch again.');
  return fs.realpathSync(found);
}
