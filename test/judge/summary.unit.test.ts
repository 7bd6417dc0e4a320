import { expect, test } from 'vitest';
import { resultSchema } from '../../src/judge/result.ts';
import { summarize, summaryAsMarkdown, summaryAsText } from '../../src/judge/summary.ts';

const result = (verifier, fields) => resultSchema.parse({ verifier, seconds: 0, ...fields });
const doubt = { text: 'No test notices half.\nmore', key: 'acceptedUntested', names: ['calc.js'] };
const RESULTS = [
  result('Guards'),
  result('Gates', { summary: 'test passed', gaps: ['Fails on the base too: "net".'] }),
  result('Mutants', { summary: '1 of 2', details: ['Caught by @everyone'], doubts: [doubt] }),
  result('Proof', { summary: 'not needed', basis: 'reviewer' }),
];
const verdict = { requirements: [{ text: 'half', met: true }], findings: [] };
const accepting = { ...verdict, acceptedUntested: [{ file: '*.js', reason: 'needs a server' }] };

test("what was run is kept apart from the reviewer's word, and from what nobody checked", () => {
  expect(summaryAsText(summarize(RESULTS, accepting))).toBe(`Checked by running it
  Gates: test passed.
  Mutants: 1 of 2.
    Caught by @everyone

Rests on the reviewer's word
  Proof: not needed.
  Review: 1 of 1 requirement met, 0 findings.
  No test notices half. Accepted by the reviewer: needs a server

Not checked
  Fails on the base too: "net".
`);
});

test('a doubt that nobody accepted comes first, and borrowed text notifies nobody', () => {
  expect(summaryAsMarkdown(summarize(RESULTS, verdict))).toMatch(
    /^\*\*Found against it\*\*\n\n- Mutants: 1 of 2\.\n {2}- No test notices half\.\n {2}- Caught by `@everyone`/,
  );
});
