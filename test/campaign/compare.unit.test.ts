import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seekGain, seekLoss } from '../../src/campaign/metric/compare.ts';
import { brokenConstraints, parseConstraint } from '../../src/campaign/metric/constraints.ts';

/** Each side's readings go round and round. */
async function trial(best, candidate, more = {}, seek = seekGain) {
  const order = [];
  const read = async (side) => {
    const readings = { best, candidate }[side];
    return readings[(order.push(side) && order.filter((own) => own === side).length - 1) % readings.length];
  };
  const settings = { direction: 'lower', evidence: 'default', best: best[0], isNoisy: false, seed: 'seed', ...more };
  return { ...(await seek({ ...settings, read })), order };
}

test.each([
  [100, false, 1],
  [101, false, 2],
  [99, true, 5],
  [-1, true, 5],
])('an exact 100 against %d takes the short cut', async (candidate, isBetter, runs) => {
  const result = await trial([100], [candidate]);
  expect([result.isShown, result.confidence.basis, result.order.length]).toEqual([isBetter, 'exact', runs]);
});

test('a lucky reading that does not repeat leads to pairs, and is discarded', async () => {
  expect(await trial([100], [90, 100, 101, 100, 102])).toMatchObject({
    isShown: false,
    confidence: { basis: 'pairs' },
  });
});

test('a clear gain is kept after seven pairs, in a mixed order, and a clear loss goes after two', async () => {
  const gain = await trial([100, 104], [90, 93], { isNoisy: true });
  expect(gain).toMatchObject({ isShown: true, confidence: { pairs: 7 } });
  expect(new Set(gain.order.filter((_, at) => at % 2 === 0)).size).toBe(2);
  const loss = await trial([100, 104], [90, 93], { isNoisy: true, direction: 'higher' });
  expect(loss).toMatchObject({ isShown: false, confidence: { pairs: 2 } });
});

test('a holdout shows a loss beyond its noise, and nothing less', async () => {
  const loss = (best, candidate, more) => trial(best, candidate, more, seekLoss);
  const exact = await Promise.all([101, 100, 99].map((candidate) => loss([100], [candidate])));
  expect(exact.map(({ isShown }) => isShown)).toEqual([true, false, false]);
  expect((await loss([100], [99], { direction: 'higher' })).isShown).toBe(true);
  expect((await loss([100, 104, 102], [101, 105, 103], { isNoisy: true })).isShown).toBe(false);
  const { isShown, confidence } = await loss([100, 104], [110, 113], { isNoisy: true, evidence: 'short' });
  expect([isShown, confidence.pairs, confidence.z < -2.5, confidence.short]).toEqual([true, 5, true, undefined]);
});

test('the cheaper presets say what they are', async () => {
  expect(await trial([100], [99], { evidence: 'single' })).toEqual({
    isShown: true,
    confidence: { basis: 'single' },
    order: ['candidate'],
  });
  expect((await trial([100], [99], { evidence: 'short', isNoisy: true })).confidence).toMatchObject({
    pairs: 4,
    short: true,
  });
});

test('two sides with the same readings are never a gain, and a comparison always ends', async () => {
  const readings = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1, maxLength: 50 });
  const property = fc.asyncProperty(readings, readings, fc.string(), async (one, other, seed) => {
    expect((await trial(one, one, { isNoisy: true, seed })).isShown).toBe(false);
    expect((await trial(one, other, { isNoisy: true, seed, evidence: 'long' })).order.length).toBeLessThanOrEqual(80);
  });
  await fc.assert(property, { seed: 1 });
});

test('constraints are relative or absolute, and a missing metric breaks one', () => {
  const broken = (text, secondary) => brokenConstraints([text], { secondary }, { secondary: { memory: 100 } }).length;
  expect([115, 116].map((memory) => broken('memory <= 1.15x', { memory }))).toEqual([0, 1]);
  expect([0.9, 0.91].map((memory) => broken('memory>.9', { memory }))).toEqual([1, 0]);
  expect(broken('memory < 2x', {})).toBe(1);
  for (const text of ['memory', 'memory = 1', 'memory < 1,2x', 'memory < 5MB'])
    expect(() => parseConstraint(text)).toThrow(/cannot be read/);
});
