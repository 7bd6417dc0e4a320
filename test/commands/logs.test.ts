import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { copyArchive, GIVES_UP, ONE_ROUND, runUntilReview, THREE_ROUNDS, writeCampaign } from '../report/archives.ts';
import { createWorld } from '../support/world.ts';

/** Starts `logs 21 --follow`, and resolves once it has printed `text`. */
async function following(world, text, ...flags) {
  const follower = world.start('logs', '21', '--follow', ...flags);
  let printed = '';
  follower.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await vi.waitFor(() => expect(printed).toContain(text), { timeout: 60_000 });
  return { follower };
}

test('it tells the run in order, and one round in full', async () => {
  const world = await createWorld();
  await world.run(THREE_ROUNDS);
  const { stdout } = await world.cli('logs', '21');
  expect(stdout).toMatch(/Issue 21: Add half.*1: gate_failed.*2: vetoed, score 7\.9.*3: passed, score 9\.8.*Merged\n/s);

  expect((await world.cli('logs', '21', '--round', '1')).stdout).toMatch(/The test command failed.*AssertionError/s);
  const second = (await world.cli('logs', '21', '--round', '2')).stdout;
  expect(second).toContain('Findings\n  major (correctness) at calc.js:2: a major correctness problem');
  expect(second).toContain('Score 7.9\n  correctness 4.0, tests 10.0');

  const story = JSON.parse((await world.cli('logs', '21', '--json')).stdout);
  expect(story.rounds.map(({ decision }) => decision.outcome)).toEqual(['gate_failed', 'vetoed', 'passed']);
  expect(story.events.at(-1)).toMatchObject({ type: 'ended', outcome: 'merged' });
  const third = JSON.parse((await world.cli('logs', '21', '--round', '3', '--json')).stdout);
  expect(third).toMatchObject({
    number: 3,
    results: expect.arrayContaining([expect.objectContaining({ facts: { proof: 'held' } })]),
  });
  expect(
    fs.readFileSync(
      third.files.find((file) => file.endsWith('change.diff')),
      'utf8',
    ),
  ).toContain('+// attempt 3');
});

test('it tells a campaign too', async () => {
  const world = await createWorld();
  writeCampaign(world, [
    ['discard', 104],
    ['keep', 80],
  ]);
  const { stdout } = await world.cli('logs', 'optimize-start');
  expect(stdout).toMatch(/Baseline.*Experiment 1 by codex.*discard.*Experiment 2.*keep.*ms 100 → 80.*Finished/s);
  expect((await world.cli('logs', 'start', '--follow')).stdout).toBe(stdout);
  expect(await world.cli('logs', 'start', '--round', '1')).toMatchObject({ exitCode: 2 });
});

test('it takes whatever the run took, and whatever status shows', async () => {
  const world = await createWorld({ files: { 'notes/Half It.md': '# Halve\n\nAdd half.\n' } });
  await world.run(GIVES_UP);
  await world.run(GIVES_UP, { restart: true });
  await world.run(GIVES_UP, { issue: 'notes/Half It.md' });
  const names = {
    '#21': 'issue-21',
    '021': 'issue-21',
    'https://example.com/owner/calc/issues/21': 'issue-21',
    '.autoresearch/issues/21-half.md': 'issue-21',
    'issue-21': 'issue-21',
    21.1: 'issue-21.1',
    'notes/Half It.md': 'issue-half-it',
    'half-it': 'issue-half-it',
  };
  for (const [argument, name] of Object.entries(names))
    expect(JSON.parse((await world.cli('logs', argument, '--json')).stdout).name, argument).toBe(name);
  expect((await world.cli('logs', '21', '--round', '2')).stdout).toMatch(/not led to a commit.*implementer-1\.prompt/s);
});

test('what it cannot tell is refused with a remedy', async () => {
  const world = await createWorld();
  await world.run(ONE_ROUND);
  copyArchive(world, 'issue-1', (journal) => journal.replace('"threshold":9', '"threshold":"high"'));
  const refusals = [
    [['22'], /no run of "22".\n`autoresearch status` lists the runs, and `autoresearch 22` starts this one/],
    [['../issue-21'], /no run of "..\/issue-21"/],
    [['21', '--round', '2'], /no round 2.*\nGive --round a number from 1 to 1/],
    [['21', '--round', '../..'], /no round/],
    [['21', '--round', '1', '--follow'], /Give one of them/],
    [['1'], /events\.jsonl:1 is damaged.\nRepair/],
  ];
  for (const [args, message] of refusals)
    expect(await world.cli('logs', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test('--follow prints each event once, and ends with the run', async () => {
  const world = await createWorld();
  const { finish } = await runUntilReview(world);
  const { follower } = await following(world, '"role":"reviewer"', '--json');
  await finish();
  const { stdout, exitCode } = await follower;
  const parse = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  expect(parse(stdout)).toMatchObject([
    ...parse(world.log('issue-21/events.jsonl')),
    expect.objectContaining({ type: 'overview', state: 'merged' }),
  ]);
  expect(exitCode).toBe(0);
});

test('--follow ends when its pipe is closed', async () => {
  const world = await createWorld();
  await runUntilReview(world);
  const follower = world.start('logs', '21', '--follow');
  follower.stdout.destroy();
  expect((await follower).exitCode).toBe(0);
});

test('--follow ends when the run is killed, and says so', async () => {
  const world = await createWorld();
  const run = world.script({ implementer: [{ hang: true }] }).start('21');
  await vi.waitFor(() => expect(world.scriptedCalls('implementer')).toHaveLength(1), { timeout: 60_000 });
  // The killed run cannot end its agent.
  onTestFinished(() => void process.kill(world.scriptedCalls('implementer')[0].pid));
  const { follower } = await following(world, 'codex is the implementer');
  run.kill('SIGKILL');
  expect((await follower).stdout).toMatch(/Killed\n.*while waiting for codex, the implementer of round 1/);
});
