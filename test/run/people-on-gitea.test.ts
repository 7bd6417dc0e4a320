// A maintainer's word on a real Gitea. The agents are scripted.
import { describe, expect } from 'vitest';
import { approve, fixNumber, ISSUE } from '../support/calc.ts';
import { sharedGitea } from '../support/gitea.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';

const steady = { implementer: [({ round }) => fixNumber(round, { say: `Reply ${round}.` })], reviewer: [approve()] };

describe('on Gitea', () => {
  const test = testWith('gitea');

  /** Issue 1 has passed its review, and is open as pull request 2. */
  async function withOpenPull({ inOrganization = false } = {}) {
    const world = await createWorld();
    const gitea = await sharedGitea();
    const organization = inOrganization ? await gitea.createOrganization() : undefined;
    const repository = await gitea.createRepository({ from: world.root, organization });
    await repository.addIssue(ISSUE);
    world.git('remote', 'add', 'origin', repository.cloneUrl);
    Object.assign(world.env, repository.env);
    const run = (steps = steady, options = {}) => world.run(steps, { issue: '1', ...options });
    expect(await run(steady, { merge: false })).toMatchObject({ outcome: 'pr_open' });
    const pulls = () => repository.api('GET', '/pulls?state=all');
    return { ...repository, world, run, pulls };
  }

  test('remarks reach both agents and are answered, and a request for changes holds until its author approves', async () => {
    const { api, addComment, run, pulls, world } = await withOpenPull();
    const comments = [{ path: 'calc.js', new_position: 2, body: 'Name it halve.' }];
    await api('POST', '/pulls/2/reviews', { event: 'COMMENT', body: 'Also the README.', comments });
    await addComment(2, 'maintainer', 'Test zero.');
    await api('POST', '/pulls/2/reviews', { event: 'REQUEST_CHANGES', body: 'do NOT merge this' });
    expect(await run()).toMatchObject({ outcome: 'needs_human', note: expect.stringMatching(/requested changes/) });
    for (const role of ['implementer', 'reviewer'])
      for (const words of ['Name it halve.', 'Also the README.', 'Test zero.', 'do NOT merge this'])
        expect(world.prompts(role)[1]).toContain(words);
    expect((await run()).outcome).toBe('needs_human');
    expect(await pulls()).toMatchObject([{ merged: false }]);

    await api('POST', '/pulls/2/reviews', { event: 'APPROVED' });
    expect((await run()).outcome).toBe('merged');
    expect(world.calls).toHaveLength(4);
    const answers = (await api('GET', '/issues/2/comments')).filter(({ user }) => user.login === 'bot');
    expect(answers).toMatchObject([{ body: expect.stringMatching(/4 remarks by maintainer[\s\S]*Reply 2\./) }]);
  });

  test('a closed pull request is not replaced, and an issue that is closed during a round gets nothing more pushed', async () => {
    const { api, addComment, run, pulls } = await withOpenPull();
    const [{ head }] = await pulls();
    await api('PATCH', '/pulls/2', { state: 'closed' });
    expect((await run()).outcome).toBe('dismissed');
    expect(await pulls()).toMatchObject([{ state: 'closed', merged: false }]);
    await api('PATCH', '/pulls/2', { state: 'open' });

    const closing = async () => {
      await addComment(1, 'maintainer', 'stop, I do not want this');
      await api('PATCH', '/issues/1', { state: 'closed' });
      return approve();
    };
    expect((await run({ ...steady, reviewer: [closing] }, { say: 'Once more.' })).outcome).toBe('dismissed');
    expect(await pulls()).toMatchObject([{ merged: false, head: { sha: head.sha } }]);
  });

  test("in an organization, a comment that may be a maintainer's holds the merge until an approval", async () => {
    const { api, addComment, run } = await withOpenPull({ inOrganization: true });
    await addComment(2, 'maintainer', 'Wait.');
    expect((await run()).note).toMatch(/whether maintainer is a maintainer/);
    await api('POST', '/pulls/2/reviews', { event: 'APPROVED' });
    expect((await run()).outcome).toBe('merged');
  });
});
