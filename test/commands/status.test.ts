import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { lock } from '../../src/support/lock.ts';
import {
  copyArchive,
  GIVES_UP,
  journalOf,
  ONE_ROUND,
  runUntilReview,
  THREE_ROUNDS,
  writeCampaign,
} from '../report/archives.ts';
import { TOKEN_SHAPED } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { createWorld, scratchDir } from '../support/world.ts';

const listed = async (world) => JSON.parse((await world.cli('status', '--json')).stdout);
const merged = shared(async () => {
  const world = await createWorld();
  await world.run(ONE_ROUND);
  return world;
});
const statesIn = async (world) => Object.fromEntries((await listed(world)).map(({ name, state }) => [name, state]));

test('with no runs it says how to start one, and writes nothing', async () => {
  const world = await createWorld();
  const { stdout, exitCode } = await world.cli('status');
  expect([stdout, exitCode]).toEqual([expect.stringContaining('Start one with `autoresearch 21`'), 0]);
  expect(await listed(world)).toEqual([]);
  expect(fs.existsSync(path.join(world.root, '.autoresearch/logs'))).toBe(false);
});

test('a run has its state, round, score and cost, and a campaign its metric', async () => {
  const world = await createWorld();
  await world.run(THREE_ROUNDS);
  writeCampaign(world, [
    ['keep', 70],
    ['discard', 90],
  ]);
  const { stdout } = await world.cli('status');
  expect(stdout).toMatch(/\| 21 +\| Merged +\| 3 +\| 9\.8 +\| at least \$1\.75 +\| \w+ ago +\| Add half/);
  expect(stdout).toMatch(/\| optimize-start +\| Finished +\| 2 +\| 100 → 70 \(-30\.0%\) +\| +\|.*Start faster/);
  expect(await listed(world)).toMatchObject([
    { kind: 'optimize', id: 'start', metric: { name: 'ms', baseline: 100, best: 70 } },
    { kind: 'issue', id: '21', state: 'merged', round: 3, score: 9.8, usd: 1.75, tokens: 3000 },
  ]);
});

test('the same journal is a running run while its lock is held, and a killed one after', async () => {
  const world = await createWorld();
  const { finish } = await runUntilReview(world);
  const journal = fs.readFileSync(journalOf(world, 'issue-21'));
  expect((await world.cli('status')).stdout).toContain('21: Running\n  Waiting for claude, the reviewer of round 1.');
  expect((await finish()).outcome).toBe('merged');

  fs.writeFileSync(journalOf(world, 'issue-21'), `${journal}{"at":"a torn li`);
  expect((await world.cli('status')).stdout).toMatch(
    /21: Killed\n.*waiting for claude.*\n.*Run the same command again/,
  );
});

test('a campaign with no process is idle between steps, and killed within one', async () => {
  const world = await createWorld();
  writeCampaign(world, [['keep', 70]]);
  const file = journalOf(world, 'optimize-start');
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/.*"ended".*\n/, ''));
  expect(await statesIn(world)).toEqual({ 'optimize-start': 'idle' });
  fs.appendFileSync(file, `${JSON.stringify({ at: new Date(), type: 'waiting', what: 'the harness' })}\n`);
  expect(await statesIn(world)).toEqual({ 'optimize-start': 'killed' });
});

test('asking whether a lock is held never keeps anybody from taking it', async () => {
  const file = path.join(scratchDir(), 'lock');
  const ask = `
    import { isLocked } from './src/support/lock.ts';
    for (const seen = new Set(); ; ) {
      if (seen.size < 2 && seen.add(isLocked(process.argv[1])).size === 2) console.log('both');
      isLocked(process.argv[1]);
    }`;
  const asker = execa('node', ['--import=tsx', '--input-type=module', '-e', ask, file], { reject: false });
  let isAsking = false;
  asker.stdout.once('data', () => {
    isAsking = true;
  });
  try {
    for (let taken = 0; taken < 20_000 && asker.exitCode === null; taken += isAsking ? 1 : 0) {
      using held = lock(file);
      if (!held) expect.unreachable('the lock was refused');
      if (!isAsking) await new Promise(setImmediate);
    }
    expect(isAsking).toBe(true);
  } finally {
    asker.kill();
  }
});

test('a run that needs a person says why, until --restart sets it aside', async () => {
  const world = await createWorld();
  await world.run(GIVES_UP);
  expect((await world.cli('status')).stdout).toMatch(
    /21: Waits for an answer\n.*asks:\n.*the issue contradicts the README/,
  );

  await world.run(ONE_ROUND, { restart: true });
  const { stdout } = await world.cli('status');
  expect(stdout).toMatch(/\| 21\.1 +\| Waits for an answer \(set aside\).*\n\| 21 +\| Merged/);
  expect(stdout).not.toContain('contradicts');
});

test('a damaged or newer journal gets a line of its own and hides no other run', async () => {
  const world = await merged();
  copyArchive(world, 'issue-1', (journal) => journal.replace('\n', '\nnot json\n'));
  copyArchive(world, 'issue-2', (journal) => journal.replace('"format":3', '"format":4'));
  copyArchive(world, 'issue-3', (journal) => journal.replace(/.*"implemented".*\n/, ''));
  copyArchive(world, 'issue-4', (journal) => journal.replace('"title":"Add half"', '"title":7'));
  copyArchive(world, 'issue-5', (journal) => journal.replace('"outcome":"merged"', '"outcome":"mislaid"'));
  copyArchive(world, 'issue-6', () => '');
  const { stdout, exitCode } = await world.cli('status');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/1: Unreadable\n.*events\.jsonl:2 is damaged/);
  expect(stdout).toMatch(/2: Unreadable\n.*written by a newer autoresearch.\n.*Upgrade/);
  expect(await statesIn(world)).toEqual({
    ...Object.fromEntries([1, 2, 3, 4, 5].map((id) => [`issue-${id}`, 'unreadable'])),
    'issue-6': 'killed',
    'issue-21': 'merged',
  });
});

test('a title can neither steer the terminal nor show a secret', async () => {
  const world = await merged();
  world.env.DEPLOY_TOKEN = 'known-only-now';
  const title = JSON.stringify(`\u001b[2J\u009b2J\n known-only-now ${TOKEN_SHAPED}`);
  copyArchive(world, 'issue-1', (journal) => journal.replace('"Add half"', title));
  for (const flags of [[], ['--json']]) {
    const { stdout } = await world.start('status', ...flags);
    expect(stdout).toContain('*** ***');
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  }
});

test('it finds a logsDir that the config or a variable moved', async () => {
  const world = await createWorld({ config: { logsDir: '../elsewhere' } });
  await world.run(ONE_ROUND);
  expect(await statesIn(world)).toEqual({ 'issue-21': 'merged' });
  world.configure({ logsDir: undefined });
  expect(await statesIn(world)).toEqual({});
  world.env.AUTORESEARCH_LOGS_DIR = '../elsewhere';
  expect(await statesIn(world)).toEqual({ 'issue-21': 'merged' });
});
