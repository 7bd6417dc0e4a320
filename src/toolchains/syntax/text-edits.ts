import type { Span } from './tree.ts';

export interface TextEdit extends Span {
  text: string;
}

/** The edits must not overlap. Insertions at one place keep their order. */
export function applyEdits(text: string, edits: TextEdit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

/** The same edit without the text that it leaves as it was, at either end. */
export function narrow(file: string, { start, end, text }: TextEdit): TextEdit {
  const most = Math.min(end - start, text.length);
  let tail = 0;
  while (tail < most && file[end - 1 - tail] === text[text.length - 1 - tail]) tail++;
  let head = 0;
  while (head < most - tail && file[start + head] === text[head]) head++;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Gives the line, counted from 1, that holds an offset. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** The span, grown to the whole lines that it touches, without the last line break. */
export function wholeLines(text: string, { start, end }: Span): Span {
  const nextBreak = text.indexOf('\n', end);
  return {
    start: start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1,
    end: nextBreak < 0 ? text.length : nextBreak,
  };
}
