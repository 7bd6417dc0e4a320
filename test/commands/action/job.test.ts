import { generateKeyPairSync } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { approve, fix, fixNumber, object } from '../../support/calc.ts';
import { createWorld } from '../../support/world.ts';
import { job, label, review } from './runner.ts';

const BRANCH = 'autoresearch/issue-21';
const instant = { implementer: [fix()], reviewer: [approve()] };
const commentIn = ({ github }) => github.comments[0]?.body ?? '';
const untilComment = (world, pattern) => vi.waitFor(() => expect(commentIn(world)).toMatch(pattern), 60_000);

test('one comment follows the run, each round is pushed, and the job has outputs and a summary', async () => {
  const world = await createWorld({ github: { overHttp: true } });
  const { github } = world;
  const seen = {};
  const second = async () => {
    await untilComment(world, /waiting for claude[\s\S]*8\.95[\s\S]*a minor correctness problem/);
    Object.assign(seen, { labels: github.issues[0].labels, pushed: world.upstream('show', `${BRANCH}:calc.js`) });
    return fixNumber(2);
  };
  const steps = { implementer: [fixNumber(1), second], reviewer: [object(), approve()] };

  const { outputs, summary } = await job(world, label(world), steps);

  expect(seen).toEqual({ labels: ['autoresearch:running'], pushed: expect.stringContaining('attempt 1') });
  expect(outputs.split('\n')).toEqual([
    ...['issue=21', 'outcome=merged', 'rounds=2', 'score=10.0'],
    ...[`pull-request=${github.url}/acme/demo/pull/22`, `merge-commit=${github.tip('trunk')}`, ''],
  ]);
  expect(summary).toMatch(/Merged[\s\S]*8\.95[\s\S]*10\.0[\s\S]*acme\/demo\/actions\/runs\/77/);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining(summary) }]);
  expect(github.issues[0]).toMatchObject({ state: 'closed', labels: [] });
});

test("after a hand-off, a new machine goes on from the best round, its findings and a maintainer's review", async () => {
  const world = await createWorld({ github: {}, config: { maxRounds: 2 } });
  const { github } = world;
  const reviewer = [object('minor', 'correctness', 'of the best round'), object('major', 'tests', 'of a worse round')];
  await job(world, label(world), { implementer: [fixNumber(1), fixNumber(2)], reviewer });
  expect(github.issues[0].labels).toEqual(['autoresearch:needs-human']);
  github.pulls[0].threads.push({
    file: 'calc.js',
    line: 2,
    comments: [{ author: 'maintainer', body: 'Name it well.' }],
  });
  world.pushAsMaintainer('trunk', { 'NEWS.md': 'The base has moved on.\n' });

  // A job that gets nowhere must not wipe what the last one left.
  await job(world, label(world), instant, { env: { AUTORESEARCH_GATES_TEST: 'exit 1' } });
  expect(commentIn(world)).toContain('The project fails before any change');
  const finish = { implementer: [{ write: { 'README.md': '# calc, with half\n' } }], reviewer: [approve()] };
  expect((await job(world, label(world), finish)).outcome).toBe('merged');

  const prompt = world.prompts('implementer').at(-1);
  expect(prompt).toMatch(/Name it well[\s\S]*of the best round/);
  expect(prompt).not.toContain('of a worse round');
  expect(world.upstream('show', 'trunk:calc.js')).toContain('attempt 1');
  expect(github).toMatchObject({
    pulls: [{ merged: true }],
    comments: [{ issue: 21 }, { issue: 22 }],
    issues: [{ labels: [] }],
  });
});

test("a request for changes gets a round, and on later machines none; commits bear the token's identity, or git's", async () => {
  const world = await createWorld({ github: {} });
  const play = (n, event, env) =>
    job(
      world,
      event,
      { implementer: [fixNumber(n)], reviewer: [approve()] },
      { env: { INPUT_MERGE: 'false', ...env } },
    );
  const authors = () => world.upstream('log', '-1', '--format=%ae %ce', BRANCH);
  expect((await play(1, label(world))).outcome).toBe('pr_open');
  expect(authors()).toMatch(/^(\d+\+\S+@users\.noreply\.\S+) \1$/);
  const own = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'user.email', GIT_CONFIG_VALUE_0: 'bot@example.com' };
  await play(2, review(world, 'CHANGES_REQUESTED', 'Tidy.'), own);
  expect(authors()).toBe('bot@example.com bot@example.com');
  expect((await play(3, label(world))).outcome).toBe('pr_open');
  expect((await play(4, review(world, 'APPROVED'))).said).toContain('The merge is left to a person');
  expect(world.prompts('implementer').map((prompt) => prompt.includes('Tidy.'))).toEqual([false, true]);
});

test('a cancelled job still has its closing words', async () => {
  const world = await createWorld({ github: {} });
  const cancel = new AbortController();
  const cancelling = () => {
    cancel.abort();
    throw cancel.signal.reason;
  };
  const steps = { implementer: [fix(), cancelling], reviewer: [object()] };
  expect((await job(world, label(world), steps, cancel)).outcome).toBe('interrupted');
  expect(commentIn(world)).toMatch(/was cancelled[\s\S]*add the label[\s\S]*a minor correctness problem/);
  expect(world.github.issues[0].labels).toEqual(['autoresearch:needs-human']);
});

test('comments and labels that cannot be written cost only warnings', async () => {
  const world = await createWorld({ github: { forbidden: ['issues/create-comment', 'issues/add-labels'] } });
  const { outcome, said } = await job(world, label(world), instant);
  expect(outcome).toBe('merged');
  expect(said).toMatch(/Could not change the labels[\s\S]*Could not update the comment/);
  expect(world.github.issues[0].labels).toEqual([]);
});

test('a label that is added during the run is left for the next job', async () => {
  const world = await createWorld({ github: {} });
  await job(world, label(world), { implementer: [() => label(world) && { say: 'NEEDS-HUMAN: which half?' }] });
  expect(world.github.issues[0].labels).toEqual(['autoresearch', 'autoresearch:needs-human']);
});

test('with the default token, the comment says why the merge waits', async () => {
  const world = await createWorld({ github: { checks: () => ({ held: ['CI'] }) } });
  world.github.tokens.ghs_of_the_workflow = 'github-actions[bot]';
  const env = { GITHUB_TOKEN: 'ghs_of_the_workflow', USES_DEFAULT_TOKEN: 'true' };
  const { outcome } = await job(world, label(world), instant, { env });
  expect(outcome).toBe('needs_human');
  expect(commentIn(world)).toMatch(
    /workflows are held[\s\S]*again for each new commit[\s\S]*app-private-key[\s\S]*Merge it yourself/,
  );
});

test("an App's token that expires during the run is replaced", async () => {
  const pem = (type) => ({ type, format: 'pem' });
  const encodings = { publicKeyEncoding: pem('spki'), privateKeyEncoding: pem('pkcs8') };
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048, ...encodings });
  const world = await createWorld({ github: { overHttp: true, app: { id: 5, slug: 'merger', publicKey } } });
  const expire = () => Object.assign(world.github, { tokens: {} }) && approve();
  const env = { GITHUB_APP_ID: '5', GITHUB_APP_PRIVATE_KEY: privateKey };
  world.github.app.tokenSeconds = 300;
  expect((await job(world, label(world), { ...instant, reviewer: [expire] }, { env })).outcome).toBe('merged');
  expect(world.github.comments).toMatchObject([{ author: 'merger[bot]', body: expect.stringContaining('Merged') }]);
});
