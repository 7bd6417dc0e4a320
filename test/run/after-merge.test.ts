import { expect, test } from 'vitest';
import { approve, fix, HALF } from '../support/calc.ts';
import { BREAKS_TRUNK, job, withDeployment } from '../support/ci.ts';

const RERUN = 'actions/re-run-workflow-failed-jobs';
const REVERTING = { config: { afterMerge: 'revert' } };
const mends = { implementer: [{ write: { 'DEPLOY.md': 'sound\n' } }], reviewer: [approve({ changesBehavior: false })] };
const treeOf = (world, commit) => world.upstream('rev-parse', `${commit}^{tree}`);
const commentsOn = ({ github }, number) => github.comments.flatMap(({ issue, body }) => (issue === number ? body : []));

test('a check that fails once on the base is run again, and the merge stands', async () => {
  const world = await withDeployment((poll, attempt) => (poll === 0 ? null : attempt === 1 ? 'failure' : 'success'));
  expect(await world.run(BREAKS_TRUNK)).toMatchObject({
    outcome: 'merged',
    note: expect.stringContaining('Its checks on trunk are green'),
  });
  expect(world.github.calls(RERUN)).toHaveLength(1);
  expect(world.github).toMatchObject({ pulls: [{ merged: true }], issues: [{ state: 'closed' }] });
});

test.each([
  ['afterMerge is off', { config: { afterMerge: 'off' } }],
  ['no workflow runs on the base', { files: { '.github/workflows/ci.yml': 'on: pull_request\n' } }],
])('nothing is watched where %s', async (_, options) => {
  const world = await withDeployment(undefined, options);
  const { outcome, state } = await world.run(BREAKS_TRUNK);
  expect(outcome).toBe('merged');
  expect(world.github.requests.filter(({ path }) => path.includes(`${state.mergeCommit}/check-runs`))).toEqual([]);
});

test('a check that never ends is named when the time is up', async () => {
  const world = await withDeployment(() => null, { config: { timeouts: { checks: '300ms' } } });
  expect(await world.run(BREAKS_TRUNK)).toMatchObject({
    outcome: 'merged',
    note: expect.stringMatching(/had not finished: ci \(in progress\)/),
  });
});

test('a check that was red before the merge is not held against it', async () => {
  const world = await withDeployment();
  const { checks } = world.github;
  const lint = { runs: [{ name: 'lint', conclusion: 'success' }] };
  world.github.checks = (commit, ...rest) => {
    const own = commit === world.base ? job('failure') : checks(commit, ...rest);
    return { ...own, runs: [...own.runs, ...lint.runs] };
  };
  expect((await world.run(BREAKS_TRUNK)).note).toContain('was not green before the merge either');
  expect(world.github.pulls).toHaveLength(1);
});

test('a base that stays red reopens the issue and gets a revert, which the mend withdraws', async () => {
  const world = await withDeployment();
  const { github } = world;
  expect(await world.run(BREAKS_TRUNK)).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringMatching(/turned the check ci red on trunk. It failed again[\s\S]*reverts it: .*pull\/23/),
  });
  expect(github.calls(RERUN)).toHaveLength(1);
  for (const number of [21, 22])
    expect(commentsOn(world, number)).toEqual([expect.stringContaining('deployment failed')]);
  expect(github).toMatchObject({ issues: [{ state: 'open' }], pulls: [{ merged: true }, { state: 'open' }] });
  expect(treeOf(world, github.pulls[1].branch)).toBe(treeOf(world, world.base));
  expect((await world.cli('status')).stdout).toContain('Broke the base');
  expect(world.rows().at(-1)).toMatchObject({ outcome: 'needs_human', commit: github.tip('trunk') });

  expect((await world.run(mends)).outcome).toBe('merged');
  expect(world.prompts('implementer')[1]).toMatch(/still on the base[\s\S]*deployment failed/);
  expect(github).toMatchObject({ issues: [{ state: 'closed' }], pulls: [{}, { state: 'closed', merged: false }, {}] });
});

test('afterMerge: revert takes it back with no agent, and the next run starts from the work and the failure', async () => {
  const world = await withDeployment(undefined, REVERTING);
  world.github.forbidden = [RERUN];
  expect((await world.run(BREAKS_TRUNK)).note).toMatch(
    /could not run it again.*write access to Actions[\s\S]*is reverted/,
  );
  expect(world.calls).toHaveLength(2);
  expect(treeOf(world, 'trunk')).toBe(treeOf(world, world.base));
  expect(world.upstream('branch', '--format=%(refname:short)')).toBe('trunk');
  expect((await world.cli('status')).stdout).toContain('Reverted');

  const idle = { ...mends, implementer: [{ say: 'Nothing to do.' }] };
  expect((await world.run(idle)).outcome).toBe('needs_human');
  expect(world.prompts('implementer')[1]).toMatch(/It was reverted[\s\S]*deployment failed/);
  expect(treeOf(world, 'trunk')).toBe(treeOf(world, world.base));

  expect((await world.run({ ...mends, reviewer: [approve()] })).outcome).toBe('merged');
  expect(world.upstream('show', 'trunk:calc.js')).toContain(HALF.trim());
});

test('a revert whose gates fail is left open', async () => {
  const world = await withDeployment((poll, attempt) => {
    if (poll === 0 && attempt === 1 && !world.github.git('show', 'trunk:test/later.test.js'))
      world.pushAsMaintainer('trunk', { 'test/later.test.js': fix().write['test/half.test.js'] });
    return 'failure';
  }, REVERTING);
  expect((await world.run(BREAKS_TRUNK)).note).toMatch(/reverts it, but has not merged.*test/);
  expect(world.github.pulls[1]).toMatchObject({ state: 'open', merged: false });
});

test('a run that is cut off after each step goes on to one revert', async () => {
  const world = await withDeployment(undefined, REVERTING);
  for (const type of ['merged', 'reran', 'watched', 'revert_saved', 'reverted']) {
    const cut = new AbortController();
    const onEvent = (event) => {
      if (event.type === type) cut.abort();
      if (event.type !== 'ended') cut.signal.throwIfAborted();
    };
    expect((await world.run(BREAKS_TRUNK, { signal: cut.signal, onEvent })).outcome, type).toBe('interrupted');
  }
  expect((await world.run(BREAKS_TRUNK)).note).toContain('The merge is reverted');
  expect(world.calls).toHaveLength(2);
  expect(world.github.calls(RERUN)).toHaveLength(1);
  expect(commentsOn(world, 21)).toHaveLength(1);
  expect(world.github.pulls).toMatchObject([{ merged: true }, { merged: true }]);
});
