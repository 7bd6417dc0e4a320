// Where an old test is written, and what the change did to its lines.
import { structuredPatch } from 'diff';
import type { ChangedFile } from '../../git/change.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { changedFileOf } from './renames.ts';

const LONGEST_EDITS = 2000;
const CONTEXT = 2;
const DECLARATION = /^(?:(?:export|async|pub|static|const|let|var|function|func|def|fn|class) )*(\w+) ?[=(:]/;
/** In milliseconds. Comparing two long texts with nothing in common is quadratic. */
const PATIENCE = 2000;

/** What every doubt about an existing test has. */
export const ABOUT_A_TEST = {
  kind: 'test',
  needsQuote: true,
  acceptIf:
    'the issue or a maintainer asks for exactly this difference. The old lines (`-`) say what users rely on today, and a test that was edited to fit the code is how most regressions merge. That the new test passes is no reason.',
};

export function placeOf(test: TestCase, files: ChangedFile[]): string {
  return changedFileOf(test, files)?.path ?? test.file ?? (test.suite || test.runner);
}

export function nameOf(test: TestCase, files: ChangedFile[]): string {
  return `"${oneLine(test.name, 200)}" in ${oneLine(placeOf(test, files), 200)}`;
}

/** Without the groups and parents that only repeat what became of the tests inside them. */
export function innermost(tests: TestCase[]): TestCase[] {
  const parentsOf = ({ suite, name }: TestCase): string[] =>
    [...name.matchAll(/\/| > /g)].map(({ index }) => `${suite}\0${name.slice(0, index)}`);
  const parents = new Set(tests.flatMap(parentsOf));
  return tests.filter(({ suite, name }) => !parents.has(`${suite}\0${name}`));
}

/** The old and the new lines of a test and of the declarations that it uses, as a diff. If its own are as they were, those of its file, or of all `files`. */
export function editsAround(test: TestCase, files: ChangedFile[]): string {
  const home = changedFileOf(test, files);
  if (!home) return editsIn(files);
  const lines = home.before?.text.split('\n') ?? [];
  const span = spanOf(test, lines);
  const spans = [span, ...declarationsUsedIn(span, lines)];
  const own = diffOf(home, (line) => spans.some(([first, last]) => line >= first && line <= last));
  return own ? shortened(own) : editsIn([home]);
}

/** The edits that replace or remove a line, or all of them if there are none such. */
export function editsIn(files: ChangedFile[]): string {
  const replacing = files.map((file) => diffOf(file, (_, sign) => sign === '-')).filter(Boolean);
  const shown = replacing.length > 0 ? replacing : files.map((file) => diffOf(file, () => true)).filter(Boolean);
  return shortened(shown.join('\n'));
}

/** The changed lines that are wanted, by their place in the old text, with their neighbors. */
function diffOf({ path, before, after }: ChangedFile, isWanted: (oldLine: number, sign: string) => boolean): string {
  const options = { context: CONTEXT, timeout: PATIENCE };
  const hunks = structuredPatch(path, path, before?.text ?? '', after?.text ?? '', '', '', options)?.hunks ?? [];
  const shown = hunks.flatMap(({ oldStart, lines }) => {
    let oldLine = oldStart - 1;
    const isOurs = lines.map(([sign = '']) => {
      if (sign === ' ' || sign === '-') oldLine += 1;
      return /[-+]/.test(sign) && isWanted(oldLine, sign);
    });
    if (!isOurs.includes(true)) return [];
    // The lines that replace a removed one follow it, however many they are.
    const end = lines.findIndex((line, index) => index > isOurs.lastIndexOf(true) && line.startsWith(' '));
    return lines.slice(Math.max(0, isOurs.indexOf(true) - CONTEXT), end < 0 ? undefined : end + 1);
  });
  return shown.length > 0 ? [`@@ ${path}`, ...shown.filter((line) => !line.startsWith('\\'))].join('\n') : '';
}

/** From the line that names the test to the last one that is indented below it. Lines count from 1. */
function spanOf({ name }: TestCase, lines: string[]): [number, number] {
  const titles = [name.replace(/^.* > /, ''), name.replace(/[/([].*/, '').replace(/^.*(?:::|\.)/, '')].filter(Boolean);
  const forms = titles.flatMap((title) => [`'${title}'`, `"${title}"`, `\`${title}\``, ` ${title}(`]);
  const start = forms.map((form) => lines.findIndex((line) => line.includes(form))).find((index) => index >= 0);
  if (start === undefined) return [0, 0];
  const indentOf = (line: string = ''): number => line.search(/\S/);
  const isOutside = (line: string): boolean =>
    indentOf(line) >= 0 && indentOf(line) <= indentOf(lines[start]) && !/^\s*[{)]/.test(line);
  const end = lines.findIndex((line, index) => index > start && isOutside(line));
  return [start + 1, end < 0 ? lines.length : end];
}

/** Each reaches to the next one at the file's top level. */
function declarationsUsedIn([first, last]: [number, number], lines: string[]): [number, number][] {
  const used = new Set(lines.slice(first, last).join('\n').match(/\w+/g));
  const declared = lines.flatMap((text, index) => {
    const name = DECLARATION.exec(text)?.[1];
    return name ? { line: index + 1, isUsed: used.has(name) && !text.startsWith(`${name}(`) } : [];
  });
  return declared.flatMap(({ line, isUsed }, index): [number, number][] =>
    isUsed ? [[line, (declared[index + 1]?.line ?? Infinity) - 1]] : [],
  );
}

/** Of a long block of old lines or new ones, the first few stay, so that they can still be compared. */
function shortened(diff: string): string {
  if (diff.length <= LONGEST_EDITS) return diff;
  const cut = (_: string, kept: string, _sign: string, rest: string): string =>
    `${kept}… ${rest.split('\n').length - 1} more\n`;
  return clip(`${diff}\n`.replace(/^(([-+]).*\n(?:\2.*\n){5})((?:\2.*\n){2,})/gm, cut).trimEnd(), LONGEST_EDITS);
}
