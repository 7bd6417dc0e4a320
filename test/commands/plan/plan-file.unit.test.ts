import { expect, test } from 'vitest';
import { readAnswer } from '../../../src/commands/plan/answer.ts';
import { parsePlan, renderPlan } from '../../../src/commands/plan/plan-file.ts';
import { TOKEN_SHAPED } from '../../support/calc.ts';

const parse = (text) => parsePlan(text, 'plan.md');
const answer = (...issues) => readAnswer(`Here it is.\n\`\`\`json\n${JSON.stringify({ issues })}\n\`\`\``);
const issue = (title, more) => ({ title, body: 'Text.', ...more });

test('a plan reads back as it was written', () => {
  const parts = [
    { number: 1, title: 'fix(@acme/math): mend #3', body: 'After: 2\n\n```sh\n# a comment\n```', after: [] },
    { number: 2, title: 'Second', body: '    indented\n\n## Done when\n\nIt works.', after: [1] },
  ];
  expect(parse(renderPlan('21', parts))).toEqual(parts);
});

test('parts may be moved, deleted and typed loosely, and come out behind those that they wait for', () => {
  const text = '## part 7 - Last\n**After:** parts 4 and 1.\n\nC\n#Part 4. Middle\n\nafter: 1\nB\n# Part 1: First\nA\n';
  expect(parse(text)).toEqual([
    { number: 1, title: 'First', body: 'A', after: [] },
    { number: 4, title: 'Middle', body: 'B', after: [1] },
    { number: 7, title: 'Last', body: 'C', after: [4, 1] },
  ]);
});

test.each([
  ['', 'plan.md holds no part'],
  ['<!-- fine -->\nA note\n# Part 1: A', 'plan.md:2: this text belongs to no part'],
  ['# Part 1: A\n# One more', 'plan.md:2: this heading starts no part'],
  ['# Part 1: A\n```\n# Part 2: B', 'plan.md:3: this part is inside a code block'],
  ['# Part 1: A\n# Part 1: B', 'plan.md:2: an earlier part has the same number'],
  ['# Part 1: A\n# Part 2: a', 'plan.md:2: an earlier part has the same title'],
  ['# Part 1:', 'plan.md:1: part 1 has no title'],
  [`# Part 1: ${'x'.repeat(201)}`, 'plan.md:1: the title is too long'],
  ['# Part 1: A\nAfter: 2', 'plan.md:2: there is no part 2'],
  ['# Part 1: A\n# Part 2: B\nAfter: #1', 'plan.md:3: "#1" is not a list of parts'],
  ['# Part 1: A\n# Part 2: B\nText.\nAfter: 1', 'plan.md:4: "After:" counts only right below the heading'],
  ['# Part 1: A\nAfter: 2\n# Part 2: B\nAfter: 1', 'in a circle: 1 → 2 → 1'],
])('refuses %j', (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test("the planner's text loses what is hidden or secret, and its headings start no part", () => {
  const { value } = answer(issue('One\n\u200Bline', { body: `<!-- hidden -->\n# Goal\n${TOKEN_SHAPED}`, after: null }));
  expect(parse(renderPlan('21', value))).toEqual([{ number: 1, title: 'One line', body: '## Goal\n***', after: [] }]);
});

test.each([
  [[], 'issues'],
  [[issue(' ')], 'title'],
  [[issue('A', { after: [0] })], 'count from 1 to 1'],
  [[issue('A'), issue('B', { after: [3] })], 'count from 1 to 2'],
  [[issue('A', { after: [1] })], 'circle'],
  [[issue('A'), issue('A')], 'same title'],
  [[issue('A'), issue('B', { body: 'Depends on #1' })], 'only in "after"'],
  [[issue('A', { body: '## Part 2: more' })], 'a heading'],
])('the planner is told what is wrong with %j', (issues, complaint) => {
  expect(answer(...issues)).toEqual({ complaint: expect.stringContaining(complaint) });
});
