import fs from 'node:fs';
import { expect, test } from 'vitest';
import { accept, approve, object, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { createNamed, ONE_TEST_FILE, solve } from '../support/one-round.ts';
import { NTH, prepare } from './prepared.ts';

const FILE = 'test/probe.test.js';
const PROBE = { file: FILE, content: spec({ 'half of ten': 'equal(calc.half(10), 5)' }) };
const WITHDRAWN = { withdrawnProbes: [{ file: FILE, reason: 'the issue is only about four' }] };

/** Right for the change's own test, and for little else. */
const wrong = (note = '') => solve({ 'calc.js': `${SUM}exports.half = (n) => n - 2;\n${note}` });
const probing = (probe = PROBE, step = approve()) => ({ verdict: { ...step.verdict, probes: [probe] } });

const base = shared(() => prepare({ files: ONE_TEST_FILE }));
const judge = async (step, ...reviewer) => (await base()).judge(step, [], { reviewer });

test('a probe that passes costs no second look, and is archived', async () => {
  const { outcome, summary, prompts, logDir } = await judge(solve(), probing());
  expect([outcome, prompts.length]).toEqual(['passed', 1]);
  expect(summary).toContain('Probes: 1 of 1 passed');
  expect(fs.readFileSync(`${logDir}/probes/test%2Fprobe.test.js/probe.txt`, 'utf8')).toBe(PROBE.content);
});

test("one that fails outweighs an approval, even if the second verdict is silent on it; it may be in the reviewer's copy", async () => {
  const { outcome, reason, prompts } = await judge(
    wrong(),
    { ...probing({ file: FILE }), write: { [FILE]: PROBE.content } },
    approve(),
  );
  expect(outcome).toBe('vetoed');
  for (const text of [reason, prompts[1]])
    expect(text).toMatch(/probe.test.js fails[\s\S]*8 == 5[\s\S]*calc.half\(10\)/);
});

test('unless it is withdrawn, with the reason on record', async () => {
  expect(await judge(wrong(), probing(), approve(WITHDRAWN))).toMatchObject({
    outcome: 'passed',
    summary: expect.stringContaining('only about four'),
  });
});

test("it runs by itself, and the project's formatter cannot refuse it", async () => {
  const files = { 'test/sum.test.js': spec({ counts: `ok(${NTH})` }) };
  const gates = { lint: `! test -e ${FILE}`, test: 'node --test test/*.js' };
  const { judge, counted } = await prepare({ files, config: { gates } });
  const { summary } = await judge(solve(), [], { reviewer: [probing()] });
  expect([summary, counted('n')]).toEqual([expect.stringContaining('Probes: 1 of 1 passed'), 2]);
});

test('one that passes puts a finding in doubt, and the second look is shown that finding', async () => {
  const { outcome, prompts } = await judge(
    solve(),
    probing(PROBE, object('major', 'correctness', 'TEN IS WRONG')),
    approve(),
  );
  expect([outcome, prompts[1]]).toEqual(['passed', expect.stringMatching(/TEN IS WRONG[\s\S]*probe.test.js passes/)]);
});

test.each([
  ['does not parse', { file: FILE, content: 'this is no JavaScript' }, /cannot run[\s\S]*SyntaxError/],
  ['lies outside the test command', { ...PROBE, file: 'elsewhere/probe.js' }, /ran no test from it/],
  ['would replace a file', { ...PROBE, file: 'test/half.test.js' }, /must be a new file/],
])('one that %s gets one more look, and vetoes nothing', async (_, probe, said) => {
  expect(await judge(solve(), probing(probe))).toMatchObject({
    outcome: 'passed',
    prompts: [expect.anything(), expect.stringMatching(said)],
  });
});

test.each([
  ['a path outside', { ...PROBE, file: '../probe.js' }, undefined],
  ['a link', { file: FILE }, `ln -s "$HOME/runs" ${FILE}`],
])('%s makes the verdict unusable', async (_, probe, shell) => {
  expect((await judge(solve(), { ...probing(probe), shell }, approve())).prompts[1]).toMatch(
    /could not be used, because its probe/,
  );
});

test.each([
  ['it passes', [wrong(), wrong('// tidied'), solve()], approve(), ['vetoed', 'vetoed', 'passed', 'merged']],
  ['it is accepted', [wrong(), wrong('// tidied')], accept('probe'), ['vetoed', 'passed', 'merged']],
])('a failing probe binds later rounds until %s, and is never merged', async (_, implementer, later, outcomes) => {
  const world = await createNamed({ files: ONE_TEST_FILE });
  await world.run({ implementer, reviewer: [probing(PROBE, object('major')), later] });
  expect(world.outcomes()).toEqual(outcomes);
  expect(world.prompts('implementer')[1]).toContain('half of ten');
  expect(world.prompts('reviewer')[1]).toMatch(/Doubt probe-1:[\s\S]*half of ten/);
  expect(world.prompts('reviewer')).toHaveLength(implementer.length);
  expect(world.git('ls-files', FILE)).toBe('');
});
