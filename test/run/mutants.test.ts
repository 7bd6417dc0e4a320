// The reviewer approves unless a test says otherwise: the program has to hold by itself.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { approve, check, fix, HALF, object, SUM, spec } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createNamed, playNamed, solve } from '../support/one-round.ts';
import { createWorld } from '../support/world.ts';

const AUTH = "exports.mayDelete = (user) => {\n  if (user.banned) return false;\n  return user.role === 'admin';\n};\n";
const FLIPPED = { 'auth.js': AUTH.replace('===', '!==') };
const files = { 'auth.js': AUTH };
const HOLLOW = solve({ 'test/half.test.js': spec({ exists: "equal(typeof calc.half, 'function')" }) });

test('a caught mutant is named, and costs one run of the tests', async () => {
  const { outcome, log, runs } = await playNamed(solve());
  expect([outcome, runs]).toEqual(['passed', 4]);
  expect(log).toMatch(/Mutants: a test caught one in 1 of 1[\s\S]*Caught by "halves" in test\/half.test.js: calc.js:2/);
});

test.each([
  ['a test that only shows that the function exists', HOLLOW, approve(), /half \(calc.js:2\)/],
  ['an untested edit that rides along', solve(FLIPPED), approve(), /mayDelete/],
  ['a check that is only taken out', solve({ 'auth.js': AUTH.replace(/.*banned.*\n/, '') }), approve(), /mayDelete/],
  ['an edit that is called a refactoring', { write: FLIPPED }, approve({ changesBehavior: false }), /mayDelete/],
  ['an edit whose proof is waived', { write: FLIPPED }, approve({ proofWaived: 'trivial' }), /mayDelete/],
  [
    'the acceptance of another file',
    solve(FLIPPED),
    approve({ acceptedUntested: [{ file: 'calc.js', reason: 'x' }] }),
    /mayDelete/,
  ],
])('%s is vetoed, and both agents see the edit that went unnoticed', async (_, step, verdict, name) => {
  const { outcome, reason, world } = await playNamed(step, { files, reviewer: [verdict] });
  expect(outcome).toBe('vetoed');
  for (const text of [reason, world.prompts('reviewer')[0]]) {
    expect(text).toMatch(name);
    expect(text).toMatch(/@@ \w+\.js:\d, .*\n-.*\n\+.*/);
    expect(text.match(/^@@ \w+\.js/gm).length).toBeLessThanOrEqual(4);
  }
});

test('the reviewer may accept untested code, which the pull request shows', async () => {
  const reviewer = [approve({ acceptedUntested: [{ file: 'a*.js', reason: 'it needs a directory server' }] })];
  const { world } = await playNamed(solve(FLIPPED), { files, reviewer, github: {} });
  expect(world.github.pulls).toMatchObject([
    { merged: true, body: expect.stringMatching(/mayDelete.*needs a directory server/) },
  ]);
});

test('a setting makes it a note, or turns it off', async () => {
  const [note, off] = await Promise.all(
    ['note', 'off'].map((mutants) => playNamed(HOLLOW, { config: { tests: { mutants } } })),
  );
  expect([note.outcome, off.outcome, off.runs]).toEqual(['passed', 'passed', 3]);
  expect(note.log).toContain('No test notices when half');
  expect(off.log).not.toContain('No test notices');
});

test('a mutant that the build refuses counts for nothing', async () => {
  const gates = {
    build: '! grep -q half calc.js || grep -qF "(n) => n / 2;" calc.js',
    test: 'printf x >> "$HOME/runs"; node --test test/*.js',
  };
  expect(await playNamed(solve(), { config: { gates } })).toMatchObject({
    outcome: 'vetoed',
    reason: expect.stringContaining('none of its mutants compiles'),
  });
});

test('one that hangs is caught', async () => {
  const calc = `${SUM}exports.half = (n) => {\n  while (n === 5);\n  return 2;\n};\n`;
  const { outcome, world } = await playNamed(solve({ 'calc.js': calc }), { config: { timeouts: { gate: '8s' } } });
  expect(outcome).toBe('passed');
  expect(world.log('issue-21/events.jsonl')).toMatch(/Caught by .*while/);
});

testWith('tape')('one that ends tape in its first test is caught', async () => {
  const tape = path.join(fs.realpathSync(which.sync('tape')), '../..');
  const taped = (name, call, expected) =>
    `require('${tape}')('${name}', (t) => { t.equal(require('../calc.js').${call}, ${expected}); t.end(); });\n`;
  const calc = `${SUM}exports.half = (n) => {\n  if (n < 0) throw new RangeError();\n  return n / 2;\n};\n`;
  const { log } = await playNamed(solve({ 'calc.js': calc, 'test/half.test.js': taped('halves', 'half(4)', 2) }), {
    files: { 'test/sum.test.js': taped('adds', 'sum(1, 2)', 3) },
    config: { gates: { test: `printf x >> "$HOME/runs"; node ${tape}/bin/tape test/*.test.js` } },
  });
  expect(log).toContain('Caught by the tests: calc.js:3');
});

test('without named results, the exit code catches', async () => {
  const play = async (step) =>
    (await (await createWorld()).run({ implementer: [step], reviewer: [approve()] }, { maxRounds: 1 })).outcome;
  expect(await play(fix())).toBe('merged');
  expect(await play(fix({ 'test/half.test.js': check('ok(calc.half)') }))).toBe('needs_human');
});

test('what could not be examined is said: another language, or too little time', async () => {
  // The first function may be reached within the millisecond.
  const files = { 'tool.rb': 'puts 1 + 1\n', 'calc.js': `exports.sum = (a, b) => b + a;\n${HALF}` };
  const { outcome, log } = await playNamed(solve(files), {
    config: { timeouts: { mutants: '1ms' } },
  });
  expect(outcome).toBe('passed');
  expect(log).toMatch(/Not examined within timeouts.mutants: .*half[\s\S]*unavailable for tool.rb/);
});

test('a result is reused until its function or its test changes', async () => {
  const world = await createNamed();
  const runsBefore = [];
  const reviewing = (verdict) => () => runsBefore.push(world.read(`${world.env.HOME}/runs`).length) && verdict;
  const { state } = await world.run(
    {
      implementer: [solve(), solve({ 'calc.js': `// Tidied.\n${SUM}${HALF}` }), HOLLOW],
      reviewer: [reviewing(object()), reviewing(object()), approve()],
    },
    { maxRounds: 3 },
  );
  expect(runsBefore).toEqual([3, 4]);
  expect(state.rounds[2].decision.reasons).toEqual([expect.stringContaining('No test notices when half')]);
});

test("in a slow suite the change's own tests run first", async () => {
  const slow = `require('node:test')('slow', async () => {\n  require('fs').appendFileSync(process.env.HOME + '/slow', 'x');\n  await new Promise((done) => setTimeout(done, 2100));\n});\n`;
  const { world, outcome } = await playNamed(solve(), { files: { 'test/slow.test.js': slow } });
  expect([outcome, world.read(`${world.env.HOME}/slow`).length]).toEqual(['passed', 3]);
});
