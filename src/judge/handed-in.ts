// The files that a verdict hands in: probes and comparisons.
import fs from 'node:fs';
import path from 'node:path';
import { mask } from '../support/mask.ts';
import { readText } from '../support/text.ts';
import type { Verdict } from './verdict.ts';

const MOST_FILES = 5;
const LARGEST_FILE = 50_000;

/** Fills in those that the reviewer left as files in its copy. */
export function withContents(verdict: Verdict, copyDir: string): { value: Verdict } | { complaint: string } {
  const value = structuredClone(verdict);
  for (const [noun, files = []] of Object.entries({ probe: value.probes, comparison: value.comparisons })) {
    if (files.length > MOST_FILES) return { complaint: `it held more than ${MOST_FILES} ${noun}s` };
    for (const handedIn of files) {
      const file = path.relative(copyDir, path.resolve(copyDir, handedIn.file));
      if (/^(?:\.\.(?:\/|$)|$)|(?:^|\/)\.git(?:\/|$)/i.test(file))
        return { complaint: `its ${noun} ${handedIn.file} is not a file of the project` };
      const content = handedIn.content || readInside(copyDir, file);
      if (!content || content.length > LARGEST_FILE)
        return {
          complaint: `its ${noun} ${handedIn.file} has no "content" and no such file was written, or it is over ${LARGEST_FILE} characters`,
        };
      Object.assign(handedIn, { file, content: mask(content) });
    }
  }
  return { value };
}

/** Through a link, we could be made to read what the sandbox hides. */
function readInside(dir: string, file: string): string {
  const full = path.join(dir, file);
  const stats = fs.existsSync(full) && fs.realpathSync(full) === full ? fs.statSync(full) : undefined;
  return stats?.isFile() && stats.size <= 4 * LARGEST_FILE ? readText(full) : '';
}
