import fs from 'node:fs';
import path from 'node:path';
import { up } from 'empathic/package';

const root: string = path.dirname(up({ cwd: import.meta.dirname }) as string);

/** The path of something that ships with autoresearch. */
export function bundled(...parts: string[]): string {
  return path.join(root, ...parts);
}

export function readBundled(...parts: string[]): string {
  return fs.readFileSync(bundled(...parts), 'utf8');
}
