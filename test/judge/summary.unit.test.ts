import { expect, test } from 'vitest';
import { resultSchema } from '../../src/judge/result.ts';
import { summarize, summaryAsMarkdown, summaryAsText } from '../../src/judge/summary.ts';

const result = (verifier, fields) => resultSchema.parse({ verifier, seconds: 0, ...fields });
const doubt = { kind: 'line', text: 'No test notices half.', detail: '-n / 2\n+n * 2', covers: 'half.' };
const RESULTS = [
  result('Guards'),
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

Checked by running it
  Gates: test passed.
  Mutants: 1 of 2.
    Caught by @everyone

Rests on the reviewer's word
  Proof: not needed.
  Review: 1 of 1 requirement met, 0 findings.
  No test notices half.
    Accepted by the reviewer, claude: needs a server
    -n / 2
    +n * 2

Not checked
  Fails on the base too: "net".
`);
});

test('a doubt that nobody accepted comes first, and borrowed text notifies nobody', () => {
  expect(summaryAsMarkdown(summaryWith())).toMatch(
    /^\*\*Found against it\*\*\n\n- Mutants: 1 of 2\.\n {2}- No test notices half\.\n {2}- Caught by `@everyone`/,
  );
});
