// Telling one test from another across runs, and naming it for a reader.
import { negate } from 'es-toolkit';
import { clip, listSome, oneLine } from '../support/text.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';

/** A file or package that cannot be loaded or compiled counts as one failed test by this name. */
export const LOADING = '(loading or compiling)';
/** Among several suites, one whose results cannot be read counts as one test by this name. */
export const WHOLE_SUITE = '(the test command)';

const MOST_MESSAGES = 10;
const LONGEST_MESSAGE = 1000;

/** What a name may hold that differs from run to run. */
const CHANGEABLE = new RegExp(
  [
    /\/(?:tmp|var\/folders)\/[^\s'"\])]*/,
    /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\w{3} \d\d?|\d\d? \w{3})\b/,
    /\d{4}-\d\d-\d\d|\d\d?\/\d\d?\/\d{4}|\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:\s?[AP]M)?/,
    /\b\d+(?:\.\d+)? ?(?:[mµn]?s)\b/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{8,}|\d{10,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

export function steadyName({ name }: TestCase): string {
  return name.replace(CHANGEABLE, '…');
}

export function keyOf(test: TestCase): string {
  return `${test.project ?? ''}\0${test.suite}\0${steadyName(test)}`;
}

/** Its file, or else its suite. */
export function homeOf({ project = '', file, suite }: TestCase): string {
  return `${project}\0${file ?? suite}`;
}

/** Those of `tests` that are left once each of `others` has cancelled one. Two tests may share a key. */
export function without(tests: TestCase[], others: TestCase[], key: (test: TestCase) => string = keyOf): TestCase[] {
  const left = new Map<string, number>();
  for (const name of others.map(key)) left.set(name, (left.get(name) ?? 0) + 1);
  return tests.filter((test) => {
    const name = key(test);
    const matches = left.get(name) ?? 0;
    left.set(name, matches - 1);
    return matches <= 0;
  });
}

export function isAmong(tests: TestCase[]): (test: TestCase) => boolean {
  const keys = new Set(tests.map(keyOf));
  return (test) => keys.has(keyOf(test));
}

export function isNotAmong(tests: TestCase[]): (test: TestCase) => boolean {
  return negate(isAmong(tests));
}

export function withStatus(tests: TestCase[], wanted: TestCase['status']): TestCase[] {
  return tests.filter(({ status }) => status === wanted);
}

export function failuresIn({ tests }: { tests: TestCase[] }): TestCase[] {
  return withStatus(tests, 'failed');
}

export function isWholeSuite({ name }: TestCase): boolean {
  return name === WHOLE_SUITE;
}

export function isLoadFailure({ name, status }: TestCase): boolean {
  return name === LOADING && status === 'failed';
}

/** Whether tests were found, and none of them could even be loaded. */
export function loadsNothing({ tests }: { tests: TestCase[] }): boolean {
  return tests.some(isLoadFailure) && tests.every((test) => isLoadFailure(test) || test.status === 'skipped');
}

export function labelOf({ suite, name }: TestCase): string {
  return oneLine(suite && suite !== name ? `"${name}" in ${suite}` : `"${name}"`, 200);
}

export function listTests(tests: TestCase[], most: number = 3): string {
  return listSome(tests.map(labelOf), most);
}

/** For an agent to mend: the first few with their messages, and the rest by name. */
export function describeFailures(tests: TestCase[]): string {
  const told = tests
    .slice(0, MOST_MESSAGES)
    .map((test) => `${labelOf(test)}\n${clip(test.message ?? '', LONGEST_MESSAGE)}`.trim());
  const rest = tests.slice(MOST_MESSAGES);
  return [...told, ...(rest.length > 0 ? [`Also failing: ${listTests(rest, 20)}.`] : [])].join('\n\n');
}

/** The cases of one test with parameters have the same. */
export function familyOf(test: TestCase): string {
  return keyOf({ ...test, name: test.name.replace(test.runner === 'go test' ? /\/.*/s : /\[.*\]$/s, '') });
}
