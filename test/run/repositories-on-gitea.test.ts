// Another base, a fork and workflows, on a real Gitea. The agents are scripted.
import { describe, expect } from 'vitest';
import { approve, fix, ISSUE } from '../support/calc.ts';
import { sharedGitea } from '../support/gitea.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';

describe('on Gitea', () => {
  const test = testWith('gitea');

  async function onGitea(options) {
    const world = await createWorld(options);
    const gitea = await sharedGitea();
    const repository = await gitea.createRepository({ from: world.root });
    await repository.addIssue(ISSUE);
    world.git('remote', 'add', 'origin', repository.cloneUrl);
    Object.assign(world.env, repository.env);
    const run = (more) => world.run({ implementer: [fix()], reviewer: [approve()] }, { issue: '1', ...more });
    return { ...repository, gitea, world, run };
  }

  test('a change goes from a fork into another base upstream, and the issue is closed', async () => {
    const { api, gitea, world, run } = await onGitea({ config: { base: 'release/1.x' } });
    const fork = await api('POST', '/forks', {}, 'bot');
    await api('POST', '/branches', { new_branch_name: 'release/1.x' });
    world.git('remote', 'set-url', 'origin', fork.clone_url);
    world.env.GITHUB_REPOSITORY = undefined;
    expect((await run({ merge: false })).outcome).toBe('pr_open');
    await api('PATCH', '/pulls/2', { state: 'closed' });
    world.configure({ base: undefined });
    expect((await run()).outcome).toBe('dismissed');
    await api('PATCH', '/pulls/2', { state: 'open' });

    const { outcome, note } = await run();
    expect(outcome, note).toBe('merged');
    expect(await api('GET', '/pulls?state=all')).toMatchObject([
      { merged: true, base: { ref: 'release/1.x' }, head: { repo: { full_name: fork.full_name } } },
    ]);
    expect((await api('GET', '/issues/1')).state).toBe('closed');
    expect(await gitea.api('bot', 'GET', `/repos/${fork.full_name}/branches`)).toMatchObject([{ name: 'trunk' }]);
  });

  test('a workflow that cannot come is named at once, and one with no runner is waited for', async () => {
    const workflow = 'name: CI\non: pull_request\njobs:\n  test:\n    runs-on: linux\n    steps: [{ run: "true" }]\n';
    const { api, world, run, setStatus } = await onGitea({
      files: { '.gitea/workflows/ci.yml': workflow },
      config: { rotation: ['codex'], timeouts: { settle: '0s', checks: '2s' } },
    });
    await api('PATCH', '', { has_actions: false });
    const { checks } = JSON.parse((await world.cli('doctor', '--json')).stdout);
    expect(checks).toContainEqual(
      expect.objectContaining({
        name: 'checks',
        status: 'warning',
        fix: expect.stringContaining('Actions is turned off'),
      }),
    );
    expect(await run()).toMatchObject({
      outcome: 'needs_human',
      note: expect.stringContaining('Actions is turned off'),
    });

    await api('PATCH', '', { has_actions: true });
    await setStatus((await api('GET', '/pulls/2')).head.sha, 'license-bot', 'success');
    expect((await run()).note).toContain('.gitea/workflows/ci.yml (it should run');
    await api('PATCH', '/pulls/2', { state: 'closed' });
    await api('PATCH', '/pulls/2', { state: 'open' });
    world.configure({ timeouts: { settle: '0s', checks: '4s' } });
    expect((await run()).note).toContain('CI / test (pull_request) (Waiting to run)');
  });
});
