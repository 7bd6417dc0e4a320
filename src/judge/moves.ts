// Lines that a change only moved. Shown twice in full, they would bury the few lines that it edits.
import type { ChangedFile } from '../git/change.ts';

const SHORTEST_MOVE = 8;
/** Generated data can repeat the same lines thousands of times. */
const MOST_PLACES_TRIED = 20;

interface Line {
  text: string;
  /** Where a removed line was, or an added one is. */
  place: string;
  /** What is shown in its stead: a note, or nothing. */
  folded?: string;
}

/** Of each block that is removed in one place and added, exactly as it was, in another, only the first line stays. */
export function withMovesFolded(change: ChangedFile[]): ChangedFile[] {
  const files = change.map(linesOf);
  const lines = files.flat();
  const isFree = (at: number, sign: string): boolean =>
    lines[at]?.text[0] === sign && lines[at].place !== '' && lines[at].folded === undefined;
  const bodyAt = (at: number): string | undefined => lines[at]?.text.slice(1);
  const openingAt = (at: number): string =>
    Array.from({ length: SHORTEST_MOVE }, (_, step) => bodyAt(at + step)).join('\n');
  const removed = new Map<string, number[]>();
  for (const at of lines.keys()) {
    if (!isFree(at, '-')) continue;
    const places = removed.get(openingAt(at)) ?? [];
    if (places.length < MOST_PLACES_TRIED) removed.set(openingAt(at), [...places, at]);
  }
  const lengthOf = (from: number, to: number): number => {
    let length = 0;
    while (isFree(from + length, '-') && isFree(to + length, '+') && bodyAt(from + length) === bodyAt(to + length))
      length += 1;
    return length;
  };
  const fold = (start: number, length: number, note: string): void => {
    for (const [index, line] of lines.slice(start, start + length).entries())
      line.folded = index === 0 ? `${line.text}~ with the ${length - 1} lines after it, ${note}\n` : '';
  };
  for (const to of lines.keys()) {
    if (!isFree(to, '+') || !bodyAt(to)?.trim()) continue;
    const from = removed.get(openingAt(to))?.find((at) => lengthOf(at, to) >= SHORTEST_MOVE);
    if (from === undefined) continue;
    const length = lengthOf(from, to);
    fold(from, length, `moved unchanged to ${lines[to]?.place}`);
    fold(to, length, `moved unchanged from ${lines[from]?.place}`);
  }
  return change.map((file, index) => ({
    ...file,
    patch: files[index]?.map(({ text, folded }) => folded ?? text).join('') ?? '',
  }));
}

function linesOf({ path, patch }: ChangedFile): Line[] {
  const name = JSON.stringify(path).slice(1, -1);
  let next: { old: number; new: number } | undefined;
  return patch.split(/(?<=\n)/).map((text) => {
    const [, old, added] = /^@@ -(\d+)\S* \+(\d+)/.exec(text) ?? [];
    if (old) next = { old: Number(old), new: Number(added) };
    else if (text.startsWith('diff --git')) next = undefined;
    if (!next || !/^[-+ ]/.test(text)) return { text, place: '' };
    const place = `${name}:${text[0] === '-' ? next.old : next.new}`;
    if (text[0] !== '+') next.old += 1;
    if (text[0] !== '-') next.new += 1;
    return { text, place };
  });
}
