// What the program knows of each test, through Node's real runner. The reviewer approves unless a test says otherwise.
import { describe, expect, test } from 'vitest';
import { ADDS, approve, BROKEN_SUM, fix, HALF, HALVES, SUM, spec } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createNamed, playNamed, solve } from '../support/one-round.ts';
import { createWorld } from '../support/world.ts';

const SUM_TEST = 'test/sum.test.js';
const ZERO = { 'adds zero': 'strictEqual(calc.sum(1, 0), 1)' };
const EMPTY = { 'test/half.test.js': spec({ halves: 'ok(true)' }) };
const OFFLINE = { 'test/net.test.js': spec({ 'reaches the server': "fail('no network')" }) };
const NO_MUTANTS = { tests: { mutants: 'off' } };
const TOLERATE = { tests: { baseFailures: 'tolerate', mutants: 'off' } };
/** An expression that counts its evaluations from 1, across processes. */
const NTH =
  "(require('fs').appendFileSync(process.env.HOME + '/n', 'x'), require('fs').statSync(process.env.HOME + '/n').size)";

const play = (step, options = {}) => playNamed(step, { ...options, config: { ...NO_MUTANTS, ...options.config } });
const refusal = (outcome, reason) => ({ outcome, reason: expect.stringMatching(reason) });

test('a green round names its proof, and runs the tests three times: base, change and proof', async () => {
  const { outcome, log, runs, state } = await play(solve());
  expect([outcome, runs, state.notes]).toEqual(['passed', 3, []]);
  expect(log).toContain(`Proof: "halves" in test/half.test.js fails on the base's code`);
});

test('a run and doctor say once that results cannot be read', async () => {
  const world = await createWorld();
  const { state } = await world.run({ implementer: [fix()], reviewer: [approve()] });
  expect(state.notes).toEqual([expect.stringMatching(/only its exit code.*tests\.report/)]);
  expect((await world.cli('doctor')).stdout).toMatch(/warn +gates[\s\S]*tests\.report/);
});

test('the next implementer gets the failing tests and not the log', async () => {
  const noise = { 'test/noise.test.js': "console.log('NOISE'.repeat(2000));" };
  const { reason, runs } = await play(solve({ 'calc.js': BROKEN_SUM + HALF }), { files: noise });
  expect(reason).toMatch(/^The test command failed: .*"adds".*\n"adds" in test\/sum.test.js\n[\s\S]*0 !== 3/);
  expect(reason).not.toContain('NOISE');
  expect(runs).toBeLessThanOrEqual(5);
});

describe('no test is lost', () => {
  const files = { [SUM_TEST]: spec({ ...ADDS, ...ZERO }) };

  test.each([
    ['code that ends the process', { 'calc.js': `${BROKEN_SUM}${HALF}process.exit(0);` }],
    ['a test that is taken out', { [SUM_TEST]: spec(ADDS) }],
    ['one that gives way to another', { [SUM_TEST]: spec({ ...ADDS, ...HALVES }) }],
    ['one that is skipped', { [SUM_TEST]: files[SUM_TEST].replace("test('adds zero", "test.skip('adds zero") }],
  ])('%s vetoes, and the reviewer is shown it by name', async (_, edits) => {
    const { world, ...result } = await play(solve(edits), { files });
    expect(result).toMatchObject(refusal('vetoed', /no longer run: .*"adds zero"/));
    expect(world.prompts('reviewer')[0]).toMatch(/gone or skipped[\s\S]*"adds zero"/);
  });

  test('unless the reviewer accepts it, which is on record', async () => {
    const reviewer = [approve({ acceptedTestChanges: [{ file: SUM_TEST, reason: 'zero is no longer allowed' }] })];
    const { outcome, log } = await play(solve({ [SUM_TEST]: spec(ADDS) }), { files, reviewer });
    expect(outcome).toBe('passed');
    expect(log).toMatch(/"adds zero".*Accepted by the reviewer: zero is no longer allowed/);
  });

  test.each([
    ['renamed', { [SUM_TEST]: files[SUM_TEST].replace('adds zero', 'keeps a number') }],
    ['moved to another file', { [SUM_TEST]: spec(ADDS), 'test/zero.test.js': spec(ZERO) }],
    ['in a renamed file', { [SUM_TEST]: null, 'test/plus.test.js': files[SUM_TEST] }],
  ])('a test that is %s is ordinary', async (_, edits) => {
    const { world, outcome } = await play(solve(edits), { files });
    expect([outcome, world.prompts('reviewer').length]).toEqual(['passed', 1]);
  });

  test('so is a name with the time, a temporary path or the checkout in it', async () => {
    const name = "at ' + new Date().toISOString() + ' in /tmp/' + Math.random().toString(36) + ' of ' + __dirname + '";
    const timed = { 'test/timed.test.js': spec({ [name]: 'ok(true)' }) };
    expect((await play(solve(), { files: timed })).outcome).toBe('passed');
  });

  testWith('mocha')('it.only in a new file does not hide a broken test', async () => {
    const it = (call, name, check) => `${call}('${name}', () => require('assert').ok(require('../calc.js').${check}));`;
    const step = solve({ 'calc.js': BROKEN_SUM + HALF, 'test/half.test.js': it('it.only', 'adds', 'half(4) === 2') });
    const config = { gates: { test: 'printf x >> "$HOME/runs"; mocha --no-forbid-only' } };
    const result = await play(step, { config, files: { [SUM_TEST]: it('it', 'adds', 'sum(1, 2) === 3') } });
    expect(result).toMatchObject(refusal('vetoed', /test\/sum.test.js.*"adds"/));
  });
});

describe('proof', () => {
  test.each([
    ['pass on the base', EMPTY, /prove nothing/],
    [
      'are skipped',
      { 'test/half.test.js': spec(HALVES).replace("test('", "test.skip('") },
      /never ran, because they are skipped: "halves"/,
    ],
    [
      'lie outside the command',
      { 'test/half.test.js': null, 'test/deep/half.test.js': spec(HALVES) },
      /never ran.*test\/deep/,
    ],
    [
      'are switched off in a file whose other tests run',
      {
        'test/half.test.js': null,
        [SUM_TEST]: `${spec(ADDS)}if (process.env.HALF) {\n  test('halves', () => {});\n}\n`,
      },
      /never ran.*sum.test.js/,
    ],
    [
      'are missing, beside a Rust file',
      { 'test/half.test.js': null, 'x.rs': '#[test]\nfn t() {}\n' },
      /never ran|no test does/,
    ],
  ])('is lacking where the new tests %s, and the reviewer gets one more look', async (_, edits, reason) => {
    const { world, ...result } = await play(solve(edits));
    expect(result).toMatchObject(refusal('vetoed', reason));
    expect(world.prompts('reviewer')).toEqual([
      expect.anything(),
      expect.stringMatching(/One more look[\s\S]*proofWaived/),
    ]);
  });

  test('which may waive it at no cost of a round', async () => {
    const reviewer = [approve(), approve({ proofWaived: 'it only bumps a dependency' })];
    expect(await play(solve(EMPTY), { reviewer })).toMatchObject({
      outcome: 'passed',
      log: expect.stringContaining('only bumps'),
    });
  });

  test('is a test that cannot load on the base', async () => {
    const edits = { 'half.js': HALF, 'test/half.test.js': `require('../half.js');\n${spec(HALVES)}` };
    expect(await play(solve(edits))).toMatchObject({
      outcome: 'passed',
      runs: 3,
      log: expect.stringContaining('Proof: "halves"'),
    });
  });

  test.each([
    ['an old test that fails just then', { 'test/old.test.js': spec({ old: `ok(${NTH} !== 3)` }) }, EMPTY],
    ['a port that is taken', {}, { 'test/half.test.js': spec({ listens: `ok(${NTH} === 1, 'listen EADDRINUSE')` }) }],
    ['a test that already fails', OFFLINE, EMPTY],
  ])('is not %s', async (_, files, edits) => {
    expect((await play(solve(edits), { files, config: TOLERATE })).outcome).toBe('vetoed');
  });

  test('is not a run that timed out once', async () => {
    const command = 'printf x >> "$HOME/runs"; [ $(wc -c < "$HOME/runs") != 3 ] || sleep 60; node --test test/*.js';
    const config = { gates: { test: command }, timeouts: { gate: '8s' } };
    expect(await play(solve(EMPTY), { config })).toMatchObject(refusal('vetoed', /prove nothing/));
  });

  test('is a new test that hangs on the old code every time', async () => {
    const hangs = `${spec({})}test('ends', () => { while (!calc.half); });`;
    const { outcome, log } = await play(solve({ 'test/half.test.js': hangs }), {
      config: { timeouts: { gate: '8s' } },
    });
    expect([outcome, log]).toEqual(['passed', expect.stringContaining('Proof: "ends"')]);
  });

  test('is not a failed install: the run aborts, and carries on later', async () => {
    const setup = '[ ! -e "$HOME/outage" ] || grep -q half calc.js';
    const world = await createNamed({ files: { 'yarn.lock': '1' }, config: { ...NO_MUTANTS, setup } });
    const steps = {
      implementer: [solve({ 'yarn.lock': '2' }, { shell: 'touch "$HOME/outage"' })],
      reviewer: [approve()],
    };
    expect(await world.run(steps)).toMatchObject({
      outcome: 'aborted',
      note: expect.stringContaining('setup command failed'),
    });
    world.write({ '../home/outage': null });
    expect([(await world.run(steps)).outcome, world.calls.length]).toEqual(['merged', 2]);
  });

  test('with allowRedBase, is the test that the change mends, but not red lint', async () => {
    const mended = await play(
      { write: { 'calc.js': SUM } },
      { files: { 'calc.js': BROKEN_SUM }, config: { allowRedBase: true } },
    );
    expect([mended.outcome, mended.log]).toEqual(['passed', expect.stringContaining('Proof: "adds"')]);
    const gates = { lint: 'grep -q half calc.js', test: 'printf x >> "$HOME/runs"; node --test test/*.js' };
    expect((await play(solve(EMPTY), { config: { allowRedBase: true, gates } })).outcome).toBe('vetoed');
  });

  testWith('python3')('is a new doctest', async () => {
    const half = 'def half(n):\n    """\n    >>> half(4)\n    2.0\n    """\n    return n / 2\n';
    const config = { gates: { test: 'printf x >> "$HOME/runs"; python3 -m doctest calc.py' } };
    expect((await play({ write: { 'calc.py': half } }, { config, files: { 'calc.py': 'ONE = 1\n' } })).outcome).toBe(
      'passed',
    );
  });

  testWith('cargo')('is an inline Rust test that fails on the old code, and not one that passes there', async () => {
    const lib = (body, tests) =>
      `pub fn half(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn zero() {\n        assert_eq!(super::half(0), 0);\n    }\n${tests}}\n`;
    const four = (check) => `    #[test]\n    fn four() {\n        assert!(${check});\n    }\n`;
    const files = {
      'Cargo.toml': '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n',
      'src/lib.rs': lib('n', ''),
    };
    const { CARGO_HOME = `${process.env.HOME}/.cargo`, RUSTUP_HOME = `${process.env.HOME}/.rustup` } = process.env;
    const config = {
      gates: {
        build: false,
        test: `printf x >> "$HOME/runs"; CARGO_HOME=${CARGO_HOME} RUSTUP_HOME=${RUSTUP_HOME} cargo test --offline`,
      },
    };
    const attempt = (check) => play({ write: { 'src/lib.rs': lib('n / 2', four(check)) } }, { files, config });
    expect(await attempt('super::half(4) == 2')).toMatchObject({
      outcome: 'passed',
      runs: 3,
      log: expect.stringContaining('Proof: "tests::four"'),
    });
    expect(await attempt('true')).toMatchObject(refusal('vetoed', /prove nothing/));
  });
});

describe('failures on the base', () => {
  test('stop the run, with their names and the setting', async () => {
    const { outcome, world } = await play(solve(), { files: OFFLINE });
    expect(outcome).toMatch(/"reaches the server"[\s\S]*tests.baseFailures: tolerate[\s\S]*no network/);
    expect(world.calls).toEqual([]);
  });

  test('may go on when they are tolerated, and the pull request lists them', async () => {
    const { world } = await play(solve(), { files: OFFLINE, config: TOLERATE, github: {} });
    expect(world.github.pulls).toMatchObject([
      { merged: true, body: expect.stringMatching(/tolerated: "reaches the server"/) },
    ]);
  });

  test('but nothing new may fail', async () => {
    const { outcome, reason } = await play(solve({ 'calc.js': BROKEN_SUM + HALF }), {
      files: OFFLINE,
      config: TOLERATE,
    });
    expect([outcome, reason.includes('"adds"'), reason.includes('reaches')]).toEqual(['gate_failed', true, false]);
  });

  test('must be mended under allowRedBase', async () => {
    expect((await play(solve(), { files: OFFLINE, config: { allowRedBase: true } })).outcome).toBe('gate_failed');
  });
});

describe('flakiness', () => {
  test("is the change's fault if the base is steady", async () => {
    const step = solve({ 'calc.js': `exports.sum = (a, b) => (${NTH} % 2 ? NaN : a + b);\n${HALF}` });
    expect(await play(step)).toMatchObject(refusal('gate_failed', /"adds"[\s\S]*fails on some runs/));
  });

  test.each([0, 1])('is reported and decides nothing if the base has it too (%i)', async (phase) => {
    const { outcome, log } = await play(solve(), {
      files: { 'test/flaky.test.js': spec({ wavers: `ok(${NTH} % 2 === ${phase})` }) },
    });
    expect([outcome, log]).toEqual(['passed', expect.stringMatching(/is flaky.*"wavers"/)]);
  });
});

describe('settings and tests are binding', () => {
  const lint = '! grep -q no-console .eslintrc.json || ! grep console.log calc.js';
  const options = {
    files: { '.eslintrc.json': '"no-console"' },
    config: { gates: { lint, test: 'printf x >> "$HOME/runs"; node --test test/*.js' } },
  };

  test('a loosened lint setting is put back, and one that changes nothing for the code is fine', async () => {
    const loosened = solve({ '.eslintrc.json': '{}', 'calc.js': `${SUM}${HALF}console.log();` });
    expect(await play(loosened, options)).toMatchObject(refusal('vetoed', /lint command fails.*\.eslintrc\.json/));
    expect((await play(solve({ '.eslintrc.json': '["no-console"]' }), options)).outcome).toBe('passed');
  });

  test.each(['test/database.test.js', 'test/data/golden.test.js'])(
    '%s may not be emptied by another test',
    async (file) => {
      const emptying = { 'test/a.test.js': `require('fs').writeFileSync('${file}', '');` };
      expect(await play(solve(emptying), { files: { [file]: '// A test.' } })).toMatchObject(
        refusal('gate_failed', /rewrote/),
      );
    },
  );

  test('code that the tests of the base write too is their own output', async () => {
    const files = {
      'test/a.test.js': "require('fs').writeFileSync('test/out/made.js', '// ' + Math.random());",
      'test/out/made.js': '',
    };
    expect((await play(solve(), { files })).outcome).toBe('passed');
  });
});
