// What makes the gates fail, and whose fault that is.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ADDS, BROKEN_SUM, breakSum, fix, HALF, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { solve } from '../support/one-round.ts';
import { judgeOnce, NTH, prepare, refusal } from './prepared.ts';

const SUM_TEST = 'test/sum.test.js';
const OFFLINE = { 'test/net.test.js': spec({ 'reaches the server': "fail('no network')" }) };
const BREAKS_SUM = solve({ 'calc.js': BROKEN_SUM + HALF });

test('the next implementer gets the failing tests and not the log', async () => {
  const files = { [SUM_TEST]: `console.log('NOISE'.repeat(2000));\n${spec(ADDS)}` };
  const { reason, runs } = await judgeOnce({ files }, BREAKS_SUM);
  expect(reason).toMatch(
    /^The test command failed \("adds".*\): printf.*\n"adds" in test\/sum.test.js\n[\s\S]*0 !== 3/,
  );
  expect(reason).not.toContain('NOISE');
  expect(runs).toBeLessThanOrEqual(4);
});

test('of long output that names no test, it gets the failing part', async () => {
  const test = 'seq 50000; grep -q half calc.js && { echo "Error: the real reason"; seq 50000; exit 1; }; true';
  const { reason, logDir } = await judgeOnce({ isPlain: true, config: { gates: { test } } }, fix());
  expect(reason).toContain('the real reason');
  expect(reason.length).toBeLessThan(15_000);
  expect(fs.statSync(`${logDir}/test.log`).size).toBeGreaterThan(500_000);
});

describe('what commands do to the checkout', () => {
  const base = shared(() =>
    prepare({
      isPlain: true,
      files: {
        'test/out.txt': 'old',
        'test/database.test.js': '// A test.',
        'test/data/golden.test.js': '// A test.',
        'test/maker.test.js': "require('fs').writeFileSync('test/out/made.js', '// ' + Math.random());",
        'test/out/made.js': '',
      },
      config: {
        gates: {
          lint: 'git show base:calc.js >> calc.js',
          test: 'test ! -e ignored.txt && touch ignored.txt && node check.js',
        },
      },
    }),
  );
  const emptying = (file) => fix({ 'test/a.test.js': `require('node:fs').writeFileSync('${file}', '');` });

  test("is gone before the next run, and a test may write its data, or code that the base's tests write too", async () => {
    expect((await (await base()).judge(emptying('test/out.txt'))).summary).toContain('lint passed, test passed.');
  });

  test('does not decide what the next gate sees', async () => {
    expect(await (await base()).judge(breakSum())).toMatchObject(refusal('gate_failed', /AssertionError/));
  });

  test.each([SUM_TEST, 'test/database.test.js', 'test/data/golden.test.js'])('may not empty %s', async (file) => {
    expect(await (await base()).judge(emptying(file))).toMatchObject(
      refusal('gate_failed', `rewrote or removed ${file}`),
    );
  });
});

describe('failures on the base', () => {
  test('stop the run, with their names and the setting', async () => {
    await expect(prepare({ files: OFFLINE })).rejects.toMatchObject({
      message: expect.stringMatching(/test command failed \("reaches the server".*\): printf/),
      remedy: expect.stringMatching(/tests.baseFailures: tolerate[\s\S]*no network/),
    });
  });

  test('may go on when they are tolerated, and are listed, but nothing new may fail', async () => {
    const { judge } = await prepare({ files: OFFLINE, config: { tests: { baseFailures: 'tolerate' } } });
    expect((await judge(solve())).summary).toMatch(/tolerated: "reaches the server"[\s\S]*test passed/);
    const { outcome, reason } = await judge(BREAKS_SUM);
    expect([outcome, reason.includes('"adds"'), reason.includes('reaches')]).toEqual(['gate_failed', true, false]);
  });

  test('must be mended under allowRedBase', async () => {
    expect((await judgeOnce({ files: OFFLINE, config: { allowRedBase: true } }, solve())).outcome).toBe('gate_failed');
  });
});

describe('flakiness', () => {
  test("is the change's fault if the base is steady", async () => {
    const step = { write: { 'calc.js': `exports.sum = (a, b) => (${NTH} % 2 ? NaN : a + b);\n` } };
    expect(await judgeOnce({}, step)).toMatchObject(refusal('gate_failed', /"adds"[\s\S]*fails on some runs/));
  });

  test.each([0, 1])('is reported and decides nothing if the base has it too (%i)', async (phase) => {
    const files = { [SUM_TEST]: spec({ wavers: `ok(${NTH} % 2 === ${phase})` }) };
    const { outcome, summary } = await judgeOnce({ files }, { write: { 'calc.js': SUM + HALF } });
    expect([outcome, summary]).toEqual(['passed', expect.stringMatching(/is flaky.*"wavers"/)]);
  });
});
