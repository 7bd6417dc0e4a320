// No sandbox, no run.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { openSandbox } from '../../src/sandbox/open.ts';
import { approve, fix, fixNumber, object } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';
import { sandboxed, writePrograms } from './sandboxed.ts';

describe('without bubblewrap', () => {
  async function bare(sandbox = 'auto') {
    const world = await createWorld({ config: { sandbox } });
    const bin = path.join(world.dir, 'bin');
    fs.mkdirSync(bin);
    for (const name of ['node', 'git', 'bash', 'find', 'sh', 'grep'])
      fs.symlinkSync(which.sync(name), path.join(bin, name));
    world.env.PATH = bin;
    return world.script({ implementer: [fix()], reviewer: [approve()] });
  }

  test.each([
    ['21'],
    ['backlog'],
    ['plan', '21'],
    ['verify', '--review'],
    ['optimize', 'Faster', '--harness', 'echo 1', '--direction', 'lower', '--scope', 'calc.js'],
  ])('%s exits 2 with the cause and both remedies', async (...args) => {
    const world = await bare();
    const { exitCode, all } = await world.cli(...args);
    expect(all).toMatch(/bubblewrap is not installed\.\nInstall bubblewrap.*\nOr set sandbox: off/);
    expect([exitCode, world.scriptedCalls('implementer')]).toEqual([2, []]);
  });

  test("verify judges the user's own commits, and says that it has none", async () => {
    const world = await bare('required');
    world.commit(fix().write);
    const { exitCode, all } = await world.cli('verify');
    expect([exitCode, all.match(/.*sandbox.*/g)]).toEqual([
      0,
      [expect.stringContaining('bubblewrap is not installed')],
    ]);
  });
});

describe('the canary', () => {
  /** A bubblewrap that is started with other arguments than ours. */
  async function tampered(edit) {
    const world = await sandboxed();
    const script = `#!/bin/bash\nargs=()\nfor word; do ${edit}; done\nexec ${which.sync('bwrap')} "\${args[@]}"\n`;
    writePrograms(world.dir, { 'bin/bwrap': script.replaceAll('STATE', world.project().stateDir) });
    world.env.PATH = `${world.dir}/bin:${world.env.PATH}`;
    return openSandbox(world.project());
  }

  for (const [breach, edit] of [
    ['read a file that is hidden', '[ "$word" = --remount-ro ] && args+=(--bind STATE STATE); args+=("$word")'],
    ['write to a folder that is read-only', '[ "$word" = --ro-bind-try ] && word=--bind-try; args+=("$word")'],
    ['reach a port on this machine', '[ "$word" = --unshare-net ] || args+=("$word")'],
  ])
    testWith('bwrap')(`refuses a sandbox in which it can ${breach}`, async () => {
      await expect(tampered(edit)).rejects.toThrow(`bubblewrap does not hold: a program in it could ${breach}`);
    });
});

testWith('bwrap')('the pull request warns of just the rounds that had no sandbox', async () => {
  const world = await createWorld({ github: {}, config: { tests: { mutants: 'off' } } });
  const warning = () => world.github.pulls[0].body.match(/.*sandbox.*/g);
  const start = (sandbox, steps, options) => {
    world.configure({ sandbox });
    return world.run(steps, { maxRounds: 1, ...options });
  };
  const stopped = new AbortController();
  await start('off', {}, { signal: stopped.signal, onEvent: ({ type }) => type === 'baselined' && stopped.abort() });
  await start('auto', { implementer: [fixNumber(1)], reviewer: [object('major')] });
  expect(warning()).toBeNull();
  await start('off', { implementer: [fixNumber(2)], reviewer: [object('major')] });
  await start('auto', { implementer: [fixNumber(3)], reviewer: [approve()] });
  expect(warning()).toEqual([expect.stringContaining('Round 2 ran with no sandbox')]);
});
