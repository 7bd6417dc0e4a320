import { afterAll, describe, expect } from 'vitest';
import { Refusal } from '../../src/support/errors.ts';
import { startGitea } from '../support/gitea.ts';
import { testWith } from '../support/needs.ts';
import { forgeContract } from './contract.ts';
import { BRANCH, connect, onGitea, propose } from './fixtures.ts';
import { hostedContract } from './hosted-contract.ts';

const test = testWith('gitea');
let started = null;
const server = () => {
  started ??= startGitea();
  return started;
};
const setUp = async (context, options) => onGitea(context, await server(), options);
afterAll(async () => (await started)?.close());

describe.concurrent('Gitea', () => {
  forgeContract(test, setUp);
  hostedContract(test, setUp);

  test('is recognised from origin alone, and refuses a token that only reads', async (context) => {
    const { cloneUrl, env } = await setUp(context);
    const forge = await connect(cloneUrl, { GITEA_TOKEN: env.GITEA_TOKEN });
    expect(forge.kind).toBe('gitea');
    expect(await forge.remote()).toEqual({ url: cloneUrl, token: env.GITEA_TOKEN });
    await expect(connect(cloneUrl, { GITHUB_TOKEN: 'meant-for-another-server' })).rejects.toThrow('no token');
    const reader = await connect(cloneUrl, { GITEA_TOKEN: (await server()).tokens.outsider });
    await expect(reader.inspect()).rejects.toThrow(Refusal);
  });

  test('marks a draft in its title, and leaves patterns of checks to the server', async (context) => {
    const fixture = await setUp(context);
    const { pull } = await propose(fixture, { draft: true });
    expect((await fixture.api('GET', `/pulls/${pull.number}`)).title).toBe('WIP: Greet');
    await fixture.protect({ checks: ['ci/*', 'test'] });
    expect((await fixture.forge.inspect()).requiredChecks).toEqual(['test']);
  });

  test('reads more statuses than fit on a page', async (context) => {
    const { forge, work, setStatus } = await setUp(context);
    const commit = await work.push(BRANCH);
    for (let index = 0; index < 52; index++) await setStatus(commit, `job ${index}`, 'success');
    expect(await forge.checks(commit)).toHaveLength(52);
  });

  test("never takes a reader in an organization's team for a writer, and still hears a request for changes", async (context) => {
    const { api } = await server();
    await api('operator', 'POST', '/admin/users/maintainer/orgs', { username: 'acme' });
    const units_map = { 'repo.code': 'read', 'repo.pulls': 'read' };
    const team = await api('maintainer', 'POST', '/orgs/acme/teams', {
      name: 'readers',
      permission: 'read',
      units_map,
      includes_all_repositories: true,
    });
    await api('maintainer', 'PUT', `/teams/${team.id}/members/outsider`);
    const fixture = await setUp(context, { organization: 'acme' });
    const { forge, asAdmin } = fixture;
    expect(await forge.canWrite('outsider')).toBe(false);
    expect(await Promise.all(['bot', 'outsider'].map((await asAdmin()).canWrite))).toEqual([true, false]);

    const { pull } = await propose(fixture);
    await fixture.review(pull, 'outsider', 'request', 'Add my link.');
    await fixture.review(pull, 'maintainer', 'request', 'Not yet.');
    expect(await forge.hearPull(pull.number)).toMatchObject({
      changesRequestedBy: ['maintainer'],
      remarks: [{ body: 'Not yet.' }],
    });

    await api('operator', 'POST', '/orgs/acme/labels', { name: 'part', color: '#ededed' });
    expect((await forge.createIssue({ key: 'one', title: 'A part', body: '', labels: ['part'] })).labels).toEqual([
      'part',
    ]);
  });
});
