import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acceptancesIn, isQuoteOf } from '../../src/judge/accepting.ts';
import { acceptanceOf, covering, doubtSchema, numbered } from '../../src/judge/doubts.ts';

const ISSUE = 'Dates are written as **ISO 8601**,\nwith a `Z` at the end.';
const doubt = (kind, more = {}) => doubtSchema.parse({ kind, text: kind, covers: covering(kind, more), ...more });
const [{ doubts: DOUBTS }] = numbered(
  [{ doubts: [doubt('test', { needsQuote: true }), doubt('line'), doubt('line', { beyondReviewer: 'Unheld.' })] }],
  [],
);
const accepting = (...accepted) => acceptancesIn({ accepted }, DOUBTS, [ISSUE], { name: 'claude', round: 1 });

test.each([
  ['dates are written as ISO 8601', true],
  ['iso  8601, with a Z', true],
  ['“with a Z at the end.”', true],
  ['dates are ISO 8601', false],
  ['a', false],
  [' ** ', false],
])('%j is a quote: %s', (quote, expected) => {
  expect(isQuoteOf(quote, [ISSUE])).toBe(expected);
});

test('an id accepts one doubt, with the words that ask for it where they are needed', () => {
  expect(DOUBTS.map(({ id }) => id)).toEqual(['test-1', 'line-1', 'line-2']);
  expect(accepting({ doubt: 'line-1', reason: 'r' }, { doubt: 'test-1', reason: 'r' })).toMatchObject({
    acceptances: [{ covers: DOUBTS[1].covers, by: 'reviewer' }],
    rejections: [expect.stringContaining('has no "asked"')],
  });
  expect(accepting({ doubt: 'Test-1', reason: 'r', asked: 'ISO 8601' }).acceptances).toMatchObject([
    { asked: 'ISO 8601' },
  ]);
});

test('nothing but an id accepts anything', () => {
  const pattern = fc.array(fc.constantFrom('*', '**', '?', '.*', 'line-', 'test-', '[12]', '{1,2}', ',', ' '), {
    minLength: 1,
  });
  fc.assert(
    fc.property(pattern, (parts) => {
      expect(accepting({ doubt: parts.join(''), reason: 'r', asked: 'ISO 8601' }).acceptances).toEqual([]);
    }),
    { seed: 23 },
  );
});

test("what is beyond a reviewer takes a maintainer's word, also if a reviewer accepted it while it was not", () => {
  const { covers } = DOUBTS[2];
  expect(accepting({ doubt: 'line-2', reason: 'r' })).toEqual({ acceptances: [], rejections: [] });
  expect(acceptanceOf(DOUBTS[2], [{ covers, by: 'reviewer' }])).toBeUndefined();
  expect(acceptanceOf(DOUBTS[2], [{ covers, by: 'maintainer' }])).toBeDefined();
});

test('a graver doubt takes the place of a lighter one, whose acceptance does not cover it', () => {
  const [lost, failing] = [covering('test', 'a'), covering('test', 'a', 'its failure')].map((covers) =>
    doubt('test', { covers }),
  );
  expect(numbered([{ doubts: [lost] }, { doubts: [failing] }], []).flatMap(({ doubts }) => doubts)).toEqual([
    { ...failing, id: 'test-1' },
  ]);
  expect(acceptanceOf(failing, [{ covers: lost.covers, by: 'reviewer' }])).toBeUndefined();
  expect(acceptanceOf(lost, [{ covers: failing.covers, by: 'reviewer' }])).toBeDefined();
});
