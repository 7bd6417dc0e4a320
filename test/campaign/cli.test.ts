import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { approve, object } from '../support/calc.ts';
import { createCampaign, set } from './campaign.ts';

const FLAGS = ['optimize', 'Lower the cost', '--name', 't', '--direction', 'lower', '--scope', 'cost.txt', 'lib'];
const until = (condition) => vi.waitUntil(condition, { timeout: 120_000 });

test('after kill -9 in a turn and again in the harness, a start with no flags repeats one turn and no row', async () => {
  const world = await createCampaign();
  const marker = `${world.scratch}/measuring`;
  world.commit({ 'score.sh': `cat cost.txt; if grep -q 80 cost.txt && mkdir ${marker}; then sleep 600; fi` });
  world.script({ optimizer: [set(90), set(1, {}, { hang: true }), set(80)] });

  const first = world.start(...FLAGS, '--iterations', '2');
  await until(() => world.scriptedCalls('optimizer').length === 2);
  expect(await world.cli('optimize')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('already running'),
  });
  first.kill('SIGKILL');
  await first;
  const second = world.start('optimize');
  await until(() => fs.existsSync(marker));
  second.kill('SIGKILL');
  await second;

  const { exitCode, stdout } = await world.cli('optimize', '--json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, { outcome: 'finished', baseline: 100, best: 80, kept: 2 }]);
  expect(world.statuses()).toEqual(['baseline', 'keep', 'keep']);
  expect(world.scriptedCalls('optimizer').map(({ round }) => round)).toEqual([1, 2, 2]);
});

test('Ctrl-C exits 130', async () => {
  const world = await createCampaign();
  const run = world.script({ optimizer: [{ hang: true }] }).start(...FLAGS);
  await until(() => world.scriptedCalls('optimizer').length === 1);
  run.kill('SIGINT');
  expect(await run).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('Interrupted') });
});

test('--submit takes the result through review to a pull request that holds the measurements', async () => {
  const world = await createCampaign({ github: {} });
  const steps = { optimizer: [set(80)], reviewer: [approve({ changesBehavior: false })] };
  const { exitCode, all } = await world.cliWith(steps, ...FLAGS, '--iterations', '1', '--submit');
  expect(exitCode, all).toBe(0);
  expect(world.upstream('show', 'trunk:cost.txt')).toBe('80');
  expect(world.prompts('reviewer')[0]).toContain('100 → 80');
  expect(world.github.pulls[0].body).toContain('score 100 → 80 (-20.0%), exact');
  expect(world.github.pulls[0].body).not.toContain('Closes');
});

test('agents that change nothing stop a campaign, and --submit then merges it locally with no more experiments', async () => {
  const world = await createCampaign({ config: { optimize: { maxIdle: 2 } } });
  expect((await world.optimize([set(80), {}], { iterations: 9 })).outcome).toBe('needs_human');
  expect(world.statuses()).toEqual(['baseline', 'keep', 'no_change', 'no_change']);
  const steps = { reviewer: [approve({ changesBehavior: false })] };
  const { stdout } = await world.cliWith(steps, 'optimize', '--submit', '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    best: 80,
    kinds: [{ name: 'algorithm', tried: 1, kept: 1 }, { kept: 0 }, { kept: 0 }],
    submitted: {
      outcome: 'merged',
      measured: [expect.stringContaining('100 → 80'), 'Experiment 1: Set the cost to 80.'],
    },
  });
  expect(world.read('cost.txt')).toBe('80\n');
  expect(world.git('log', '-1', '--format=%b')).toContain('100 → 80');
});

test('a fix round after --submit first looks for the agent that is to review it', async () => {
  const world = await createCampaign();
  await world.optimize([set(80)]);
  world.configure({ agents: { ...world.config.agents, codex: { command: 'no-such-agent' } } });
  const { all } = await world.cliWith({ reviewer: [object('major')] }, 'optimize', '--submit');
  expect(all).toContain('no-such-agent is not installed');
  expect(world.prompts('implementer')).toEqual([]);
});

test.each([
  [['optimize', '--direction', 'down'], /--direction.*"down"/],
  [['optimize', '--time', '8'], /--time.*with a unit/],
  [['optimize', '-j', '0'], /--jobs.*1 or more/],
  [['demo', 'optimise'], /no demo named "optimise"/],
])('%j is a usage error', async (args, message) => {
  const world = await createCampaign();
  expect(await world.cli(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test('the demo speeds up a slow function, measured for real', async () => {
  const world = await createCampaign();
  const { exitCode, stdout, stderr } = await world.cli('demo', 'optimize', '--json');
  const { baseline, best } = JSON.parse(stdout);
  expect(exitCode, stderr).toBe(0);
  expect(best).toBeLessThan(baseline / 5);
  expect(stderr).toMatch(/scripted[\s\S]*checks_failed[\s\S]*keep[\s\S]*out_of_scope/);
});
