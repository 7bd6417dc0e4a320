import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cleanAll, dismiss } from '../../../src/commands/clean/sweep.ts';
import { lockFile } from '../../../src/journal/layout.ts';
import { readRunState } from '../../../src/run/stored-state.ts';
import { lock } from '../../../src/support/lock.ts';
import { createCampaign, set } from '../../campaign/campaign.ts';
import { approve, fix, TOKEN_SHAPED } from '../../support/calc.ts';
import { createWorld, writeFiles } from '../../support/world.ts';

const { signal } = new AbortController();
const BRANCH = 'autoresearch/issue-21';
const endingOf = (world) => readRunState(world.project().logsDir, '21').ending;
const hasWorkspace = (world, name = 'issue-21') => fs.existsSync(path.join(world.project().stateDir, name));
const readyToMerge = (world) => world.run({ implementer: [fix()], reviewer: [approve()] }, { merge: false });

test('a dismissed run leaves its commits on a branch, and those with a secret outside the repository', async () => {
  const world = await createWorld({ config: { gates: { test: 'test ! -e broken' } } });
  const implementer = [fix({ broken: '' }), fix({ 'key.js': `exports.key = '${TOKEN_SHAPED}';\n` })];
  const [clean, refused] = (await world.run({ implementer }, { maxRounds: 2 })).state.rounds;
  expect(refused.decision.outcome).toBe('guard_failed');
  world.git('branch', '-D', BRANCH);
  expect(await cleanAll(world.project(), signal)).toMatchObject([{ name: 'issue-21', result: 'kept' }]);

  const { freedBytes, runs } = JSON.parse((await world.cli('clean', '21', '--json')).stdout);

  const [branch, bundle] = runs[0].saved;
  expect(world.git('rev-parse', branch.place)).toBe(clean.commit);
  expect(() => world.git('cat-file', '-e', refused.commit)).toThrow();
  expect(bundle.place.startsWith(world.root)).toBe(false);
  expect(world.git('bundle', 'unbundle', bundle.place)).toContain(refused.commit);
  expect(freedBytes).toBeGreaterThan(10_000);
  expect([hasWorkspace(world), endingOf(world).outcome]).toEqual([false, 'dismissed']);
  expect(world.log('issue-21/log.md')).toContain('Dismissed');
  expect(await cleanAll(world.project(), signal)).toEqual([]);
});

test('a local run that was squashed by hand has merged', async () => {
  const world = await createWorld();
  await readyToMerge(world);
  world.git('merge', '--squash', BRANCH);
  world.commit({ 'other.txt': '' });
  expect(await dismiss(world.project(), 'issue-21', signal)).toMatchObject([{ result: 'removed', saved: [] }]);
  expect(endingOf(world)).toMatchObject({ outcome: 'merged', note: expect.stringContaining('by hand') });
});

test('the forge says which runs are over, and how', async () => {
  const world = await createWorld({ github: {} });
  const { github } = world;
  const project = world.project();
  await readyToMerge(world);
  const [[issue], [pull]] = [github.issues, github.pulls];
  const dirs = [project.stateDir, project.logsDir];
  for (const dir of dirs) fs.cpSync(dir, `${dir}.before`, { recursive: true });
  const cleanAfter = async (issueState, pullFields) => {
    for (const dir of dirs) {
      fs.rmSync(dir, { recursive: true });
      fs.cpSync(`${dir}.before`, dir, { recursive: true });
    }
    issue.state = issueState;
    Object.assign(pull, pullFields);
    const [{ result, saved }] = await cleanAll(project, signal);
    expect([saved, hasWorkspace(world)]).toEqual([[], result !== 'removed']);
    return [result, endingOf(world).outcome];
  };

  expect(await cleanAfter('open', {})).toEqual(['kept', 'pr_open']);
  expect(await cleanAfter('closed', {})).toEqual(['removed', 'dismissed']);
  expect(await cleanAfter('open', { state: 'closed' })).toEqual(['removed', 'dismissed']);
  const merged = { merged: true, mergeCommit: github.tip(BRANCH) };
  expect(await cleanAfter('closed', merged)).toEqual(['removed', 'merged']);
  expect(await cleanAfter('open', merged)).toEqual(['removed', 'needs_human']);
  expect(endingOf(world).note).toContain('`autoresearch 21` closes it');
  github.tokens = {};
  expect(await cleanAfter('closed', merged)).toEqual(['failed', 'pr_open']);
});

test('leftovers go, but not what is live, damaged, unknown or without a journal', async () => {
  const world = await createWorld();
  const project = world.project();
  const names = ['doctor', 'issue-3', 'issue-4', 'plan-21', 'tested', 'verify-live', 'verify-main'];
  writeFiles(project.stateDir, Object.fromEntries(names.map((name) => [`${name}/file`, 'x'])));
  writeFiles(project.logsDir, { 'issue-4/events.jsonl': 'damaged\n' });
  using _ = lock(lockFile(project.logsDir, 'verify-live'));

  const { exitCode, stdout } = await world.cli('clean');

  expect(stdout).toMatch(/Kept\n {2}3: .*no journal[\s\S]*Failed\n {2}4: .*damaged[\s\S]*Freed \d/);
  expect(exitCode).toBe(1);
  expect(fs.readdirSync(project.stateDir).sort()).toEqual(['issue-3', 'issue-4', 'tested', 'verify-live']);
});

test('a workspace that lost its archive is removed when named, and its commits are saved', async () => {
  const world = await createWorld();
  const { state } = await world.run({ implementer: [fix({ 'key.js': `'${TOKEN_SHAPED}';\n` })] }, { maxRounds: 1 });
  fs.rmSync(world.project().logsDir, { recursive: true });
  const [{ saved }] = await dismiss(world.project(), 'issue-21', signal);
  expect(world.git('bundle', 'unbundle', saved[0].place)).toContain(state.rounds[0].commit);
  expect(hasWorkspace(world)).toBe(false);
});

test('a campaign is stopped, kept, and given up when named', async () => {
  const world = await createCampaign();
  let stopping = null;
  const stop = async ({ workspace }) => {
    stopping = world.start('stop', 't');
    await new Promise((resolve) => workspace.signal.addEventListener('abort', resolve));
    throw workspace.signal.reason;
  };
  expect(await world.optimize([set(50), stop])).toMatchObject({ outcome: 'interrupted' });
  expect((await stopping).stdout).toContain('Stopped optimize-t.');
  expect(await cleanAll(world.project(), signal)).toMatchObject([{ name: 'optimize-t', result: 'kept' }]);
  expect(await dismiss(world.project(), 'optimize-t', signal)).toMatchObject([{ result: 'removed' }]);
  expect(world.git('show', `${world.branch()}:cost.txt`)).toBe('50');
  expect(hasWorkspace(world, 'optimize-t')).toBe(false);
});
