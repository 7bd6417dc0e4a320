import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { mutants } from '../../src/judge/verifiers/mutants.ts';
import { accept, check, fix, HALF, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { solve } from '../support/one-round.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const AUTH = "exports.mayDelete = (user) => {\n  if (user.banned) return false;\n  return user.role === 'admin';\n};\n";
const FLIPPED = { 'auth.js': AUTH.replace('===', '!==') };
const HOLLOW = solve({ 'test/half.test.js': spec({ exists: "equal(typeof calc.half, 'function')" }) });

const base = shared(() => prepare({ files: { 'auth.js': AUTH } }));
const judge = async (step, options) => (await base()).judge(step, [mutants], options);

test('a caught mutant is named, and is reused until its function or its test changes', async () => {
  const { outcome, summary, runs } = await judge(solve());
  expect([outcome, runs]).toEqual(['passed', 2]);
  expect(summary).toMatch(
    /Mutants: a test caught one in 1 of 1[\s\S]*Caught by "halves" in test\/half.test.js: calc.js:2/,
  );
  expect((await judge(solve({ 'calc.js': `// Tidied.\n${SUM}${HALF}` }))).runs).toBe(1);
  expect(await judge(HOLLOW)).toMatchObject(refusal('vetoed', /No test notices when half/));
});

test.each([
  ['an untested edit that rides along', solve(FLIPPED)],
  ['a check that is only taken out', solve({ 'auth.js': AUTH.replace(/.*banned.*\n/, '') })],
])('%s is a doubt, with the edit that went unnoticed', async (_, step) => {
  expect(await judge(step)).toMatchObject(refusal('vetoed', /mayDelete.*\n@@ auth\.js:\d, .*\n-.*\n\+.*/));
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
  expect(note.summary).toContain('No test notices when half');
  expect(off.summary).not.toContain('No test notices');
});

test('a mutant that the build refuses counts for nothing', async () => {
  const gates = { build: '! grep -q half calc.js || grep -qF "(n) => n / 2;" calc.js', test: 'node --test test/*.js' };
  expect(await judgeOnce({ config: { gates } }, solve(), [mutants])).toMatchObject(
    refusal('vetoed', /none of its mutants compiles/),
  );
});

test('one that hangs is caught', async () => {
  const wait = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)';
  const calc = `${SUM}exports.half = (n) => {\n  if (n === 5) ${wait};\n  return 2;\n};\n`;
  expect(
    (await judgeOnce({ config: { timeouts: { gate: '4s' } } }, solve({ 'calc.js': calc }), [mutants])).summary,
  ).toMatch(/Caught by .*wait/);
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
  const { summary } = await judgeOnce(
    options,
    solve({ 'calc.js': calc, 'test/half.test.js': taped('halves', 'half(4)', 2) }),
    [mutants],
  );
  expect(summary).toContain('Caught by the tests: calc.js:3');
});

test('without named results, the exit code catches', async () => {
  const { judge } = await prepare({ isPlain: true });
  expect((await judge(fix(), [mutants])).outcome).toBe('passed');
  expect((await judge(fix({ 'test/half.test.js': check('ok(calc.half)') }), [mutants])).outcome).toBe('vetoed');
});

test('what could not be examined is said: another language, or too little time', async () => {
  // The first function may be reached within the millisecond.
  const files = {
    'tool.rb': 'puts 1 + 1\n',
    'calc.js': `exports.sum = (a, b) => b + a;\nexports.half = (m) => m / 2;\n`,
  };
  const { summary } = await judge(solve(files), { settings: { timeouts: { mutants: 1 } } });
  expect(summary).toMatch(/Not examined within timeouts.mutants: .*half[\s\S]*unavailable for tool.rb/);
});

test("in a slow suite the change's own tests run first", async () => {
  const slow = `require('node:test')('slow', async () => {\n  require('fs').appendFileSync(process.env.HOME + '/slow', 'x');\n  await new Promise((done) => setTimeout(done, 2100));\n});\n`;
  const { judge, counted } = await prepare({ files: { 'test/sum.test.js': slow } });
  expect([(await judge(solve(), [mutants])).outcome, counted('slow')]).toEqual(['passed', 2]);
});
