import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignBlame } from '../../src/project/blame.ts';

const OLD = { runner: 'r', suite: 's', name: 'old', status: 'failed' };
const sighting = (fails) => (fails ? { failed: [OLD], passed: [] } : { failed: [], passed: [OLD] });

/** `change` and `base` say whether the nth rerun there fails. */
async function blame(change, base, { isNew = false, knownFlaky = false } = {}) {
  const runs = { change: 0, base: 0 };
  const rerun = async (side, only) => sighting({ change, base }[side](runs[side]++, only));
  const record = { passed: isNew ? [] : [OLD], flaky: knownFlaky ? [OLD] : [] };
  const { guilty } = await assignBlame({ first: sighting(true), base: record, rerun });
  return { isGuilty: guilty.length > 0, runs };
}
const [always, never, everyOther] = [() => true, () => false, (n) => n % 2 === 1];

test.each([
  ['always fails', always, never, true],
  ['fails every other time', everyOther, never, true],
  ['fails only among the others', (_, only) => !only, never, true],
  ['never passes, though the base is flaky', always, everyOther, true],
  ['fails on both, since the machine has changed', always, always, true],
  ['is flaky on both', everyOther, everyOther, false],
  ['failed only once', never, never, false],
])('a test that %s', async (_, change, base, isGuilty) => {
  expect(await blame(change, base)).toMatchObject({ isGuilty });
});

test('the base is not asked about a new test, or about one that is known to be flaky there', async () => {
  expect(await blame(always, never, { isNew: true })).toEqual({ isGuilty: true, runs: { change: 1, base: 0 } });
  expect(await blame(everyOther, never, { knownFlaky: true })).toMatchObject({ isGuilty: false, runs: { base: 0 } });
});

test("beside a steady base, a second failure is always the change's", async () => {
  const property = fc.asyncProperty(fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }), async (fails) => {
    const { isGuilty, runs } = await blame((n) => fails[n], never);
    expect(isGuilty).toBe(fails.slice(0, runs.change).includes(true));
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['once', [4], []],
  ['twice', [4, 5], ['late']],
])('a test that first fails in the last rerun, and so %s, is checked like any other', async (_, failsIn, guilty) => {
  const LATE = { ...OLD, name: 'late' };
  let reruns = 0;
  async function rerun(side) {
    const run = side === 'change' ? reruns++ : -1;
    const failed = [...(run === 3 ? [OLD] : []), ...(failsIn.includes(run) ? [LATE] : [])];
    return { failed, passed: [OLD, LATE].filter((test) => !failed.includes(test)) };
  }
  const result = await assignBlame({ first: sighting(true), base: { passed: [OLD, LATE], flaky: [OLD] }, rerun });
  expect(result.guilty.map(({ name }) => name)).toEqual(guilty);
});

test.each([
  ['now and then', (n) => n !== 1, []],
  ['every time', always, ['pager[2]']],
])('a case that fails %s, where another case of its test is flaky on the base', async (_, fails, guilty) => {
  const [sibling, own] = ['pager[1]', 'pager[2]'].map((name) => ({ ...OLD, name }));
  let runs = 0;
  const seen = (hasFailed) => (hasFailed ? { failed: [own], passed: [] } : { failed: [], passed: [own] });
  const rerun = async (side) => seen(side === 'change' && fails(runs++));
  const result = await assignBlame({ first: seen(true), base: { passed: [own], flaky: [sibling] }, rerun });
  expect(result.guilty.map(({ name }) => name)).toEqual(guilty);
});
