// What a program prints on one side, less what varies between its runs there, and how two such outputs differ.
import { isEqual } from 'es-toolkit';
import { unlikePairs } from './align.ts';
import { mayBe, steadyPart, VARIES, wordsOf } from './words.ts';

/** A line that only one side prints lacks the other. */
export interface Difference {
  before?: string | undefined;
  after?: string | undefined;
}

export class SteadyOutput {
  /** Those that every run has printed, with a mark in place of each word that has varied. */
  lines: string[] = [];
  /** Whether the order of the lines varies. */
  isShuffled = false;
  /** Lines that some runs print, and others do not. */
  readonly occasional = new Set<string>();
  private hasRun = false;

  /** Says whether this run showed something new. */
  async add(printed: string[]): Promise<boolean> {
    // The mark must mean nothing else.
    const given = printed.map((line) => line.replaceAll(VARIES, '...'));
    if (!this.hasRun) {
      [this.lines, this.hasRun] = [given, true];
      return true;
    }
    if (isEqual(this.lines, given)) return false;
    const sorted = this.lines.toSorted();
    if (isEqual(sorted, given.toSorted())) [this.lines, this.isShuffled] = [sorted, true];
    const lines = this.isShuffled ? given.toSorted() : given;
    const [known, gone] = [this.occasional.size, new Set<number | undefined>()];
    let isNews = false;
    for (const [at, otherAt] of await unlikePairs(this.lines, lines)) {
      const [line, other] = [this.lines[at ?? -1], lines[otherAt ?? -1]];
      if (other === undefined) gone.add(at);
      if (line === undefined || other === undefined) this.occasional.add(line ?? other ?? '');
      else if (!mayBe(line, other)) [this.lines[at as number], isNews] = [steadyPart(line, other), true];
    }
    this.lines = this.lines.filter((_, at) => !gone.has(at));
    return isNews || this.occasional.size > known;
  }

  /** How many of its lines could not be compared in full. */
  get varying(): number {
    return this.lines.filter((line) => line.includes(VARIES)).length + this.occasional.size;
  }
}

export async function differencesBetween(base: SteadyOutput, change: SteadyOutput): Promise<Difference[]> {
  const isShuffled = base.isShuffled || change.isShuffled;
  const [before = [], after = []] = [base, change].map(({ lines }) => (isShuffled ? lines.toSorted() : lines));
  const isByChance = ({ before, after }: Difference): boolean =>
    before === undefined ? base.occasional.has(after ?? '') : after === undefined && change.occasional.has(before);
  const [gone, come] = isShuffled ? [without(before, after), without(after, before)] : [before, after];
  return (await unlikePairs(gone, come))
    .map(([at, otherAt]) => ({ before: gone[at ?? -1], after: come[otherAt ?? -1] }))
    .filter((difference) => !isByChance(difference) && !mayAgree(difference));
}

function mayAgree({ before, after }: Difference): boolean {
  if (before === undefined || after === undefined || !`${before}${after}`.includes(VARIES)) return false;
  if (mayBe(before, after) || mayBe(after, before)) return true;
  const [words, others] = [wordsOf(before), wordsOf(after)];
  const isAlike = (word: string, at: number): boolean => [VARIES, word].includes(others[at] ?? '') || word === VARIES;
  return words.length === others.length && words.every(isAlike);
}

/** Each of `others` takes away one line. */
function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) as number) < 0);
}
