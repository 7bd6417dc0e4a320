// A world whose metric is the number in cost.txt.
import { execa } from 'execa';
import { runCampaign } from '../../src/campaign/loop.ts';
import { layersOf } from '../../src/campaign/objective.ts';
import { openProject } from '../../src/config/project.ts';
import { createWorld } from '../support/world.ts';

export const FLAGS = { goal: 'Lower the cost.', name: 't', direction: 'lower', scope: ['cost.txt', 'lib'] };

/** A holdout whose metric is the number in lib/fit, and the flags that use it and hide it. */
export const SECRET = { 'secret/holdout.sh': 'cat lib/fit # PRIVATE', 'secret/answers': 'PRIVATE', 'lib/fit': '77700' };
export const HIDING = { holdout: 'bash secret/holdout.sh', hide: ['secret'] };

/** The name and content of every file in a checkout, and of every object that its git can read. */
export async function seenIn(dir) {
  const files = 'find . -name .git -prune -o -type f -print -exec cat {} +';
  return (await execa('sh', ['-ec', `${files}; git cat-file --batch-all-objects --batch`], { cwd: dir })).stdout;
}

/** An optimizer's step. */
export const set = (cost, files = {}, more = {}) => ({
  write: { 'cost.txt': `${cost}\n`, ...files },
  say: `Set the cost to ${cost}.\nMore words.`,
  ...more,
});

export async function createCampaign({ harness = 'cat cost.txt', files = {}, config = {}, ...more } = {}) {
  const world = await createWorld({
    files: { 'cost.txt': '100\n', 'score.sh': harness, ...files },
    config: { gates: { test: 'test ! -e lib/broken' }, ...config },
    ...more,
  });
  const resume = (steps, flags = {}, options = {}) =>
    runCampaign({
      project: openProject(world.root, world.env, layersOf(flags)),
      flags,
      signal: new AbortController().signal,
      ask: world.ask({ optimizer: steps }),
      ...options,
    });
  const table = () => world.rows('optimize-t/results.tsv');
  return Object.assign(world, {
    /** With no flags but these. */
    resume,
    optimize: (steps, flags = {}, options = {}) =>
      resume(steps, { ...FLAGS, iterations: steps.length, ...flags }, options),
    table,
    statuses: () => table().map((row) => row.status),
    branch: () => world.git('branch', '--list', '--format=%(refname:short)', 'autoresearch/t-*'),
  });
}
