import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Fault, Refusal } from '../../src/support/errors.ts';
import { mask } from '../../src/support/mask.ts';
import { failures, once } from '../support/fake-github.ts';
import { BRANCH, CONTENT, connect, onGitHub, propose } from './fixtures.ts';

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

describe.concurrent('inspecting a repository', () => {
  test.for([
    [{ permissions: { bot: 'triage' } }, 'may not push'],
    [{ archived: true }, 'archived'],
    [{ tokens: {} }, 'rejected the token from GITHUB_TOKEN'],
    [{ unavailable: ['repos/get'] }, 'no repository acme/demo'],
    [{ forbidden: ['checks/list-for-ref'] }, 'may not read checks'],
    [{ forbidden: ['repos/get-combined-status-for-ref'] }, 'may not read checks'],
    [{ forbidden: ['actions/list-workflow-runs-for-repo'] }, 'may not read checks'],
  ])('refuses with %j', async ([options, cause], context) => {
    const error = await failureOf((await onGitHub(context, options)).forge.inspect());
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toContain(cause);
  });

  test('reads classic protection, of which only an admin sees the reviews', async (context) => {
    const { forge, asAdmin } = await onGitHub(context, {
      protection: 'classic',
      requiredChecks: ['test'],
      requiredReviews: 1,
    });
    expect(await forge.inspect()).toMatchObject({ requiredChecks: ['test'], reviewRequired: false });
    expect(await (await asAdmin()).inspect()).toMatchObject({ requiredChecks: ['test'], reviewRequired: true });
  });

  test('does without rules on the free plan', async (context) => {
    const { forge } = await onGitHub(context, { before: once('repos/get-branch-rules', failures.freePlan) });
    expect((await forge.inspect()).requiredChecks).toEqual([]);
  });
});

describe.concurrent('tokens', () => {
  const pem = { type: 'pkcs1', format: 'pem' };
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: pem,
    privateKeyEncoding: pem,
  });
  const app = { id: 42, slug: 'merger', publicKey };
  const asApp = (github, key = privateKey) =>
    connect(github.cloneUrl, { ...github.env, GITHUB_APP_ID: '42', GITHUB_APP_PRIVATE_KEY: key });

  test('one that expires mid-run is a fault that keeps the work', async (context) => {
    const { forge, github } = await onGitHub(context);
    await forge.inspect();
    github.tokens = {};
    const error = await failureOf(forge.openIssues());
    expect([error.constructor, error.remedy]).toEqual([Fault, expect.stringMatching(/is kept.*new token/)]);
  });

  test("an App's is masked, reused, and replaced when it is rejected", async (context) => {
    const { github, addIssue } = await onGitHub(context, { app });
    const forge = await asApp(github, privateKey.replaceAll('\n', '\\n'));
    await forge.inspect();
    const { token } = await forge.remote();
    expect(github.calls('apps/create-installation-access-token')).toHaveLength(1);
    expect(mask(token)).toBe('***');
    delete github.tokens[token];
    const id = await addIssue();
    for (const status of ['Round 1', 'Round 2']) await forge.saveStatusComment(id, status);
    expect(github.comments).toMatchObject([{ author: 'merger[bot]', body: expect.stringContaining('Round 2') }]);
  });

  test("an App's is replaced before it expires", async (context) => {
    const forge = await asApp((await onGitHub(context, { app: { ...app, tokenSeconds: 120 } })).github);
    expect((await forge.remote()).token).not.toBe((await forge.remote()).token);
  });

  test('an App needs its key and an installation', async (context) => {
    const { github } = await onGitHub(context, { app, unavailable: ['apps/get-repo-installation'] });
    await expect(asApp(github)).rejects.toThrow('not installed on acme/demo');
    for (const key of ['', 'not a key'])
      await expect(asApp(github, key)).rejects.toThrow('Cannot sign in as a GitHub App');
  });

  test.for([
    ['github-actions[bot]', ['graphql']],
    ['merger[bot]', []],
  ])("%s knows its status comment from another App's", async ([login, unavailable], context) => {
    const { github, forge, addIssue, addComment } = await onGitHub(context, { unavailable });
    github.tokens[github.env.GITHUB_TOKEN] = login;
    const id = await addIssue();
    await forge.saveStatusComment(id, 'Round 1');
    await addComment(id, 'other[bot]', github.comments[0].body.replace('1', '9'));
    expect(await forge.statusComment(id)).toBe('Round 1');
  });

  test('a workflow that may not open pull requests is told which setting to change', async (context) => {
    const fixture = await onGitHub(context, { before: once('pulls/create', failures.actionsMayNotOpenPulls) });
    expect((await failureOf(propose(fixture))).remedy).toContain('Settings > Actions > General');
  });

  test('git needs one that may write, and workflows need more', async (context) => {
    const { github, work, forge } = await onGitHub(context, { workflowPushes: false });
    await expect(work.git('ls-remote', github.cloneUrl)).rejects.toThrow('Username');
    await expect(work.push('ci', '.github/workflows/ci.yml')).rejects.toThrow('without `workflows` permission');
    const head = await work.push(BRANCH);
    expect(await forge.savePull(CONTENT)).toMatchObject({ head });
    github.permissions.bot = 'read';
    await expect(work.push('other')).rejects.toThrow('403');
  });
});
