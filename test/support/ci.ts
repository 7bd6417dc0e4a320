// Scripted GitHub Actions, for `github.checks`.
import { memoize, mergeWith } from 'es-toolkit';
import { approve, fix } from './calc.ts';
import { contains } from './fake-github/git.ts';
import { createWorld } from './world.ts';

export const WORKFLOW = { '.github/workflows/ci.yml': 'on: [push, pull_request]\n' };

/** One job, in the workflow of the same name. A null conclusion is still running. */
export function job(conclusion, { name = 'ci', suite = 1, event = 'push' } = {}) {
  const status = conclusion ? 'completed' : 'in_progress';
  return {
    runs: [{ name, conclusion, suite, log: conclusion === 'failure' ? 'Error: the deployment failed' : undefined }],
    workflows: [{ name, path: `.github/workflows/${name}.yml`, suite, event, status, conclusion }],
  };
}

export const together = (one, other) => mergeWith({ ...one }, other, (ours = [], theirs) => [...ours, ...theirs]);

/** Steps whose change passes on its branch, and fails on trunk. */
export const BREAKS_TRUNK = { implementer: [fix({ 'DEPLOY.md': 'broken\n' })], reviewer: [approve()] };

/** `whenBroken` gives the conclusion for a commit on trunk that has the file above. All others pass. */
export async function withDeployment(whenBroken = (_poll, _attempt) => 'failure', { config, ...options } = {}) {
  const timeouts = { settle: '0s', checks: '60s', ...config?.timeouts };
  const world = await createWorld({ github: {}, files: WORKFLOW, ...options, config: { ...config, timeouts } });
  const { github } = world;
  const hasFile = memoize((commit) => github.git('show', `${commit}:DEPLOY.md`) === 'broken');
  const isBroken = (commit) => hasFile(commit) && contains(github, 'trunk', commit);
  github.checks = (commit, poll, attempt) => job(isBroken(commit) ? whenBroken(poll, attempt) : 'success');
  return world;
}
