// How `verify` judges real commits, and the same commits with one line made wrong: npx tsx bench/history.ts CLONE…
// It runs the clones' own code, and adds commits that are on no branch. The rows go to history.json in each clone's logs.
// The clones behind the figures in the manual are listed in corpus.tsv.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parsePatch } from 'diff';
import { countBy, minBy } from 'es-toolkit';
import { execa } from 'execa';
import { z } from 'zod';
import { testCodeMatcher } from '../src/toolchains/file-kinds.ts';
import { commitWith, git } from './commits.ts';
import { RUN_SH, report } from './project.ts';

const COMMITS = 12;
const SOURCE = /\.([cm]?[jt]s|py|go|rs|c)$/;
const COMMENT = /^\s*(\/\/|\/\*|\*|#|"""|>>>)/;
/** A wrong import would never compile, which says nothing of the tests. Go lists them as bare strings. */
const IMPORT = /^\s*(import\b|use |"[^"]*"$)|\b(from|require\() ?['"]/;
const RUST_TESTS = /^#\[(cfg\(test\)|test)\]/;
const OPPOSITES = [
  [' === ', ' !== '],
  [' == ', ' != '],
  [' < ', ' >= '],
  [' > ', ' <= '],
  [' && ', ' || '],
  [' and ', ' or '],
  [' + ', ' - '],
  ['true', 'false'],
  ['True', 'False'],
] as const;
/** Edits of the text, which share nothing with the product's mutants. */
const EDITS: ((line: string) => string)[] = [
  ...OPPOSITES.flatMap(([one, other]) => [
    (line: string) => line.replace(one, other),
    (line: string) => line.replace(other, one),
  ]),
  (line) => line.replace(/(?<![\w.])\d+(?![\w.])/, (digits) => String(Number(digits) + 1)),
  (line) => line.replace(/(?<=\bif \(?)!/, ''),
  (line) => line.replace(/"([^"]+)"/, '"x$1"'),
];

const Row = z.object({ commit: z.string(), base: z.string(), result: z.string(), reasons: z.array(z.string()) });
type Row = z.infer<typeof Row>;

interface Line {
  file: string;
  number: number;
  text: string;
  isTest: boolean;
}

interface Finding extends Row {
  /** Test code that is only `edited` has no more lines than before, as after a renaming or a formatter. */
  tests: 'added' | 'edited' | 'none';
  wrong?: Row & { line: Line };
}

const isTestFile = testCodeMatcher();

async function verify(cwd: string, ...args: string[]): Promise<unknown> {
  return JSON.parse((await execa(RUN_SH, ['verify', '--json', ...args], { cwd, reject: false })).stdout);
}

async function linesAdded(clone: string, base: string, commit: string): Promise<Line[]> {
  const lines: Line[] = [];
  for (const { newFileName: file = '', hunks } of parsePatch(
    await git(clone, ['diff', '-U0', '--no-prefix', base, commit]),
  )) {
    if (!SOURCE.test(file)) continue;
    const whole = (await git(clone, ['show', `${commit}:${file}`])).split('\n');
    const testsFrom = isTestFile(file) ? 0 : whole.findIndex((line) => RUST_TESTS.test(line));
    for (const { newStart, newLines } of hunks)
      for (let number = newStart; number < newStart + newLines; number++)
        lines.push({ file, number, text: whole[number - 1] ?? '', isTest: testsFrom >= 0 && number > testsFrom });
  }
  return lines;
}

function testsOf(added: Line[], removed: Line[]): Finding['tests'] {
  const inTests = (lines: Line[]): number => lines.filter(({ isTest }) => isTest).length;
  if (inTests(added) === 0) return 'none';
  return inTests(added) > inTests(removed) ? 'added' : 'edited';
}

/** The hash stands in for a random draw that is the same on every run. */
function wrongLineAmong(lines: Line[], commit: string): Line | undefined {
  const candidates = lines
    .filter(({ isTest, text }) => !isTest && !COMMENT.test(text) && !IMPORT.test(text))
    .flatMap((line) =>
      EDITS.map((edit) => ({ ...line, text: edit(line.text) })).filter(({ text }) => text !== line.text),
    );
  return minBy(candidates, (line) =>
    createHash('sha256')
      .update(JSON.stringify([commit, line]))
      .digest()
      .readUInt32BE(),
  );
}

async function withWrongLine(clone: string, row: Row, { file, number, text }: Line): Promise<string> {
  const lines = (await git(clone, ['show', `${row.commit}:${file}`])).split('\n').with(number - 1, text);
  return commitWith(clone, row, { [file]: `${lines.join('\n')}\n` });
}

async function survey(clone: string): Promise<Finding[]> {
  const { commits, logs } = z
    .object({ commits: z.array(Row), logs: z.string() })
    .parse(await verify(clone, '--last', String(COMMITS)));
  const findings: Finding[] = [];
  for (const row of commits) {
    const lines = await linesAdded(clone, row.base, row.commit);
    const finding: Finding = { ...row, tests: testsOf(lines, await linesAdded(clone, row.commit, row.base)) };
    const line = row.result === 'passed' ? wrongLineAmong(lines, row.commit) : undefined;
    if (line)
      finding.wrong = {
        line,
        ...Row.parse(await verify(clone, await withWrongLine(clone, row, line), '--base', row.base)),
      };
    console.log(
      [path.basename(clone), row.commit.slice(0, 8), finding.tests, row.result, finding.wrong?.result].join('\t'),
    );
    findings.push(finding);
  }
  fs.writeFileSync(path.join(logs, 'history.json'), JSON.stringify(findings, null, 2));
  return findings;
}

const findings: Finding[] = [];
for (const clone of process.argv.slice(2)) findings.push(...(await survey(clone)));
const withTests = findings.filter(({ tests }) => tests === 'added');
const tally = (rows: Row[]): Record<string, number> => countBy(rows, ({ result }) => result);
console.log('All commits:', tally(findings));
console.log('Those that add tests:', tally(withTests));
console.log('Those that only edit tests:', tally(findings.filter(({ tests }) => tests === 'edited')));
const wrong = findings.flatMap((finding) => finding.wrong ?? []);
console.log('With a wrong line:', tally(wrong));
report('Share of the wrong lines that passed', (tally(wrong).passed ?? 0) / wrong.length, { atMost: 0.107 });
