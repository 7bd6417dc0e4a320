import { expect, test } from 'vitest';
import { resultSchema } from '../../src/judge/result.ts';
import { summarize, summaryAsMarkdown, summaryAsText } from '../../src/judge/summary.ts';

const result = (verifier, fields) => resultSchema.parse({ verifier, seconds: 0, ...fields });
const doubt = { kind: 'line', text: 'No test notices half.', detail: '-n / 2\n+n * 2', covers: 'half.' };
const RESULTS = [
  result('Guards', { lines: [{ file: 'calc.js', state: 'not_run', from: 4, to: 5 }] }),
  result('Gates', { summary: 'test passed', gaps: ['Fails on the base too: "net".'] }),
  result('Mutants', { summary: '1 of 2', details: ['Caught by @everyone'], doubts: [doubt] }),
  result('Proof', { summary: 'not needed', basis: 'reviewer' }),
];
const verdict = { requirements: [{ text: 'half', met: true }], findings: [] };
const accepted = { covers: 'half.', by: 'reviewer', name: 'claude', reason: 'needs a server' };
const summaryWith = (...acceptances) => summarize({ screening: RESULTS, verdicts: [verdict], acceptances });

test("what was run is kept apart from the reviewer's word, and from what nobody checked", () => {
  expect(summaryAsText(summaryWith(accepted))).toBe(`What behaves differently
  Unknown: nothing was compared with the old code.

Rests on the reviewer's word
  Proof: not needed.
  Review: 1 of 1 requirement met, 0 findings.
  No test notices half.
    Accepted by the reviewer, claude: needs a server
    -n / 2
    +n * 2

Not checked
  No test runs 2 changed lines: calc.js:4-5.
  Fails on the base too: "net".

Checked by running it
  Gates: test passed.
  Mutants: 1 of 2.
    Caught by @everyone
`);
});

test('a doubt that nobody accepted comes first, and borrowed text notifies nobody', () => {
  expect(summaryAsMarkdown(summaryWith())).toMatch(
    /^\*\*Found against it\*\*\n\n- Mutants: 1 of 2\.\n {2}- Caught by `@everyone`\n- No test notices half\.\n\n {2}```diff/,
  );
});

test('on a forge, what was run is folded, and a list that is cut says so', () => {
  const gaps = Array.from({ length: 500 }, (_, index) => `The test number ${index} fails on the base too.`);
  const groups = summarize({
    screening: [...RESULTS, result('More', { gaps })],
    verdicts: [verdict],
    acceptances: [accepted],
  });
  const [open, ...folds] = summaryAsMarkdown(groups, 1000).split('<details>');
  expect(open).toMatch(/^\*\*What behaves differently[\s\S]*reviewer's word[\s\S]*needs a server/);
  expect(folds).toEqual([
    expect.stringMatching(/^<summary>Not checked \(502\)[\s\S]*too\.\n- And 4\d\d more/),
    expect.stringMatching(/^<summary>Checked by running it[\s\S]*Gates/),
  ]);
});
