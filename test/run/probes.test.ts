import { expect, test } from 'vitest';
import { approve, object, SUM, spec } from '../support/calc.ts';
import { createNamed, playNamed, solve } from '../support/one-round.ts';

const FILE = 'test/probe.test.js';
const PROBE = { file: FILE, content: spec({ 'half of ten': 'equal(calc.half(10), 5)' }) };
const WITHDRAWN = { withdrawnProbes: [{ file: FILE, reason: 'the issue is only about four' }] };
const config = { tests: { mutants: 'off' } };
/** Right for the change's own test, and for little else. */
const wrong = (note = '') => solve({ 'calc.js': `${SUM}exports.half = (n) => n - 2;\n${note}` });
const probing = (probe = PROBE, step = approve()) => ({ verdict: { ...step.verdict, probes: [probe] } });
const play = (step, ...reviewer) => playNamed(step, { config, reviewer });

test('a probe that passes costs no second look, and is archived but not merged', async () => {
  const { world, outcome, log } = await play(solve(), probing());
  expect([outcome, world.prompts('reviewer').length]).toEqual(['passed', 1]);
  expect(log).toContain('Probes: 1 of 1 passed');
  expect(world.log('issue-21/round-1/probes/test%2Fprobe.test.js/probe.txt')).toBe(PROBE.content);
  expect(world.git('ls-files', FILE)).toBe('');
});

test('one that fails outweighs an approval, even if the second verdict is silent on it', async () => {
  const { world, outcome, reason } = await play(wrong(), probing(), approve());
  expect(outcome).toBe('vetoed');
  for (const text of [reason, world.prompts('reviewer')[1]])
    expect(text).toMatch(/probe.test.js fails[\s\S]*8 == 5[\s\S]*calc.half\(10\)/);
});

test('unless it is withdrawn, with the reason on record', async () => {
  expect(await play(wrong(), probing(), approve(WITHDRAWN))).toMatchObject({
    outcome: 'passed',
    log: expect.stringContaining('only about four'),
  });
});

test('one that passes puts a finding in doubt, and the second look is shown that finding', async () => {
  const { world, outcome } = await play(
    solve(),
    probing(PROBE, object('major', 'correctness', 'TEN IS WRONG')),
    approve(),
  );
  expect(outcome).toBe('passed');
  expect(world.prompts('reviewer')[1]).toMatch(/TEN IS WRONG[\s\S]*probe.test.js passes/);
});

test.each([
  ['does not parse', { file: FILE, content: 'this is no JavaScript' }, /cannot run[\s\S]*SyntaxError/],
  ['lies outside the test command', { ...PROBE, file: 'elsewhere/probe.js' }, /ran no test from it/],
  ['would replace a file', { ...PROBE, file: 'test/sum.test.js' }, /must be a new file/],
])('one that %s gets one more look, and vetoes nothing', async (_, probe, said) => {
  const { world, outcome } = await play(solve(), probing(probe));
  expect([outcome, world.prompts('reviewer').length]).toEqual(['passed', 2]);
  expect(world.prompts('reviewer')[1]).toMatch(said);
});

test("one without content is read from the reviewer's copy", async () => {
  expect((await play(wrong(), { ...probing({ file: FILE }), write: { [FILE]: PROBE.content } })).outcome).toBe(
    'vetoed',
  );
});

test.each([
  ['a path outside', { ...PROBE, file: '../probe.js' }, undefined],
  ['a link', { file: FILE }, `ln -s "$HOME/runs" ${FILE}`],
])('%s makes the verdict unusable', async (_, probe, shell) => {
  const { world } = await play(solve(), { ...probing(probe), shell }, approve());
  expect(world.prompts('reviewer')[1]).toMatch(/could not be used, because its probe/);
});

test.each([
  ['it passes', [wrong(), wrong('// tidied'), solve()], approve(), ['vetoed', 'vetoed', 'passed', 'merged']],
  ['it is withdrawn', [wrong(), wrong('// tidied')], approve(WITHDRAWN), ['vetoed', 'passed', 'merged']],
])('a failing probe binds later rounds until %s', async (_, implementer, later, outcomes) => {
  const world = await createNamed({ config });
  await world.run({ implementer, reviewer: [probing(PROBE, object('major')), later] });
  expect(world.outcomes()).toEqual(outcomes);
  expect(world.prompts('implementer')[1]).toContain('half of ten');
  expect(world.prompts('reviewer')[1]).toMatch(/still do not pass[\s\S]*half of ten/);
  expect(world.prompts('reviewer')).toHaveLength(implementer.length);
});
