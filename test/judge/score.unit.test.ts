import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/judge/decision.ts';
import { formatScore } from '../../src/judge/score.ts';
import { DIMENSIONS, SEVERITIES } from '../../src/judge/verdict.ts';

const SEED = { seed: 20_261, numRuns: 500 };
const RULES = {
  threshold: 9,
  weights: { correctness: 35, tests: 25, style: 20, security: 10, performance: 10 },
};
const finding = fc.record({
  dimension: fc.constantFrom(...DIMENSIONS),
  severity: fc.constantFrom(...SEVERITIES),
  problem: fc.string(),
});
const judge = (findings, met = true, rules = RULES) =>
  decide({ verdicts: [{ findings, requirements: [{ text: 'it works', met }] }], acceptances: [] }, {}, rules);
const one = (dimension, severity) => [{ dimension, severity, problem: 'x' }];

test.each([
  ['no findings', [], 10, 'passed'],
  ['five suggestions', DIMENSIONS.flatMap((dimension) => one(dimension, 'suggestion')), 9, 'passed'],
  ['one minor correctness finding', one('correctness', 'minor'), 8.95, 'below_threshold'],
  ['one minor style finding', one('style', 'minor'), 9.4, 'passed'],
  ['a major performance finding', one('performance', 'major'), 9.4, 'vetoed'],
  ['a minor security finding', one('security', 'minor'), 9.7, 'vetoed'],
  ['a critical security finding', one('security', 'critical'), 9.1, 'vetoed'],
])('%s', (_, findings, score, outcome) => {
  expect(judge(findings)).toMatchObject({ score, outcome });
});

test('an unmet requirement is a major correctness finding', () => {
  expect(judge([], false)).toMatchObject({
    score: 7.9,
    outcome: 'vetoed',
    reasons: [expect.stringContaining('it works')],
  });
});

test('one more finding never raises the score, and order and repeats do not matter', () => {
  fc.assert(
    fc.property(fc.array(finding), finding, (findings, extra) => {
      const { score } = judge(findings);
      expect(judge([...findings, extra]).score).toBeLessThanOrEqual(score);
      expect(judge([...findings, ...findings].reverse()).score).toBe(score);
      expect(formatScore(score)).toMatch(/^(10\.0|[1-9]\.\d\d?)$/);
    }),
    SEED,
  );
});

test('a major or critical finding, or a minor one on security, never passes, whatever the threshold', () => {
  fc.assert(
    fc.property(fc.array(finding), (findings) => {
      const isSerious = findings.some(({ severity, dimension }) =>
        ['major', 'critical', dimension === 'security' && 'minor'].includes(severity),
      );
      expect(judge(findings, true, { ...RULES, threshold: 0 }).outcome).toBe(isSerious ? 'vetoed' : 'passed');
    }),
    SEED,
  );
});

test('five suggestions are exactly 9 under any weights', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(2500), { minLength: 4, maxLength: 4 }), (hundredths) => {
      const all = [...hundredths, 10_000 - hundredths.reduce((a, b) => a + b)];
      const weights = Object.fromEntries(DIMENSIONS.map((dimension, index) => [dimension, all[index] / 100]));
      const suggestions = DIMENSIONS.flatMap((dimension) => one(dimension, 'suggestion'));
      expect(judge(suggestions, true, { ...RULES, weights })).toMatchObject({ score: 9, outcome: 'passed' });
    }),
    SEED,
  );
});
