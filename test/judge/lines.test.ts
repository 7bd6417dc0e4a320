import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { lines } from '../../src/judge/verifiers/lines/lines.ts';
import { ADDS, accept, check, fix, HALF, HALVES, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { ONE_TEST_FILE, solve } from '../support/one-round.ts';
import { packageJson } from '../toolchains/project.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const AUTH = "exports.mayDelete = (user) => {\n  if (user.banned) return false;\n  return user.role === 'admin';\n};\n";
const FLIPPED = { 'auth.js': AUTH.replace('===', '!==') };
const HOLLOW = solve({ 'test/half.test.js': spec({ exists: "equal(typeof calc.half, 'function')" }) });

const catchesIn = ({ dossier }) => dossier.screening.at(-1).marks.filter(({ label }) => label === 'caught mutant');

const base = shared(() => prepare({ files: { 'auth.js': AUTH, ...ONE_TEST_FILE } }));
const judge = async (step, options) => (await base()).judge(step, [lines], options);

test('a caught mutant is named, and is reused until its function or its test changes', async () => {
  const { outcome, summary, runs, events } = await judge(solve());
  expect([outcome, runs]).toEqual(['passed', 3]);
  expect(summary).toMatch(
    /Lines: a test holds 1 of 1 changed branch[\s\S]*Caught by "halves" in test\/half.test.js: calc.js:2/,
  );
  expect(events).toContainEqual(expect.objectContaining({ type: 'waiting', what: 'mutant 1 of 1, in it' }));
  expect((await judge(solve({ 'calc.js': `// Tidied.\n${SUM}${HALF}` }))).runs).toBe(1);
  expect(await judge(HOLLOW)).toMatchObject(refusal('vetoed', /No test runs half \(calc.js:2\)/));
});

test('every changed line gets a state, and each branch that is not held is a doubt', async () => {
  const half = `// Halves.
exports.half = (n) => {
  if (n < 0) {
    return n + 1;
  }
  if (n > 99) {
    return n - 1;
  }
  try {
    return n / 2;
  } catch (error) {
    throw error;
  }
};\n`;
  const tests = spec({ ...HALVES, runs: 'ok([calc.half(100)])' });
  const { doubts, dossier } = await judge(solve({ 'calc.js': SUM + half, 'test/half.test.js': tests }));
  expect(doubts.map(({ text }) => text)).toEqual([
    'No test runs the branch at calc.js:5, in half.',
    'No test notices when the branch at calc.js:8, in half, is made wrong.',
  ]);
  const stateOf = (line) =>
    dossier.screening.at(-1).lines.find(({ file, from, to }) => file === 'calc.js' && from <= line && line <= to).state;
  expect([2, 5, 8, 11, 13].map(stateOf)).toEqual(['no_code', 'not_run', 'run', 'held', 'not_run']);
});

test('a mutant that survives in a held branch is shown, and does not veto', async () => {
  const calc = `${SUM}exports.half = (n) => {\n  const slack = n === 0;\n  return Math.floor(n / 2, slack);\n};\n`;
  expect(await judge(solve({ 'calc.js': calc }))).toMatchObject({
    outcome: 'passed',
    summary: expect.stringContaining('Not caught, though its branch is held: calc.js:3'),
  });
});

test('a file is generated only if the base says so', async () => {
  const made = '// @generated\nexports.limit = () => 1;\n';
  const { judge } = await prepare({ files: { 'old.js': made, '.gitattributes': 'out/** linguist-generated\n' } });
  const edits = { 'old.js': made.replace('1', '2'), 'out/a.js': HALF, 'new.js': made, 'other.js': HALF };
  const attributes = { '.gitattributes': '{out/**,other.js} linguist-generated\nother.js linguist-generated\n' };
  const { doubts, summary } = await judge(solve({ ...edits, ...attributes }), [lines]);
  expect(doubts.map(({ place }) => place.file)).toEqual(['new.js', 'other.js']);
  expect(summary).toContain('No test is asked of old.js (generated), out/a.js (generated)');
});

test("the test script's linter neither refuses a mutant nor runs for one", async () => {
  const lint = 'printf x >> "$HOME/lint"; ! grep -q half calc.js || [ $(wc -l < calc.js) = 2 ]';
  const files = packageJson('', { scripts: { lint, test: 'npm run lint && node --test test/*.js' } });
  const { judge, counted } = await prepare({ files, config: { gates: { test: 'npm test' } } });
  expect([(await judge(solve(), [lines])).outcome, counted('lint')]).toEqual(['passed', 2]);
});

test.each([
  ['an untested edit that rides along', FLIPPED],
  ['a check that is only taken out', { 'auth.js': AUTH.replace(/.*banned.*\n/, '') }],
])('%s is a doubt, with the edit that went unnoticed', async (_, edits) => {
  const hollow = { 'test/auth.test.js': spec({ runs: "ok([require('../auth.js').mayDelete({})])" }) };
  expect(await judge(solve({ ...edits, ...hollow }))).toMatchObject(
    refusal('vetoed', /mayDelete.*\n@@ auth\.js:\d, .*\n-.*\n\+.*/),
  );
});

test('the reviewer may accept it, unless no test holds any of the changed code', async () => {
  const reviewer = [accept('line', { reason: 'it needs a directory server' }, { changesBehavior: false })];
  expect(await judge(solve(FLIPPED), { reviewer })).toMatchObject({
    outcome: 'passed',
    summary: expect.stringMatching(/mayDelete.*\n.*needs a directory server/),
  });
  expect(await judge({ write: FLIPPED }, { reviewer })).toMatchObject(refusal('vetoed', /only a maintainer/));
});

test('a setting makes it a note, or turns it off', async () => {
  const note = await judge(HOLLOW, { settings: { tests: { mutants: 'note' } } });
  const off = await judge(HOLLOW, { settings: { tests: { mutants: 'off' } } });
  expect([note.outcome, off.outcome, off.runs]).toEqual(['passed', 'passed', 1]);
  expect(note.summary).toContain('No test runs half');
  expect(off.summary).not.toContain('No test runs');
});

test('a mutant that the build refuses counts for nothing', async () => {
  const gates = { build: '! grep -q half calc.js || grep -qF "(n) => n / 2;" calc.js', test: 'node --test test/*.js' };
  expect(await judgeOnce({ config: { gates } }, solve(), [lines])).toMatchObject(
    refusal('vetoed', /none of its mutants could be built/),
  );
});

test('one that hangs is caught', async () => {
  const wait = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)';
  const calc = `${SUM}exports.half = (n) => {\n  if (n === 5) ${wait};\n  return 2;\n};\n`;
  const judged = await judgeOnce({ config: { timeouts: { gate: '4s' } } }, solve({ 'calc.js': calc }), [lines]);
  expect(catchesIn(judged)).toMatchObject([{ text: expect.stringContaining('wait') }]);
});

testWith('tape')('one that ends tape in its first test is caught', async () => {
  const tape = path.join(fs.realpathSync(which.sync('tape')), '../..');
  const taped = (name, call, expected) =>
    `require('${tape}')('${name}', (t) => { t.equal(require('../calc.js').${call}, ${expected}); t.end(); });\n`;
  const calc = `${SUM}exports.half = (n) => {\n  if (n < 0) throw new RangeError();\n  return n / 2;\n};\n`;
  const options = {
    files: { 'test/sum.test.js': taped('adds', 'sum(1, 2)', 3) },
    config: { gates: { test: `node ${tape}/bin/tape test/*.test.js` } },
  };
  const judged = await judgeOnce(
    options,
    solve({ 'calc.js': calc, 'test/half.test.js': taped('halves', 'half(4)', 2) }),
    [lines],
  );
  expect(catchesIn(judged)).toContainEqual(expect.objectContaining({ file: 'calc.js', line: 3 }));
});

test('one that ends a test file as it loads is caught in a function that the file calls, and not at the top level', async () => {
  const calc = `${SUM}exports.one = [[]][0].length;\nexports.half = (n) => {\n  return { value: n };\n};\n`;
  const tests = `const { value } = require('../calc.js').half(4);\n${spec({ halves: 'equal(value, 4)' })}`;
  const { doubts, facts } = await judge(solve({ 'calc.js': calc, 'test/half.test.js': tests }));
  expect(facts.branches).toContainEqual(expect.objectContaining({ name: 'half', state: 'held' }));
  expect(doubts).toMatchObject([{ text: expect.stringContaining('calc.js:2') }]);
});

test('without named results, the exit code catches', async () => {
  const { judge } = await prepare({ isPlain: true });
  expect((await judge(fix(), [lines])).outcome).toBe('passed');
  expect((await judge(fix({ 'test/half.test.js': check('ok(calc.half)') }), [lines])).outcome).toBe('vetoed');
});

test('what there was no time to examine is a doubt that names it', async () => {
  const step = solve({ 'calc.js': `${SUM}exports.half = (m) => m / 2;\n` });
  expect(await judge(step, { settings: { timeouts: { mutants: 1 } } })).toMatchObject(
    refusal('vetoed', /no time to examine half \(calc.js:2\)/),
  );
});

test('a language with no parser is held like any other', async () => {
  const inShell = (assertion) => {
    const sh = "const sh = (line) => String(require('child_process').execSync('. ./half.sh && ' + line));\n";
    const files = { 'half.sh': 'half() {\n  echo $(($1 / 2))\n}\n', 'test/sh.test.js': sh + spec({ sh: assertion }) };
    return judge({ write: files });
  };
  expect((await inShell("equal(sh('half 4'), '2\\n')")).outcome).toBe('passed');
  expect(await inShell("ok(sh('type half'))")).toMatchObject(
    refusal('vetoed', /No test notices when half \(half.sh:1\)/),
  );
});

test("in a slow suite the change's own tests run first", async () => {
  const slow = `require('node:test')('slow', async () => {\n  require('fs').appendFileSync(process.env.HOME + '/slow', 'x');\n  await new Promise((done) => setTimeout(done, 2100));\n});\n`;
  const { judge, counted } = await prepare({ files: { 'test/sum.test.js': slow } });
  expect([(await judge(solve(), [lines])).outcome, counted('slow')]).toEqual(['passed', 2]);
});

test.each([
  ['is spared where the tests never read it', 'calc.js', 2],
  ['is kept where they do', 'ignored.js', 3],
])('a slow build %s', async (_, read, builds) => {
  const reading = (tests) => spec(tests).replace('calc.js', read);
  const gates = {
    build: 'printf x >> "$HOME/builds"; sleep 2.1; cp calc.js ignored.js',
    test: 'node --test test/*.js',
  };
  const { judge, counted } = await prepare({ files: { 'test/sum.test.js': reading(ADDS) }, config: { gates } });
  const { outcome } = await judge(solve({ 'test/half.test.js': reading(HALVES) }), [lines]);
  expect([outcome, counted('builds')]).toEqual(['passed', builds]);
});
