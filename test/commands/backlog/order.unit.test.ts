import fc from 'fast-check';
import { expect, test } from 'vitest';
import { orderBacklog } from '../../../src/commands/backlog/order.ts';
import { fold } from '../../../src/run/fold.ts';
import { FILING, hostedSplits, PLANNED } from '../../../src/run/issue/parts.ts';
import { prerequisitesOf } from '../../../src/run/issue/prerequisites.ts';
import { issueDigestOf } from '../../../src/run/issue/question.ts';

/** Issues are numbered from 1. Number 90 is closed, and 91 is an open pull request. */
function plan(issues, { pulls = [], label = undefined, runs = {} } = {}) {
  const defaults = (id) => ({ id, title: 'A task', body: '', labels: [], url: `https://example.com/a/b/issues/${id}` });
  const all = issues.map((issue, index) => ({ ...defaults(String(index + 1)), comments: [], ...issue }));
  const source = {
    kind: 'github',
    fileOf: () => undefined,
    issues: all,
    unwatched: [],
    linksOf: async () => ({ blockers: [], subIssues: [] }),
    splits: hostedSplits(all),
    issue: async (id) => all[id - 1],
    pulls: pulls.map((pull) => ({ number: 50, branch: 'theirs', title: '', body: '', ...pull })),
    stateOf: async (id) => ({ 90: 'closed', 91: 'open' })[id],
    runOf: (id) => ({ ...fold([]), ...runs[id] }),
  };
  return orderBacklog(source, label);
}
const ids = (list) => list.map(({ id }) => Number(id));
const labelled = (...labels) => ({ labels });
const after = (id, more) => ({ body: `Depends on #${id}`, ...more });

test('orders by priority, then bugs, then age', async () => {
  const { order } = await plan([
    labelled('priority: low', 'bug'),
    { createdAt: '2024-05-01' },
    { createdAt: '2024-01-01', labels: ['high hopes', 'debug', 'priority: constructor'] },
    labelled('kind/bug'),
    labelled('Priority/Medium'),
    labelled('high priority'),
    labelled('P1', 'bug'),
    labelled('P3', 'priority: critical'),
  ]);
  expect(ids(order)).toEqual([8, 7, 6, 5, 4, 3, 2, 1]);
});

test('skips by label, as a draft and once dismissed, but not after an earlier merge', async () => {
  const labels = ['wontfix', "Status: Won't fix", 'duplicate', 'Blocked', 'draft', 'autoresearch:needs-human'];
  const runs = { 2: { ending: { outcome: 'merged' } }, 3: { ending: { outcome: 'dismissed', note: 'Closed.' } } };
  const issues = [labelled('unblocked'), { title: 'Drafting tools' }, {}, { title: '[WIP] Later' }];
  const { order, skipped } = await plan([...issues, ...labels.map((name) => labelled(name))], { runs });
  expect(ids(order)).toEqual([1, 2]);
  expect(ids(skipped)).toEqual([3, 4, 5, 6, 7, 8, 9, 10]);
});

test('skips an issue until its question is answered, by a comment or an edit', async () => {
  const question = { issueDigest: issueDigestOf({ title: 'A task', body: '', comments: [] }) };
  const comments = [{ id: 'note-1', body: 'Go with 1.', isMaintainer: true }];
  const runs = { 1: { question }, 2: { question }, 3: { question } };
  const { order, skipped } = await plan([{}, { comments }, { body: 'Now with the answer.' }], { runs });
  expect(ids(order)).toEqual([2, 3]);
  expect(skipped).toMatchObject([{ id: '1', reason: expect.stringMatching(/Comment.*edit.*autoresearch 1 --say/) }]);
});

test('runs the parts in place of their parent, also for whatever depends on the parent', async () => {
  const partOf = (id, more) => ({ body: `<!-- a marker -->\nPart of #${id}\n\nText.`, ...more });
  const planned = labelled(PLANNED);
  const { order, skipped } = await plan([
    after(2),
    planned,
    partOf(2),
    partOf(2, planned),
    partOf(4),
    partOf(2, planned),
  ]);
  expect(order.map(({ id, dependsOn }) => [id, ...dependsOn])).toEqual([['3'], ['5'], ['1', '3', '5']]);
  expect(skipped.map(({ id, reason }) => [id, reason])).toEqual([
    ['2', 'It is split into parts. Still open: #3, #4.'],
    ['4', 'It is split into parts. Still open: #5.'],
    ['6', 'All of its parts are done.'],
  ]);
});

test('leaves alone an issue that people split by hand, and waits for parts that are not filed yet', async () => {
  const { order, skipped, stuck } = await plan([{}, { body: 'Part of #1' }, labelled(FILING), after(3)]);
  expect([ids(order), ids(stuck)]).toEqual([[1, 2], [4]]);
  expect(skipped).toMatchObject([{ id: '3', reason: expect.stringContaining('plan 3 --create') }]);
});

test("skips an issue that somebody else's pull request closes", async () => {
  const pulls = [
    { body: 'Fixes #1' },
    { title: 'Resolves: https://example.com/a/b/issues/2' },
    { body: 'Closes #3', branch: 'autoresearch/issue-3' },
    { body: 'See #4. Closes #44. Fixes other/place#4. <!-- Write "Fixes #4" here -->' },
  ];
  expect(ids((await plan([{}, {}, {}, {}], { pulls })).order)).toEqual([3, 4]);
});

test.each([
  ['Depends on #3', ['3']],
  ['**depends on:** #3, #04 and #5. See #6.', ['3', '4', '5']],
  ['Depends on:\r\n- #3\r\n- #4\r\n\r\nDepends on #3', ['3', '4']],
  ['Depends on:\n- [ ] #3 the parser\n- [x] #4\n\n- #5', ['3', '4']],
  ['<!-- Depends on #3 --> It depends on the weather, see #4.', []],
])('reads the dependencies of %j', (body, expected) => {
  expect(prerequisitesOf({ body })).toEqual(expected);
});

test('a dependency moves up with the issue that needs it, and a closed one is no obstacle', async () => {
  const { order } = await plan([{}, after(90, labelled('P3')), after(2, labelled('P0'))]);
  expect(order.map(({ id, dependsOn }) => [id, ...dependsOn])).toEqual([['2'], ['3', '2'], ['1']]);
});

test('says why an issue is stuck', async () => {
  const issues = [after(2), after(1), after(3), after(91), after(99), after(7), labelled('blocked'), after(9)];
  const ready = issues.map((issue) => ({ ...issue, labels: [...(issue.labels ?? []), 'Ready'] }));
  const { order, stuck } = await plan([...ready, {}], { label: 'ready' });
  expect(order).toEqual([]);
  expect(Object.fromEntries(stuck.map(({ id, reason }) => [id, reason]))).toEqual({
    1: 'It depends on #2, which is stuck.',
    2: 'It depends on #1, in a circle: #1 → #2 → #1.',
    3: 'It depends on #3, in a circle: #3 → #3.',
    4: 'It depends on #91, which is still open.',
    5: 'It depends on #99, which does not exist.',
    6: 'It depends on #7, which is skipped.',
    8: 'It depends on #9, which is not labelled ready.',
  });
});

test('in any graph, an issue is run exactly when all that it depends on is run before it', async () => {
  const graphs = fc.array(fc.array(fc.integer({ min: 1, max: 8 }), { maxLength: 2 }), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(graphs, async (graph) => {
    const { order, stuck } = await plan(graph.map((own) => ({ body: own.map((id) => after(id).body).join('\n') })));
    const run = ids(order);
    expect([...run, ...ids(stuck)].sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    for (const [index, id] of run.entries()) expect(run.slice(0, index)).toEqual(expect.arrayContaining(graph[id - 1]));
    for (const id of ids(stuck)) expect(graph[id - 1].some((other) => !run.includes(other))).toBe(true);
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});
