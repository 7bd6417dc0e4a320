import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readVerdict } from '../../src/judge/verdict.ts';

const SEED = { seed: 20_262, numRuns: 500 };
const ID = 'f00d-1234';
const verdict = (fields = {}) => ({
  reviewId: ID,
  summary: 'Ours.',
  changesBehavior: true,
  requirements: [{ text: 'a', met: true }],
  findings: [],
  ...fields,
});
const json = (fields) => JSON.stringify(verdict(fields), null, 2);
const noise = fc
  .array(
    fc.oneof(
      fc.string(),
      fc.constantFrom('{', '}', '"', '\\', '\n', '```json\n', '{"a":', json({ reviewId: 'guessed' })),
    ),
  )
  .map((parts) => parts.join(''));

test('the verdict is found in any surrounding text, whatever its strings hold', () => {
  fc.assert(
    fc.property(noise, noise, noise, fc.boolean(), (before, summary, after, idComesLast) => {
      const { reviewId, ...rest } = verdict({ summary });
      const own = JSON.stringify(idComesLast ? { ...rest, reviewId } : { reviewId, ...rest });
      expect(readVerdict(`${before}${own}${after}`, ID).value.summary).toBe(summary);
    }),
    SEED,
  );
});

test('text without the id is never a verdict', () => {
  fc.assert(
    fc.property(noise, (text) => {
      expect(readVerdict(`Review-Id: ${ID}\n${text}`, ID)).toEqual({
        complaint: expect.stringContaining('no JSON object'),
      });
    }),
    SEED,
  );
});

test('the last verdict counts, and a broken one does not fall back on an earlier draft', () => {
  expect(readVerdict(`${json({ summary: 'Draft.' })}\n${json()}`, ID).value.summary).toBe('Ours.');
  expect(readVerdict(`${json()}\n${json().slice(0, -10)}`, ID).complaint).toContain('not valid JSON');
  expect(readVerdict(`${json()}\n${json({ findings: undefined })}`, ID).complaint).toContain('findings');
});

test.each([
  [{ requirements: [] }, 'requirements'],
  [{ changesBehavior: 'false' }, 'changesBehavior'],
  [{ findings: [{ dimension: 'tests', severity: 'nit', problem: 'x' }] }, 'severity'],
  [{ findings: [{ dimension: 'docs', severity: 'minor', problem: 'x' }] }, 'dimension'],
  [{ accepted: [{ doubt: 'test-1', reason: ' ' }] }, 'reason'],
])('%j is refused, naming the field', (fields, field) => {
  expect(readVerdict(json(fields), ID).complaint).toContain(field);
});

test('harmless oddities are not worth another turn', () => {
  const findings = [{ dimension: 'Tests', severity: 'MINOR', problem: 'x', line: '40-42', file: null }];
  const { value } = readVerdict(json({ findings, score: 10, accepted: null, proofWaived: true }), ID);
  expect(value).toEqual({
    ...verdict({ reviewId: undefined }),
    findings: [{ dimension: 'tests', severity: 'minor', problem: 'x' }],
    accepted: [],
  });
});
