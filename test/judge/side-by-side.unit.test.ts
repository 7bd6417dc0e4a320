import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { trustingOnlyLoneFailures } from '../../src/project/side-by-side.ts';
import { scratchDir } from '../support/world.ts';

/** Gates that want one port. Each gives whether it had the port to itself. */
function machine(time = 60_000) {
  const home = scratchDir();
  const seen = { runs: 0, running: 0, most: 0 };
  const bind = async () => {
    const isFree = seen.running++ === 0;
    seen.runs += 1;
    seen.most = Math.max(seen.most, seen.running);
    await sleep(60);
    seen.running -= 1;
    return isFree;
  };
  const gate = (project, work = {}) =>
    trustingOnlyLoneFailures(
      {
        project: { stateDir: path.join(home, project), settings: { budget: { time } } },
        signal: new AbortController().signal,
      },
      {
        run: bind,
        runAgain: bind,
        hasFailed: (passed) => !passed,
        hasCollided: (passed) => !passed,
        isMeantToFail: false,
        ...work,
      },
    );
  return { seen, gate };
}

test('gates that collide all pass in the end, across projects too', async () => {
  const { seen, gate } = machine();
  expect(await Promise.all(['a', 'a', 'b', 'c'].map((project) => gate(project)))).toEqual([true, true, true, true]);
  expect(seen.most).toBeGreaterThan(1);
});

test('a failure with no other gate running stands, after one run', async () => {
  const { seen, gate } = machine();
  await gate('a');
  await gate('a', { hasFailed: () => true });
  expect(seen.runs).toBe(2);
});

test('a failure is run again although the other gate came and went meanwhile', async () => {
  const { gate } = machine();
  const run = () => gate('b').then(() => false);
  expect(await gate('a', { run })).toBe(true);
});

test('what is meant to fail runs once, alone', async () => {
  const { seen, gate } = machine();
  await Promise.all([gate('a'), gate('a', { isMeantToFail: true }), gate('a', { isMeantToFail: true })]);
  expect(seen).toMatchObject({ runs: 3, most: 1 });
});

test('another repository does not wait for it, nor run again for a failure of its own', async () => {
  const { seen, gate } = machine();
  const failing = { hasFailed: () => true, hasCollided: () => false };
  await Promise.all([gate('a', { ...failing, isMeantToFail: true }), gate('b', failing)]);
  expect(seen).toMatchObject({ runs: 2, most: 2 });
});

test('the wait for a gate that never ends has a limit', async () => {
  const { gate } = machine(100);
  const run = () => gate('a', { isMeantToFail: true });
  await expect(gate('a', { run })).rejects.toThrow('kept ours waiting for 100ms');
});
