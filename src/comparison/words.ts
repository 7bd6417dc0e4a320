// A line as words, some of which may be known to vary from run to run.

export const VARIES = '…';

/** A time or an id is one word, so that a digit which repeats by chance does not pass for steady. */
const WORD = /[\p{L}\p{N}_.:+…-]+|./gsu;

export function wordsOf(line: string): string[] {
  return line.match(WORD) ?? [];
}

/** What two runs of the same code printed for one case, without what they disagree on. */
export function steadyPart(one: string, other: string): string {
  const [words, others] = [wordsOf(one), wordsOf(other)];
  if (words.length === others.length) return words.map((word, at) => (word === others[at] ? word : VARIES)).join('');
  const { start, end } = editOf(words, others);
  return [...words.slice(0, start), VARIES, ...words.slice(words.length - end)].join('');
}

/** Whether a line is one that the other could be, on some run. */
export function mayBe(steady: string, line: string): boolean {
  const [first = '', ...parts] = steady.split(VARIES);
  const last = parts.pop();
  if (last === undefined) return steady === line;
  if (!line.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    if (!line.includes(part, at)) return false;
    at = line.indexOf(part, at) + part.length;
  }
  return at <= line.length - last.length && line.endsWith(last);
}

/** How many words two lines have in common at their start, and after those at their end. */
export function editOf(words: string[], others: string[]): { start: number; end: number } {
  const most = Math.min(words.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && words[start] === others[start]) start += 1;
  while (start + end < most && words.at(-1 - end) === others.at(-1 - end)) end += 1;
  return { start, end };
}
