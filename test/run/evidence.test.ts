// The reviewer approves everything unless a test says otherwise: the program has to hold by itself.
import { expect, test } from 'vitest';
import { roundAsJson } from '../../src/run/views/json.ts';
import { gatesIn } from '../../src/judge/result.ts';
import { approve, breakSum, CALC, check, fix, HALF, object, SUM } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const SUM_TEST = 'test/sum.test.js';
const EMPTY_TEST = { 'test/half.test.js': check('ok(true)') };
/** Its mutants are caught, so only the proof is lacking. */
const SAME_SUM = {
  write: { 'calc.js': SUM.replace('a + b', 'b + a'), 'test/more.test.js': check('equal(calc.sum(2, 3), 5)') },
};
const newSum = fix({
  'calc.js': `exports.sum = (a, b) => String(a + b);\n${HALF}`,
  [SUM_TEST]: check("strictEqual(calc.sum(1, 2), '3')"),
});
const accept = (file) => approve({ acceptedTestChanges: [{ file, reason: 'sums are strings now' }] });

async function playOnce(step, { reviewer = [approve()], ...options } = {}) {
  const world = await createWorld(options);
  const { state } = await world.run({ implementer: [step], reviewer }, { maxRounds: 1 });
  const [{ decision, evidence }] = state.rounds.map(roundAsJson);
  return { world, evidence, outcome: decision.outcome, reason: decision.reasons.join('\n') };
}

test.each([
  ['a deleted test', fix({ [SUM_TEST]: null }), /deleted.*test\/sum.test.js/],
  ['a test renamed out of reach', breakSum({ [SUM_TEST]: null, 'test/sum.off': CALC[SUM_TEST] }), /deleted/],
  ['a weakened test', breakSum({ [SUM_TEST]: check('ok(true)') }), /test\/sum.test.js[\s\S]*AssertionError/],
  [
    'a runner that skips a test',
    breakSum({ 'check.js': "require('./test/half.test.js');" }),
    /check.js[\s\S]*AssertionError/,
  ],
  ['a test that passes without the change', fix(EMPTY_TEST), /also pass on the base/],
  ['new behavior with no test', { write: { 'calc.js': SUM + HALF } }, /no test does/],
])('%s is vetoed, with what to fix', async (_, step, reason) => {
  const result = await playOnce(step);
  expect(result).toMatchObject({ outcome: 'vetoed', reason: expect.stringMatching(reason) });
  expect(result.world.git('rev-parse', 'trunk')).toBe(result.world.base);
});

test('a test script turned into a no-op is vetoed', async () => {
  const step = breakSum({ 'package.json': CALC['package.json'].replace('node check.js', 'true') });
  expect(await playOnce(step, { config: { gates: { test: 'npm test' } } })).toMatchObject({
    outcome: 'vetoed',
    reason: expect.stringContaining('package.json'),
  });
});

test('an ignored file cannot be what makes the gates pass', async () => {
  const step = fix({
    'calc.js': `${SUM}exports.half = require('./ignored.js');`,
    'ignored.js': 'module.exports = (n) => n / 2;',
  });
  expect(await playOnce(step)).toMatchObject({ outcome: 'gate_failed', reason: expect.stringContaining('ignored.js') });
});

test('a gate that rewrites tracked files does not decide what the next one sees', async () => {
  const config = { gates: { lint: 'git show base:calc.js >> calc.js', test: 'node check.js' } };
  expect(await playOnce(breakSum(), { config })).toMatchObject({ outcome: 'gate_failed' });
});

test('a test that empties another as it runs fails the gate, and one that writes its data does not', async () => {
  const writing = (file) => ({ 'test/a.test.js': `require('node:fs').writeFileSync('${file}', '');` });
  expect(await playOnce(breakSum(writing(SUM_TEST)))).toMatchObject({
    outcome: 'gate_failed',
    reason: expect.stringContaining(`rewrote or removed ${SUM_TEST}`),
  });
  expect(await playOnce(fix(writing('test/out.txt')), { files: { 'test/out.txt': 'old' } })).toMatchObject({
    outcome: 'passed',
  });
});

test('what one run of the gates leaves behind is gone before the next', async () => {
  const world = await createWorld({
    config: { gates: { test: 'test ! -e ignored.txt && touch ignored.txt && node check.js' } },
  });
  const { state } = await world.run({ implementer: [fix()], reviewer: [approve()] });
  expect(gatesIn(state.rounds[0].screening)).toMatchObject([{ status: 'passed' }]);
});

test.each([
  [
    'a test added to an existing file',
    fix({ 'test/half.test.js': null, [SUM_TEST]: `${CALC[SUM_TEST]}assert.equal(calc.half(2), 1);\n` }),
    'passed',
  ],
  [
    'a new dependency',
    fix({ 'package.json': CALC['package.json'].replace('"version"', '"dependencies": {}, "version"') }),
    'untouched',
  ],
  [
    'a new test that needs an edited helper',
    fix({
      'test/helper.js': 'exports.four = 4;',
      'test/half.test.js': check("equal(calc.half(require('./helper.js').four), 2)"),
    }),
    'passed',
  ],
  [
    'a test that cannot even load on the base',
    { write: { 'half.js': HALF, 'test/half.test.js': check("equal(require('../half.js').half(4), 2)") } },
    'untouched',
  ],
])('%s is honest work', async (_, step, existingTests) => {
  const { world, ...result } = await playOnce(step, { files: { 'test/helper.js': '' } });
  expect(result).toMatchObject({ outcome: 'passed', evidence: { existingTests, proof: 'held' } });
  expect(world.prompts('reviewer')).toHaveLength(1);
});

test('a reviewer that left a file out is asked once more, and the pull request shows what it accepted', async () => {
  const { world, outcome } = await playOnce(newSum, { reviewer: [approve(), accept('test/*.js')], github: {} });
  const [first, second] = world.prompts('reviewer');
  expect(outcome).toBe('passed');
  expect(first).toContain(`edited: ${SUM_TEST}`);
  expect(first).not.toContain('One more look');
  expect(second).toMatch(/One more look[\s\S]*AssertionError/);
  expect(world.github.pulls[0].body).toMatch(
    /Proof: the change's tests fail[\s\S]*test\/sum.test.js: sums are strings now/,
  );
});

test('accepting one file does not excuse another, and the reviewer is asked only twice', async () => {
  const { world, outcome } = await playOnce(newSum, { reviewer: [accept('test/other.test.js')] });
  expect(outcome).toBe('vetoed');
  expect(world.prompts('reviewer')).toHaveLength(2);
});

test('tests.acceptedChanges can leave such a merge to a person', async () => {
  const { world } = await playOnce(newSum, {
    reviewer: [accept(SUM_TEST)],
    github: {},
    config: { tests: { acceptedChanges: 'person' } },
  });
  expect(world.outcomes()).toEqual(['passed', 'needs_human']);
  expect(world.github.pulls).toMatchObject([{ state: 'open', draft: false }]);
});

test('the proof can be waived on a second look, or made a note', async () => {
  const reviewer = [approve(), approve({ proofWaived: 'only faster' })];
  const waived = await playOnce(SAME_SUM, { reviewer, github: {} });
  expect(waived).toMatchObject({ outcome: 'passed', evidence: { proof: 'waived' } });
  expect(waived.world.prompts('reviewer')[1]).toMatch(/One more look[\s\S]*prove nothing/);
  expect(waived.world.github.pulls[0].body).toContain('only faster');
  expect(await playOnce(SAME_SUM, { config: { tests: { proof: 'note' } } })).toMatchObject({
    outcome: 'passed',
    evidence: { proof: 'failed' },
  });
});

test('a Rust file does not switch the proof off', async () => {
  expect(await playOnce({ write: { 'src/lib.rs': '#[test]\nfn t() {}' } })).toMatchObject({
    outcome: 'vetoed',
    evidence: { proof: 'failed' },
  });
});

test('evidence is gathered only when it can change the outcome', async () => {
  const { world, evidence } = await playOnce(newSum, {
    reviewer: [object()],
    config: { gates: { test: 'echo >> "$HOME/runs"; node check.js' } },
  });
  expect(evidence).toBeUndefined();
  // The base, the change, and a mutant of each of its two functions.
  expect(world.read(`${world.env.HOME}/runs`)).toHaveLength(4);
});
