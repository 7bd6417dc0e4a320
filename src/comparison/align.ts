// Which lines of two outputs stand for the same case.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { removeTree } from '../support/remove.ts';

/** Indexes into the two lists. A line that only one has lacks the other. */
export type Pair = [before: number | undefined, after: number | undefined];

/** The pairs that are not alike. */
export async function unlikePairs(before: string[], after: string[]): Promise<Pair[]> {
  // Most outputs have a line for each case, and a diff would pair lines that only happen to be alike.
  if (before.length === after.length)
    return before.flatMap((line, index): Pair[] => (line === after[index] ? [] : [[index, index]]));
  const hunks = (await diff(before, after)).matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm);
  return [...hunks].flatMap(([, from, removed = 1, to, added = 1]) =>
    Array.from({ length: Math.max(Number(removed), Number(added)) }, (_, step): Pair => {
      const at = (start: unknown, length: unknown): number | undefined =>
        step < Number(length) ? Number(start) - 1 + step : undefined;
      return [at(from, removed), at(to, added)];
    }),
  );
}

/** By git, since a diff in JavaScript takes minutes where thousands of lines differ. */
async function diff(...lists: string[][]): Promise<string> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-'));
  try {
    for (const [index, lines] of lists.entries())
      fs.writeFileSync(path.join(dir, String(index)), [...lines, ''].join('\n'));
    const { stdout, exitCode, message } = await execa('git', ['diff', '--no-index', '--text', '-U0', '0', '1'], {
      cwd: dir,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
      extendEnv: false,
      reject: false,
    });
    if (exitCode !== 1) throw new Error(message);
    return stdout;
  } finally {
    removeTree(dir);
  }
}
