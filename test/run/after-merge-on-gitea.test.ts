// A red base, seen through to its revert on a real Gitea. The agents and the CI service are scripted.
import { expect } from 'vitest';
import { ISSUE } from '../support/calc.ts';
import { BREAKS_TRUNK } from '../support/ci.ts';
import { sharedGitea } from '../support/gitea.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';

testWith('gitea')('a merge that turns the base red is reverted, and its issue is open again', async () => {
  const world = await createWorld({ config: { afterMerge: 'revert' } });
  const { api, addIssue, setStatus, cloneUrl, env } = await (await sharedGitea()).createRepository({
    from: world.root,
  });
  await addIssue(ISSUE);
  world.git('remote', 'add', 'origin', cloneUrl);
  Object.assign(world.env, env);
  await setStatus(world.base, 'deploy', 'success');
  const reports = [];
  const onEvent = ({ type, commit }) => {
    if (type === 'pushed' || type === 'revert_saved') reports.push(setStatus(commit, 'deploy', 'success'));
    if (type === 'merged') reports.push(setStatus(commit, 'deploy', 'failure', 'The deployment failed'));
  };
  const { outcome, note } = await world.run(BREAKS_TRUNK, { issue: '1', onEvent });
  await Promise.all(reports);

  expect([outcome, note]).toEqual(['needs_human', expect.stringMatching(/deploy red[\s\S]*The merge is reverted/)]);
  expect(await api('GET', '/pulls?state=all')).toMatchObject([{ merged: true }, { merged: true }]);
  expect(await api('GET', '/issues/1')).toMatchObject({ state: 'open' });
  expect((await api('GET', '/issues/1/comments')).at(-1).body).toContain('The deployment failed');
  expect(atob((await api('GET', '/contents/calc.js')).content)).not.toContain('half');
});
