import { describe, expect } from 'vitest';
import { Refusal } from '../../src/support/errors.ts';
import { sharedGitea } from '../support/gitea.ts';
import { png } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { forgeContract } from './contract.ts';
import { connect, materialsOf, onGitea, propose } from './fixtures.ts';
import { hostedContract } from './hosted-contract.ts';

const test = testWith('gitea');
const setUp = async (context, options) => onGitea(context, await sharedGitea(), options);

describe.concurrent('Gitea', () => {
  forgeContract(test, setUp);
  hostedContract(test, setUp);

  test('is recognised from origin alone, refuses a token that only reads, leaves patterns of checks to the server, and reads more statuses than fit on a page', async (context) => {
    const { cloneUrl, env, protect, work, setStatus } = await setUp(context);
    const forge = await connect(cloneUrl, { GITEA_TOKEN: env.GITEA_TOKEN });
    expect(forge.kind).toBe('gitea');
    expect(await forge.remote()).toEqual({ url: cloneUrl, token: env.GITEA_TOKEN });
    await expect(connect(cloneUrl, { GITHUB_TOKEN: 'meant-for-another-server' })).rejects.toThrow('no token');
    const reader = await connect(cloneUrl, { GITEA_TOKEN: (await sharedGitea()).tokens.outsider });
    await expect(reader.inspect()).rejects.toThrow(Refusal);
    await protect({ checks: ['ci/*', 'test'] });
    expect((await forge.inspect()).requiredChecks).toEqual(['test']);

    const commit = await work.git('rev-parse', 'HEAD');
    for (let index = 0; index < 52; index++) await setStatus(commit, `job ${index}`, 'success');
    expect(await forge.checks(commit)).toHaveLength(52);
  });

  test("gives a private repository's attachments, whether or not a text links to them", async (context) => {
    const { forge, api, addIssue, addComment, attach } = await setUp(context);
    const id = await addIssue({ author: 'outsider' });
    const shots = [png(), png(), png()];
    const linked = await attach(id, 'linked.png', shots[0], 'outsider');
    await api('PATCH', `/issues/${id}`, { body: `![alt](attachments/${linked.uuid})` });
    await attach(id, 'unlinked.png', shots[1], 'outsider');
    await attach(id, 'run.log', 'It failed here.', 'outsider');
    await attach(`comments/${(await addComment(id, 'maintainer', 'Like so.')).id}`, 'wanted.png', shots[2]);
    expect((await fetch(linked.browser_download_url)).ok).toBe(false);

    const { images, text, caveats } = await materialsOf(context, forge, id)([linked.browser_download_url]);
    expect(caveats).toEqual([]);
    expect(images.map(({ data }) => data)).toEqual(shots);
    expect(text).toMatch(/^Attached file run.log .*\s+It failed here\.$/);
    expect((await forge.issue(id, new Date(Date.now() - 600_000))).attachments).toBe('');
  });

  test("never takes a reader in an organization's team for a writer, and hears a request for changes to a draft", async (context) => {
    const { api, createOrganization } = await sharedGitea();
    const organization = await createOrganization();
    const units_map = { 'repo.code': 'read', 'repo.pulls': 'read' };
    const team = await api('maintainer', 'POST', `/orgs/${organization}/teams`, {
      name: 'readers',
      permission: 'read',
      units_map,
      includes_all_repositories: true,
    });
    await api('maintainer', 'PUT', `/teams/${team.id}/members/outsider`);
    const fixture = await setUp(context, { organization });
    const { forge, asAdmin } = fixture;
    expect(await forge.canWrite('outsider')).toBe(false);
    expect(await Promise.all(['bot', 'outsider'].map((await asAdmin()).canWrite))).toEqual([true, false]);

    const { pull } = await propose(fixture, { draft: true });
    expect((await fixture.api('GET', `/pulls/${pull.number}`)).title).toBe('WIP: Greet');
    await fixture.review(pull, 'outsider', 'request', 'Add my link.');
    await fixture.review(pull, 'maintainer', 'request', 'Not yet.');
    await fixture.review(pull, 'maintainer', 'comment', 'Nor now.');
    expect(await forge.hearPull(pull.number)).toMatchObject({
      changesRequestedBy: ['maintainer'],
      remarks: [{ body: 'Not yet.' }, { body: 'Nor now.' }],
    });

    await api('operator', 'POST', `/orgs/${organization}/labels`, { name: 'part', color: '#ededed' });
    expect((await forge.createIssue({ key: 'one', title: 'A part', body: '', labels: ['part'] })).labels).toEqual([
      'part',
    ]);
  });
});
