import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, fix } from '../support/calc.ts';
import { daysAgo, startRegistry } from '../support/registry.ts';
import { createWorld } from '../support/world.ts';

const manifest = (dependencies) => ({ 'package.json': JSON.stringify({ name: 'calc', dependencies }) });

async function worldWith(packages, config) {
  const { url } = await startRegistry(packages);
  return createWorld({ files: { '.npmrc': `registry=${url}\naudit=false\nupdate-notifier=false\n` }, config });
}

test('a new install script runs nowhere until a maintainer accepts it, and the run then goes on', async () => {
  const hooked = { '1.0.0': { scripts: { postinstall: 'touch "$HOME/ran"' } } };
  const setup = 'if grep -q hooked package.json; then npm install --no-package-lock; fi';
  const world = await worldWith({ hooked }, { setup });
  const hasRun = () => fs.existsSync(path.join(world.env.HOME, 'ran'));
  const steps = { implementer: [fix(manifest({ hooked: '1' }))], reviewer: [approve()] };

  const waiting = await world.run(steps, { maxRounds: 5 });
  expect(waiting.note).toMatch(
    /only a maintainer can accept[\s\S]*not installed, tested or reviewed[\s\S]*hooked 1.0.0/,
  );
  expect(waiting.nextStep).toContain('--accept');
  expect(world.prompts('implementer')[1]).toContain('without an install script');
  expect([world.calls.length, hasRun()]).toEqual([2, false]);
  const verified = await world.cli('verify', 'autoresearch/issue-21');
  expect([verified.exitCode, verified.stdout, hasRun()]).toEqual([3, expect.stringContaining('add --accept'), false]);

  expect(await world.run(steps, { accept: true })).toMatchObject({ outcome: 'merged' });
  expect([world.calls.map(({ role }) => role).slice(2), hasRun()]).toEqual([['reviewer'], true]);
  expect(await world.cli('verify', 'trunk', '--base', world.base, '--accept')).toMatchObject({ exitCode: 0 });
});

test("an agent's package manager passes over a young version", async () => {
  const world = await worldWith({ fresh: { '1.0.0': {}, '1.1.0': { published: daysAgo(1) } } });
  const implementer = [fix({}, { shell: 'npm install --package-lock-only fresh' })];
  await world.runStarting('implementer', { implementer, reviewer: [approve()] }, { maxRounds: 1 });
  expect(world.prompts('reviewer')[0]).toContain('adds the dependency fresh 1.0.0.');
});
