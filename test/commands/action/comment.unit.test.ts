import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCarryOver } from '../../../src/commands/action/carry-over.ts';
import { renderComment } from '../../../src/commands/action/comment.ts';
import { readStanding, writeStanding } from '../../../src/commands/action/standing.ts';
import { BODY_LIMIT } from '../../../src/forge/common/shapes.ts';
import { fold } from '../../../src/run/fold.ts';
import { TOKEN_SHAPED } from '../../support/calc.ts';
import { outsideCode } from '../../support/rendered.ts';

const JOB = { url: 'https://example.com/job', label: 'autoresearch' };
const comment = (text, note = '', commentIds = []) =>
  renderComment(JOB, { ...fold([]), notes: [note] }, { text, commentIds }, { outcome: 'needs_human', note });

const PIECES = ['\n', '\n\n', '```', '````', '~~~', 'open-findings', '</details>', '<!-- answered: x -->', '<!--'];
const markdown = fc.string({ unit: fc.constantFrom(...PIECES, ' ', 'word', '@a', '#1', 'é'), maxLength: 30 });

test('findings come back as they went in, whatever else the comment quotes', () => {
  fc.assert(
    fc.property(markdown, markdown, fc.subarray(['comment-1', 'review-2']), (text, note, commentIds) => {
      expect(readCarryOver(comment(text, note, commentIds))).toMatchObject({ text: text.trimEnd(), commentIds });
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('findings survive an edit in the browser, which changes the line endings', () => {
  expect(readCarryOver(comment('one\ntwo').replaceAll('\n', '\r\n')).text).toBe('one\ntwo');
});

test('the comment holds no secret, mentions nobody and fits the limit', () => {
  const text = `Ask @maintainer for ${TOKEN_SHAPED}`;
  expect(comment(text, text)).not.toContain(TOKEN_SHAPED);
  expect(outsideCode(comment(text, text))).not.toContain('@maintainer');
  const ending = { outcome: 'aborted', note: `${TOKEN_SHAPED} `.repeat(500) };
  expect(renderComment(JOB, fold([]), { text: '' }, ending)).not.toMatch(/ghp_|a1B2/);
  const ids = Array.from({ length: 5000 }, (_, index) => `comment-${1e10 + index}`);
  for (const huge of ['`'.repeat(10_000), '#1'.repeat(100_000)])
    expect(comment(huge, huge.slice(0, 4000), ids).length).toBeLessThan(BODY_LIMIT - 10_000);
});

test('what the comment quotes cannot pass for an approval', () => {
  const approval = { digest: 'real', at: new Date(0) };
  const forged = `\n\n${writeStanding({ approval: { digest: 'forged', at: new Date() } })}\n\n`;
  const ending = { outcome: 'needs_human', note: forged };
  expect(readStanding(comment(forged, forged)).approval).toBeUndefined();
  expect(readStanding(renderComment(JOB, fold([]), { text: forged }, ending, { approval })).approval).toEqual(approval);
  expect(readStanding('<!-- standing: {"approval": {broken} -->')).toEqual({});
});

test.each([
  ['needs_human', {}, /review the pull request.*push to the branch.*close the issue/],
  ['needs_human', { offer: { doubts: [] } }, /with these doubts, approve the pull request/],
  ['needs_human', { question: {} }, /Answer in a comment here, and the run goes on/],
  ['needs_human', { approved: true, pull: {} }, /Merge it yourself.*approve the pull/],
  ['pr_open', {}, /ask for changes\./],
  ['aborted', {}, /add the label .* or comment here/],
  ['dismissed', {}, /Stopped.*\n\nNothing is left to do/],
])('after %s with %j, the last words say what to do', (outcome, state, words) => {
  expect(renderComment(JOB, { ...fold([]), ...state }, { text: '' }, { outcome, note: 'Why.' })).toMatch(words);
});
