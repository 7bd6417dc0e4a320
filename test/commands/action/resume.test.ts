// A maintainer's comment or review resumes a run that waits for them.

import { expect, test } from 'vitest';
import { workflowText } from '../../../src/commands/action/workflow.ts';
import { approve, fix, fixNumber, object } from '../../support/calc.ts';
import { BREAKS_TRUNK, withDeployment } from '../../support/ci.ts';
import { createWorld } from '../../support/world.ts';
import { comment, job, label, review } from './runner.ts';

const BRANCH = 'autoresearch/issue-21';
const instant = { implementer: [fix({}, { say: 'TITLE: feat: half\n\nHalves.' })], reviewer: [approve()] };
const asks = { implementer: [{ say: 'NEEDS-HUMAN: which half?\n1. The upper.\n2. The lower.' }] };
const statusIn = ({ github }) => github.comments.find(({ body }) => body.startsWith('<!-- autoresearch:status'));

test('an approval merges the commit that was approved, with no turn of an implementer', async () => {
  const files = { '.github/workflows/any-name.yml': workflowText(undefined) };
  const world = await createWorld({ github: { requiredReviews: 1 }, files });
  expect((await job(world, label(world), instant)).outcome).toBe('needs_human');
  expect(statusIn(world).body).toContain('approve the pull request');
  const approved = world.github.tip(BRANCH);

  expect((await job(world, review(world, 'APPROVED'), instant)).outcome).toBe('merged');
  expect(world.prompts('implementer')).toHaveLength(1);
  expect(world.github.pulls).toMatchObject([{ merged: true, head: approved }]);
  expect(world.upstream('log', '-1', '--format=%B', 'trunk').trim()).toBe('feat: half (#22)\n\nHalves.\n\nCloses #21');
  expect(world.github.issues[0].labels).toEqual([]);
});

test('an approval accepts the doubts that a job on another machine handed off, and no agent is paid', async () => {
  const world = await createWorld({ github: {}, config: { maxRounds: 1 } });
  const untested = { implementer: [fix({ 'test/half.test.js': null })], reviewer: [approve()] };
  expect((await job(world, label(world), untested)).outcome).toBe('needs_human');
  expect(statusIn(world).body).toMatch(/No test fails without[\s\S]*with these doubts, approve the pull request/);

  expect((await job(world, review(world, 'APPROVED', 'False alarm, merge it.'))).outcome).toBe('merged');
  expect(world.calls).toHaveLength(2);
  expect(world.github.pulls[0].body).toContain('Accepted by maintainer: False alarm, merge it.');
});

test("an answer resumes a stranger's issue, as it was when it was labelled", async () => {
  const world = await createWorld({ github: {} });
  const [issue] = world.github.issues;
  issue.author = 'outsider';
  await job(world, label(world), asks);
  world.github.addComment(21, 'outsider', 'Added later.').updatedAt = new Date(Date.now() + 5).toISOString();

  const { body } = issue;
  issue.body += ' Rewritten later.';
  // The second try shows that a refusal records no approval.
  for (const words of ['Go with 1.', 'Go on.']) {
    expect((await job(world, comment(world, words), instant)).said).toContain('edited after it was labelled');
  }
  expect(world.calls).toHaveLength(1);

  issue.body = body;
  expect((await job(world, comment(world, 'Now.'), instant)).outcome).toBe('merged');
  for (const { prompt } of world.calls.slice(1)) {
    expect(prompt).toMatch(/1\. The upper\.[\s\S]*Go with 1\./);
    expect(prompt).not.toContain('later.');
  }
  expect(world.calls).toHaveLength(3);
});

test('remarks that resume nothing start no agent and leave no trace', async () => {
  const world = await createWorld({ github: {} });
  const { github } = world;
  const isIgnored = async (event, reason) => {
    const before = github.requests.length;
    expect(await job(world, event)).toMatchObject({ outcome: 'ignored', said: expect.stringContaining(reason) });
    expect(github.requests.slice(before).filter(({ method }) => method !== 'GET')).toEqual([]);
  };
  github.issues[0].labels = ['autoresearch:needs-human'];
  const early = comment(world, 'Before any run.');
  await isIgnored(early, 'No job has run this issue yet');
  await job(world, label(world), asks);

  await isIgnored(early, 'dealt with this already');
  for (const { body } of github.comments.slice(1))
    await isIgnored({ ...early, comment: { id: 9, body } }, 'wrote this itself');
  await isIgnored(comment(world, 'Go on.', { login: 'outsider' }), 'no write access');
  await isIgnored(comment(world, 'Go on.', { login: 'helper[bot]' }), 'A bot');
  await isIgnored({ ...comment(world, 'Go on.'), action: 'edited' }, 'The event is not');
  for (const fields of [{ fork: 'outsider/demo' }, { branch: 'mine/issue-21' }, { state: 'closed' }]) {
    github.addPull({ branch: BRANCH, ...fields });
    await isIgnored(review(world, 'APPROVED'), 'no open pull request of autoresearch');
  }
  github.issues[0].labels = [];
  await isIgnored(comment(world, 'Go on.'), 'No run waits');
  github.issues[0].state = 'closed';
  await isIgnored(comment(world, 'Go on.'), 'closed');
  expect(world.calls).toHaveLength(1);
});

test("a stranger's issue that an earlier version ran needs the label again", async () => {
  const world = await createWorld({ github: {} });
  Object.assign(world.github.issues[0], { author: 'outsider', labels: ['autoresearch:needs-human'] });
  world.github.addComment(21, 'bot', '<!-- autoresearch:status -->\n### autoresearch');
  const event = comment(world, 'Go on.');
  label(world);
  expect((await job(world, event)).outcome).toBe('refused');
  expect(world.github.issues[0].labels).toContain('autoresearch');
  expect(statusIn(world).body).toMatch(/no record[\s\S]*add the label/);
});

test('a run that a person dismissed asks for nobody', async () => {
  const world = await createWorld({ github: {} });
  const closing = () => Object.assign(world.github.issues[0], { state: 'closed' }) && approve();
  const { outcome, outputs } = await job(world, label(world), { ...instant, reviewer: [closing] });
  expect([outcome, world.github.issues[0].labels]).toEqual(['dismissed', []]);
  expect(outputs).toContain('outcome=dismissed');
  expect(statusIn(world).body).toContain('Nothing is left to do');
});

test.each([
  ['rounds', { maxRounds: 1 }, /1 round did not get/],
  ['spending', { budget: { usd: 1 } }, /budget of \$1.00 is spent/],
])(
  'a comment goes on within the %s that earlier jobs left, and only the label grants more',
  async (_, config, reason) => {
    const world = await createWorld({ github: {}, config });
    const steps = { implementer: [fixNumber(1, { usd: 0.5 })], reviewer: [{ ...object(), usd: 0.5 }] };
    await job(world, label(world), steps);
    const mends = { implementer: [fixNumber(2)], reviewer: [approve()] };
    for (const words of ['That was expensive.', 'Really.'])
      expect((await job(world, comment(world, words), mends)).outcome).toBe('needs_human');
    expect(world.calls).toHaveLength(2);
    expect(statusIn(world).body.replaceAll('\\', '')).toMatch(reason);
    expect(statusIn(world).body).toMatch(/Used so far: 1 round, .{0,2}1.00.*Only adding the label/);
    expect((await job(world, label(world), mends)).outcome).toBe('merged');
  },
);

test('the comment tells of a base that turned red, and the next job on a new machine starts from the failure', async () => {
  const world = await withDeployment(undefined, { config: { afterMerge: 'revert' } });
  expect((await job(world, label(world), BREAKS_TRUNK)).outcome).toBe('needs_human');
  expect(statusIn(world).body).toMatch(/turned the check ci red[\s\S]*is reverted[\s\S]*To have the failure mended/);
  const mends = { implementer: [{ write: { 'DEPLOY.md': 'sound\n' } }], reviewer: [approve()] };
  expect((await job(world, label(world), mends)).outcome).toBe('merged');
  expect(world.prompts('implementer')[1]).toContain('deployment failed');
  expect(world.upstream('show', 'trunk:calc.js')).toContain('half');
});
