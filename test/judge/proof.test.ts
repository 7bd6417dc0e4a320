import { expect, test } from 'vitest';
import { proof } from '../../src/judge/verifiers/proof.ts';
import { ADDS, accept, approve, BROKEN_SUM, check, fix, HALF, HALVES, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { solve } from '../support/one-round.ts';
import { counting, judgeOnce, NTH, prepare, refusal } from './prepared.ts';

const SUM_TEST = 'test/sum.test.js';
const EMPTY = { 'test/half.test.js': spec({ halves: 'ok(true)' }) };
const UNTESTED = { 'test/half.test.js': null };

const base = shared(() => prepare());
const judge = async (edits, options) => (await base()).judge(solve(edits), [proof], options);

test('it names the test, and costs one run', async () => {
  const { outcome, summary, runs } = await judge({});
  expect([outcome, runs]).toEqual(['passed', 2]);
  expect(summary).toContain(`Proof: "halves" in test/half.test.js fails on the base's code`);
});

test('a test that cannot load on the base is one, and that is said', async () => {
  const edits = { 'half.js': HALF, 'test/half.test.js': `require('../half.js');\n${spec(HALVES)}` };
  expect(await judge(edits)).toMatchObject({
    outcome: 'passed',
    runs: 2,
    summary: expect.stringMatching(/Proof: "halves".* merely fails to load/),
  });
});

test.each([
  ['a release', { 'package.json': '{ "name": "calc", "version": "1.1.0" }\n', 'CHANGELOG.md': '# 1.1.0\n' }],
  ['a dependency bump', { 'yarn.lock': 'a@2\n' }],
  ['types', { 'calc.d.ts': 'export function sum(a: number, b: number): number;\n', 'id.ts': 'export type Id = 1;\n' }],
  ['an import', { 'calc.js': `const fs = require('node:fs');\n${SUM}` }],
  ["a tool's settings", { 'shell.nix': '{}', '.prettierrc': '{}', 'eslint.config.js': 'module.exports = [];\n' }],
])('%s owes none', async (_, write) => {
  expect(await (await base()).judge({ write }, [proof])).toMatchObject({ outcome: 'passed', runs: 1 });
});

test('data may be behavior, and owes one', async () => {
  expect((await (await base()).judge({ write: { 'rates.json': '[2]' } }, [proof])).outcome).toBe('vetoed');
});

test.each([
  [
    'are missing',
    { ...UNTESTED, 'README.md': 'More.' },
    /No test fails without the change to calc.js.\nNo test changes/,
  ],
  ['pass on the base', EMPTY, /prove nothing/],
  [
    'are skipped',
    { 'test/half.test.js': spec(HALVES).replace("test('", "test.skip('") },
    /never ran, because they are skipped: "halves"/,
  ],
  ['lie outside the command', { ...UNTESTED, 'test/deep/half.test.js': spec(HALVES) }, /never ran.*test\/deep/],
  [
    'are switched off in a file whose other tests run',
    { ...UNTESTED, [SUM_TEST]: `${spec(ADDS)}if (process.env.HALF) {\n  test('halves', () => {});\n}\n` },
    /never ran.*sum.test.js/,
  ],
  ['are only in a Rust file that nothing runs', { ...UNTESTED, 'x.rs': '#[test]\nfn t() {}\n' }, /never ran/],
])('it is lacking where the new tests %s', async (_, edits, reason) => {
  expect(await judge(edits)).toMatchObject(refusal('vetoed', reason));
});

test('its lack may be accepted, falls away if behavior does not change, and is a note by a setting', async () => {
  const accepted = await judge(UNTESTED, { reviewer: [accept('proof', { reason: 'only faster', asked: undefined })] });
  expect(accepted).toMatchObject({
    outcome: 'passed',
    summary: expect.stringContaining('only faster'),
    prompts: { length: 1 },
  });
  expect((await judge(UNTESTED, { reviewer: [approve({ changesBehavior: false })] })).summary).toContain(
    'Proof: not needed',
  );
  expect(await judge(UNTESTED, { settings: { tests: { proof: 'note' } } })).toMatchObject({
    outcome: 'passed',
    facts: { proof: 'no_tests' },
  });
});

test('where selecting its tests finds none, all of them run', async () => {
  const picky = `grep -qs half.test.js ../gates.results/node_modules/*/run.json && exit; node --test test/*.js`;
  expect(await judgeOnce({ config: { gates: { test: counting(picky) } } }, solve(), [proof])).toMatchObject({
    outcome: 'passed',
    runs: 3,
  });
});

test('where only the exit code is known, that is the proof', async () => {
  const { judge } = await prepare({ isPlain: true });
  const unloadable = {
    write: { 'half.js': HALF, 'test/half.test.js': check("equal(require('../half.js').half(4), 2)") },
  };
  for (const step of [fix(), unloadable]) expect((await judge(step, [proof])).facts.proof).toBe('held');
  expect(await judge(fix({ 'test/half.test.js': check('ok(true)') }), [proof])).toMatchObject(
    refusal('vetoed', /also pass on the base/),
  );
});

test.each([
  ['an old test that fails just then', { [SUM_TEST]: spec({ old: `ok(${NTH} !== 3)` }) }, EMPTY],
  ['a port that is taken', {}, { 'test/half.test.js': spec({ listens: `ok(${NTH} === 1, 'listen EADDRINUSE')` }) }],
  ['a test that already fails', { [SUM_TEST]: spec({ online: "fail('no network')" }) }, EMPTY],
])('it is not %s', async (_, files, edits) => {
  const config = { tests: { baseFailures: 'tolerate' } };
  expect((await judgeOnce({ files, config }, solve(edits), [proof])).outcome).toBe('vetoed');
});

test('nor a run that timed out once, but a new test that hangs on the old code every time is', async () => {
  const test = counting('[ $(wc -c < "$HOME/runs") != 3 ] || sleep 60; node --test test/*.js');
  const { judge } = await prepare({ config: { gates: { test }, timeouts: { gate: '4s' } } });
  expect(await judge(solve(EMPTY), [proof])).toMatchObject(refusal('vetoed', /prove nothing/));
  const hangs = `${spec({})}test('ends', () => calc.half || Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));`;
  expect((await judge(solve({ 'test/half.test.js': hangs }), [proof])).summary).toContain('Proof: "ends"');
});

test('nor a failed install, which is a fault', async () => {
  const setup = '[ ! -e "$HOME/outage" ] || grep -q half calc.js';
  const { world, judge } = await prepare({ files: { 'yarn.lock': '1' }, config: { setup } });
  world.write({ '../home/outage': '' });
  await expect(judge(solve({ 'yarn.lock': '2' }), [proof])).rejects.toThrow('setup command failed');
});

test('with allowRedBase, it is the test that the change mends, but not red lint', async () => {
  const mended = await judgeOnce(
    { files: { 'calc.js': BROKEN_SUM }, config: { allowRedBase: true } },
    { write: { 'calc.js': SUM } },
    [proof],
  );
  expect([mended.outcome, mended.summary]).toEqual(['passed', expect.stringContaining('Proof: "adds"')]);
  const gates = { lint: 'grep -q half calc.js', test: 'node --test test/*.js' };
  expect((await judgeOnce({ config: { allowRedBase: true, gates } }, solve(EMPTY), [proof])).outcome).toBe('vetoed');
});

testWith('python3')('a new doctest is one', async () => {
  const half = 'def half(n):\n    """\n    >>> half(4)\n    2.0\n    """\n    return n / 2\n';
  const options = { config: { gates: { test: 'python3 -m doctest calc.py' } }, files: { 'calc.py': 'ONE = 1\n' } };
  expect((await judgeOnce(options, { write: { 'calc.py': half } }, [proof])).outcome).toBe('passed');
});

testWith('cargo')('so is an inline Rust test that fails on the old code, and not one that passes there', async () => {
  const lib = (body, tests) =>
    `pub fn half(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn zero() {\n        assert_eq!(super::half(0), 0);\n    }\n${tests}}\n`;
  const four = (check) => `    #[test]\n    fn four() {\n        assert!(${check});\n    }\n`;
  const files = {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n',
    'src/lib.rs': lib('n', ''),
  };
  const { CARGO_HOME = `${process.env.HOME}/.cargo`, RUSTUP_HOME = `${process.env.HOME}/.rustup` } = process.env;
  const test = counting(`CARGO_HOME=${CARGO_HOME} RUSTUP_HOME=${RUSTUP_HOME} cargo test --offline --lib`);
  const { judge } = await prepare({ files, config: { gates: { build: false, test } } });
  const attempt = (check) => judge({ write: { 'src/lib.rs': lib('n / 2', four(check)) } }, [proof]);
  expect(await attempt('super::half(4) == 2')).toMatchObject({
    outcome: 'passed',
    runs: 2,
    summary: expect.stringContaining('Proof: "tests::four"'),
  });
  expect(await attempt('true')).toMatchObject(refusal('vetoed', /prove nothing/));
});
