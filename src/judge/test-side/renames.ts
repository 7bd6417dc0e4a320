// Whether a test that is gone under one name is there under another.

import { difference, memoize, partition } from 'es-toolkit';
import type { ChangedFile } from '../../git/change.ts';
import { isAmong, keyOf, steadyName, without, withStatus } from '../../project/names.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';

/** A line that only names a test or a group, in the ways that runners have for that. */
const TITLE =
  /^(?:await )?(?:[\w.]*\.)?(?:it|test|describe|suite|context|specify|Run)\b|require\(.node:test.\)\(|^@test |^@DisplayName|^add_test|\b(?:def|func|fn|void|class|mod) /;
const DEFINITION = /^\s*(?:(?:it|test)\(|(?:async )?def test|func Test|#\[(?:\w+::)*test\]|@Test\b)/gm;
const IMPORT = /^(?:import|from|use|package|#include)\b|\brequire\(/;

/**
 * The base's passing tests that do not pass on the change. A test that was renamed or moved is not among them: its file
 * has changed, and a new test has its name or all of its lines.
 */
export function findLost(onBase: TestCase[], onChange: TestCase[], testSide: ChangedFile[]): TestCase[] {
  const [before, after] = [withStatus(onBase, 'passed'), withStatus(onChange, 'passed')];
  const missing = without(before, after);
  const skipped = without(withStatus(onChange, 'skipped'), withStatus(onBase, 'skipped'));
  const isSkipped = isAmong(skipped);
  let gone = missing.filter((test) => !isSkipped(test));
  let fresh = without(after, onBase);
  const pairOff = (key: (test: TestCase) => string, mayPair: (test: TestCase) => boolean): void => {
    const [eligible, others] = partition(gone, mayPair);
    [gone, fresh] = [[...others, ...without(eligible, fresh, key)], without(fresh, eligible, key)];
  };

  const isIntact = keptLines(testSide);
  const homeOf = (test: TestCase): ChangedFile | undefined => changedFileOf(test, testSide);
  // A port or a random number in the name.
  pairOff(
    (test) => keyOf(test).replace(/\d+/g, '0'),
    () => true,
  );
  // Moved to another file, or in Rust to another module.
  pairOff(
    (test) => steadyName(test).replace(/^.*::/, ''),
    (test) => homeOf(test) !== undefined,
  );
  // An assertion gave way to another. Its test was edited, so the base's version of that must pass or be accepted.
  pairOff(
    ({ assertedIn = '' }) => assertedIn,
    (test) => test.assertedIn !== undefined && homeOf(test) !== undefined,
  );
  // Put in a group, or taken out of one.
  pairOff(
    (test) => steadyName(test).replace(/^.*(?: > |\/)/, ''),
    (test) => isIntact(homeOf(test)),
  );
  // Renamed.
  pairOff(
    ({ runner }) => runner,
    (test) => isIntact(homeOf(test)) && !keepsItsTitles(test, homeOf(test)),
  );
  return [...missing.filter(isSkipped).map((test): TestCase => ({ ...test, status: 'skipped' })), ...gone];
}

/** Then it was not renamed but switched off: by a comment around it, a condition, or another test's `.only`. */
function keepsItsTitles({ name }: TestCase, home: ChangedFile | undefined): boolean {
  const parts = name.split(/ > |::|[/[]/).filter(Boolean);
  const titlesIn = (text: string = ''): string[] =>
    text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => TITLE.test(line));
  const titles = titlesIn(home?.before?.text);
  const isTitled = titles.some((title) => parts.some((part) => title.includes(part)));
  return isTitled && difference(titles, titlesIn(home?.after?.text)).length === 0;
}

/** Some runners do not say where a test is written, but its name is in its source. */
export function changedFileOf(test: TestCase, files: ChangedFile[]): ChangedFile | undefined {
  const { file, suite, assertedIn, name } = test;
  const existing = files.filter(({ before }) => before);
  if (file) return existing.find(({ path }) => path === file);
  const words = [assertedIn ?? name, name.replace(/[/([].*/, '').replace(/^.*(?:::|\.| > )/, '')].filter(Boolean);
  const holding = existing.filter(({ before }) => words.some((word) => before?.text.includes(word)));
  return holding.find(({ path }) => path.includes(suite.replace(/^.*[./]/, ''))) ?? holding[0];
}

/** As opposed to more assertions in the tests that it had. */
export function gainsTests({ before, after }: ChangedFile): boolean {
  const countIn = (text: string = ''): number => text.match(DEFINITION)?.length ?? 0;
  return countIn(after?.text) > countIn(before?.text);
}

/** Whether all of a file's old lines are still somewhere on the test side, titles and imports aside. */
export function keptLines(testSide: ChangedFile[]): (file: ChangedFile | undefined) => boolean {
  const linesOf = (text: string = ''): string[] => text.split('\n').flatMap((line) => essenceOf(line.trim()) || []);
  const surplus = new Map<string, number>();
  const tally = (lines: string[], step: number): void => {
    for (const line of lines) surplus.set(line, (surplus.get(line) ?? 0) + step);
  };
  for (const { before, after } of testSide) {
    tally(linesOf(after?.text), 1);
    tally(linesOf(before?.text), -1);
  }
  return memoize(
    (file: ChangedFile | undefined) =>
      file !== undefined && linesOf(file.before?.text).every((line) => (surplus.get(line) ?? 0) >= 0),
  );
}

function essenceOf(line: string): string {
  if (TITLE.test(line))
    return line
      .replace(/^require\(.node:test.\)/, '')
      .replace(/(['"`]).*?\1|(?<=\b(?:def|func|fn|void|class|mod) )\w+/, '');
  return IMPORT.test(line) || !/\w/.test(line) || /^(?:\/\/|# |\/?\*)/.test(line) ? '' : line;
}
