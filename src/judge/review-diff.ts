// The change as a reviewer reads it: what fits goes into the prompt, and the rest into files.
import { partition } from 'es-toolkit';
import type { ChangedFile } from '../git/change.ts';
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { isGenerated, isLockfile } from '../toolchains/file-kinds.ts';
import { withMovesFolded } from './moves.ts';

export const OVERFLOW_DIR = '.autoresearch-review';
const LONGEST_INLINE_DIFF = 100_000;
const LONGEST_LIST = 20_000;

export interface ReviewDiff {
  /** Values of config/prompts/reviewer.md. */
  values: { diff: string; hasMoves: boolean; omitted: string | false };
  /** For the reviewer's copy, by name. */
  files: Record<string, string>;
}

export function diffForReview(change: ChangedFile[]): ReviewDiff {
  const [machineMade, written] = partition(change, isMachineMade);
  const folded = withMovesFolded(written);
  let room = LONGEST_INLINE_DIFF;
  const [inlined, tooLong] = partition(folded, ({ patch }) => {
    const fits = Buffer.byteLength(patch) <= room;
    if (fits) room -= Buffer.byteLength(patch);
    return fits;
  });
  const overflow = [...tooLong, ...machineMade].filter(({ patch }) => patch);
  const fileOf = (index: number): string => `${OVERFLOW_DIR}/${index + 1}.diff`;
  const list = overflow.map(
    (file, index) => `${file.path}${isMachineMade(file) ? ' (lockfile or generated)' : ''}: ${fileOf(index)}`,
  );
  return {
    values: {
      diff: fenced(inlined.map(({ patch }) => patch).join(''), 'diff'),
      hasMoves: folded.some(({ patch }, index) => patch !== written[index]?.patch),
      omitted: list.length > 0 && fenced(clip(list.join('\n'), LONGEST_LIST)),
    },
    files: Object.fromEntries(overflow.map(({ patch }, index) => [fileOf(index), patch])),
  };
}

function isMachineMade({ path, before }: ChangedFile): boolean {
  return isLockfile(path) || isGenerated(path, before?.text);
}
