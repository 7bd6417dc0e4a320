// Which branch a run starts from, works on and merges into, and in which repository.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, fix } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const instant = { implementer: [fix()], reviewer: [approve()] };
const comparesWith = (...refs) => ({
  gates: { test: `${refs.map((ref) => `git diff --check ${ref}...HEAD`).join(' && ')} && sh check.sh` },
});

test('a run keeps its base, also on another machine, and closes the issue itself', async () => {
  const world = await createWorld({
    github: {},
    config: comparesWith('origin/release/1', 'release/1', 'origin/trunk'),
  });
  world.git('fetch', '--quiet', world.github.bareDir, 'trunk:refs/remotes/origin/trunk');
  world.upstream('branch', 'release/1');
  const ahead = world.pushAsMaintainer('release/1', { NEWS: 'only here\n' });
  world.configure({ base: 'origin/release/1' });
  await expect(world.run(instant)).rejects.toThrow('has no branch named origin/release/1');
  world.configure({ base: 'release/1' });
  expect((await world.run(instant, { merge: false })).outcome).toBe('pr_open');

  world.configure({ base: 'trunk' });
  await expect(world.run(instant)).rejects.toThrow('headed for release/1');
  world.configure({ base: undefined });
  for (const dir of [world.project().logsDir, world.project().stateDir]) fs.rmSync(dir, { recursive: true });
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.upstream('rev-parse', 'release/1~', 'trunk')).toBe(`${ahead}\n${world.base}`);
  expect(world.github.issues[0].state).toBe('closed');
});

test('a pull request that a person points elsewhere is not merged there untested, nor pointed back', async () => {
  const world = await createWorld({ github: {} });
  world.upstream('branch', 'dev');
  world.github.checks = () => {
    for (const pull of world.github.pulls) pull.base = 'dev';
    return {};
  };
  expect(await world.run(instant)).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringContaining('headed for dev'),
  });
  expect(await world.run(instant)).toMatchObject({ outcome: 'merged', note: expect.stringContaining('on dev') });
  expect(world.calls).toHaveLength(2);
});

test('on the local forge the base may be checked out in another worktree, and is kept by a later start', async () => {
  const world = await createWorld({ config: { base: 'dev', ...comparesWith('origin/dev', 'origin/HEAD') } });
  await expect(world.run(instant)).rejects.toThrow('no branch named dev');
  const other = path.join(world.dir, 'other');
  world.git('worktree', 'add', '--quiet', '-b', 'dev', other);
  // Neither of these is in the way: an address for pushing is the server's, and never that of your own repository.
  world.git('config', 'remote.origin.pushurl', path.join(world.dir, 'nowhere'));
  world.git('branch', 'autoresearch');
  await world.run(instant, { merge: false });
  world.configure({ base: undefined });
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.read(path.join(other, 'calc.js'))).toContain('half');
  expect(world.git('rev-parse', 'trunk')).toBe(world.base);
});

test('a branch named autoresearch is worked around, on the server or here', async () => {
  const world = await createWorld({ github: {} });
  world.upstream('branch', 'autoresearch');
  world.git('branch', 'autoresearch-issue-21/notes');
  await expect(world.run(instant)).rejects.toThrow(
    'because of the branches autoresearch and autoresearch-issue-21/notes',
  );
  world.git('branch', '--delete', 'autoresearch-issue-21/notes');
  await world.run(instant, { merge: false });
  world.upstream('branch', '--delete', 'autoresearch');
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.github.pulls).toMatchObject([{ branch: 'autoresearch-issue-21' }]);
});

async function inFork(options = {}) {
  const world = await createWorld({ github: { fork: 'bot/demo', ...options } });
  world.git('remote', 'set-url', 'origin', world.github.forkUrl);
  world.env.GITHUB_REPOSITORY = undefined;
  return world;
}

test("a fork with no issues takes the branch, and upstream's base, issue and merge are used", async () => {
  const world = await inFork();
  const ahead = world.pushAsMaintainer('trunk', { NEWS: 'not in the fork\n' });
  world.env.GITHUB_REPOSITORY = 'bot/demo';
  await expect(world.run(instant)).rejects.toMatchObject({
    remedy: expect.stringContaining('GITHUB_REPOSITORY=acme/demo'),
  });
  world.env.GITHUB_REPOSITORY = undefined;
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.github.pulls).toMatchObject([{ fork: 'bot/demo', merged: true }]);
  expect(world.upstream('rev-parse', 'trunk~')).toBe(ahead);
  expect(world.gitIn(world.github.forkDir, 'for-each-ref', '--format=%(refname:short) %(objectname)')).toBe(
    `trunk ${world.base}`,
  );
});

test('without write access upstream, the pull request is left for a maintainer, as the run says at its start', async () => {
  const world = await inFork({ permissions: { maintainer: 'admin' } });
  world.github.addComment(21, 'maintainer', 'Go ahead.');
  world.github.addPull({ branch: 'autoresearch/issue-21', fork: 'stranger/demo' });
  const { outcome, note, state } = await world.run(instant);
  expect([outcome, note]).toEqual(['needs_human', expect.stringContaining('Only a maintainer of acme/demo')]);
  expect(state.notes).toContainEqual(expect.stringContaining('may not write to acme/demo'));
  expect(world.github.pulls[1]).toMatchObject({ fork: 'bot/demo', state: 'open', draft: false });
});
