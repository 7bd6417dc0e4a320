import { describe, expect, test } from 'vitest';
import { Fault } from '../../src/support/errors.ts';
import { failures, once } from '../support/fake-github.ts';
import { BRANCH, CONTENT, connect, onGitHub, propose } from './fixtures.ts';

describe.concurrent('requests', () => {
  test('pin the API version, and repeat a read by its ETag', async (context) => {
    const { forge, github, addIssue } = await onGitHub(context);
    await addIssue();
    expect(await forge.openIssues()).toEqual(await forge.openIssues());
    await addIssue();
    expect(await forge.openIssues()).toHaveLength(2);
    expect(github.requests.map((request) => request.status)).toEqual([200, 304, 200]);
    expect(github.requests[0].headers['x-github-api-version']).toBe('2022-11-28');
  });

  test('read every page, also one that appears behind an unchanged one', async (context) => {
    const { forge, github, addIssue } = await onGitHub(context);
    const id = await addIssue();
    for (let index = 0; index < 200; index++) github.addComment(1, 'bot', `Comment ${index}`);
    expect((await forge.issue(id)).comments).toHaveLength(200);
    github.addComment(1, 'bot', 'One more');
    expect((await forge.issue(id)).comments).toHaveLength(201);
    expect(github.calls('repos/get-collaborator-permission-level')).toHaveLength(1);
  });

  test.for([
    ['a link to another host', (other) => ({ link: `<${other.env.GITHUB_API_URL}/issues?page=2>; rel="next"` })],
    ['a count and no link', () => ({ 'x-total-count': '3' })],
  ])('read further pages from the same server, given %s', async ([, headers], context) => {
    const { github: other } = await onGitHub(context);
    const after = (_request, reply) => ({ ...reply, headers: headers(other) });
    const { forge, addIssue } = await onGitHub(context, { pageSize: 2, after });
    for (let index = 0; index < 3; index++) await addIssue();
    expect(await forge.openIssues()).toHaveLength(3);
    expect(other.requests).toEqual([]);
  });

  test.for([
    ['a conflict', { status: 409, body: { message: 'Git Repository is empty.' } }],
    ['a web page', { status: 200, headers: { 'content-type': 'text/html' }, body: Buffer.from('<html>') }],
    ['a count alone', { status: 200, body: { total_count: 1 } }],
  ])('never take %s for an empty list', async ([, reply], context) => {
    const { forge } = await onGitHub(context, { before: once('checks/list-for-ref', reply) });
    await expect(forge.checks('a'.repeat(40))).rejects.toThrow(Fault);
  });

  test.for([
    ['a server error', failures.serverError],
    ['a dropped connection', 'drop'],
    ['half an answer', { status: 200, body: Buffer.from('[{"num') }],
  ])('read again after %s', async ([, reply], context) => {
    const { forge, addIssue } = await onGitHub(context, { before: once('issues/list-for-repo', reply, 2) });
    await addIssue();
    expect(await forge.openIssues()).toHaveLength(1);
  });

  test('give up on a server that stays down, without multiplying retries', async (context) => {
    const { forge, github } = await onGitHub(context, { before: () => failures.serverError });
    await expect(forge.setState('1', 'closed')).rejects.toMatchObject({ remedy: expect.stringContaining('is kept') });
    expect(github.requests).toHaveLength(4);
  });

  test.for([
    ['retry-after on a 403', failures.rateLimit()],
    ['retry-after on a 429', failures.rateLimit(0, 429)],
    ['the reset time', failures.spentAllowance()],
  ])('wait for %s, and say so', async ([, reply], context) => {
    const { forge, github, waits, addIssue } = await onGitHub(context, {
      before: once('issues/create-comment', reply),
    });
    await forge.saveStatusComment(await addIssue(), 'Round 1');
    expect(waits).toEqual([expect.stringContaining('rate limit')]);
    expect(github.comments).toHaveLength(1);
  });

  test.for([0, 7200])('do not wait without end for a limit of %i seconds', async (seconds, context) => {
    const { forge } = await onGitHub(context, { before: () => failures.rateLimit(seconds) });
    await expect(forge.openIssues()).rejects.toThrow('is spent');
  });

  test.for([
    ['an answer', (interrupt) => new Promise(interrupt)],
    ['a rate limit', () => failures.rateLimit(600)],
  ])('stop waiting for %s when the run is interrupted', async ([, reply], context) => {
    const { github, forge: otherRun } = await onGitHub(context);
    const run = new AbortController();
    const interrupt = () => run.abort(new Error('Interrupted'));
    const forge = await connect(github.cloneUrl, github.env, { signal: run.signal, onWait: interrupt });
    github.before = once('issues/list-for-repo', () => reply(interrupt));
    await expect(forge.openIssues()).rejects.toThrow('Interrupted');
    expect(await otherRun.openIssues()).toEqual([]);
  });

  test('take a sparse answer, and explain a senseless one', async (context) => {
    const { forge, github } = await onGitHub(context);
    github.before = () => ({ status: 200, body: [{ number: 1, title: 'Bare', state: 'open' }] });
    expect(await forge.openIssues()).toMatchObject([{ id: '1', body: '', labels: [] }]);
    github.before = () => ({ status: 200, body: { welcome: true } });
    await expect(forge.openIssues()).rejects.toThrow(Fault);
  });
});

describe.concurrent('a write whose answer is lost', () => {
  test.for(['pulls/create', 'issues/create-comment', 'issues/update', 'pulls/merge-async', 'pulls/merge'])(
    'is looked up and not sent again: %s',
    async (operation, context) => {
      const unavailable = operation === 'pulls/merge' ? ['pulls/merge-async'] : [];
      const fixture = await onGitHub(context, { after: once(operation, 'drop'), unavailable });
      const id = await fixture.addIssue();
      await fixture.forge.saveStatusComment(id, 'Round 1');
      expect((await (await propose(fixture)).merge()).state).toBe('merged');
      await fixture.forge.setState(id, 'closed');
      expect(fixture.github.calls(operation)).toHaveLength(1);
    },
  );

  test('is sent again if it never arrived', async (context) => {
    const fixture = await onGitHub(context, { before: once('pulls/create', 'drop') });
    await propose(fixture);
    expect(fixture.github.pulls).toHaveLength(1);
  });
});

describe.concurrent('pull requests', () => {
  test('are cut to fit, as is the status comment', async (context) => {
    const fixture = await onGitHub(context);
    const { pull } = await propose(fixture, { title: 'x'.repeat(300), body: `${'x'.repeat(70_000)} Closes #1` });
    expect(pull.body).toMatch(/characters cut.*Closes #1$/s);
    await fixture.forge.saveStatusComment(await fixture.addIssue(), 'x'.repeat(70_000));
    expect(fixture.github.comments[0].body).toContain('characters cut');
  });

  test('are ordinary ones where there are no drafts', async (context) => {
    const fixture = await onGitHub(context, { drafts: false });
    expect((await propose(fixture, { draft: true })).pull.draft).toBe(false);
    expect((await fixture.forge.savePull({ ...CONTENT, draft: true })).draft).toBe(false);
  });

  test('stay drafts, and say so, without GraphQL', async (context) => {
    const fixture = await onGitHub(context, { unavailable: ['graphql'] });
    await propose(fixture, { draft: true });
    expect((await fixture.forge.savePull(CONTENT)).draft).toBe(true);
  });

  test("from a fork's branch of the same name are not ours", async (context) => {
    const { forge, github } = await onGitHub(context);
    github.addPull({ branch: BRANCH, fork: 'acme/fork' });
    expect(await forge.findPull(BRANCH)).toBeUndefined();
    expect(await forge.openPulls()).toMatchObject([{ branch: `acme/fork:${BRANCH}` }]);
  });

  test('have their resolved threads left out, where GraphQL can tell', async (context) => {
    const fixture = await onGitHub(context, { pageSize: 1 });
    const { pull } = await propose(fixture);
    const thread = (resolved, ...bodies) => ({
      resolved,
      comments: bodies.map((body) => ({ author: 'maintainer', body })),
    });
    fixture.github.pulls[0].threads.push(thread(false, 'Open', 'Reply'), thread(true, 'Done', 'Thanks'));
    const bodies = async () => (await fixture.forge.hearPull(pull.number)).remarks.map((comment) => comment.body);
    expect(await bodies()).toEqual(['Open', 'Reply']);
    fixture.github.unavailable = ['graphql'];
    expect(await bodies()).toEqual(['Open', 'Reply', 'Done', 'Thanks']);
  });
});

test('the fake refuses misspelt fields, wrong values and long bodies', async (context) => {
  const { github, addIssue } = await onGitHub(context);
  const url = `${github.env.GITHUB_API_URL}/repos/acme/demo/issues/${await addIssue()}`;
  const headers = { authorization: `token ${github.env.GITHUB_TOKEN}` };
  for (const body of [{ titel: 'x' }, { state: 'shut' }, { body: 'x'.repeat(65_537) }]) {
    expect((await fetch(url, { method: 'PATCH', headers, body: JSON.stringify(body) })).status).toBe(422);
  }
  github.issues[0].state = 7;
  await fetch(url, { headers });
  expect(github.violations.splice(0)).toHaveLength(4);
});
