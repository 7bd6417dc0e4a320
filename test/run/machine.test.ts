// What happens to the archive and the checkouts while nobody watches.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { approve, fix } from '../support/calc.ts';
import { createWorld, RUN_SH } from '../support/world.ts';

const instant = { implementer: [fix()], reviewer: [approve()] };

test('git clean -xfd during a turn costs neither the journal nor the lock', async () => {
  const world = await createWorld();
  const cleaning = async () => {
    world.git('clean', '-xfdq');
    while (!fs.existsSync(`${world.project().logsDir}/issue-21/events.jsonl`)) await sleep(50);
    await expect(world.run(instant)).rejects.toThrow('already being run');
    world.git('clean', '-xfdq');
    return approve();
  };
  const { state } = await world.run({ ...instant, reviewer: [cleaning] }, { merge: false });
  expect(state.notes).toContainEqual(expect.stringContaining('git clean -x'));
  expect(world.git('status', '--porcelain')).toBe('');
  await world.run(instant);
  expect(world.outcomes()).toEqual(['passed', 'pr_open', 'merged']);
  expect(world.calls).toHaveLength(2);
});

test('read-only and unreadable folders do not stop a user who is not root', async () => {
  const leaves = 'mkdir -p ignored/a; touch ignored/a/f test/ignored; chmod 0 ignored/a; chmod 555 ignored test .git';
  const world = await createWorld({ config: { gates: { test: `sh check.sh && { ${leaves}; }` } } });
  world.script(instant);
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) await execa('chown', ['-R', '65534:65534', world.dir]);
  const options = { cwd: world.root, env: world.env, extendEnv: false, reject: false, all: true, ...user };
  const { exitCode, all } = await execa(RUN_SH, ['21', '1'], options);
  expect(exitCode, all).toBe(0);
  expect(fs.readdirSync(world.project().stateDir)).not.toContainEqual(expect.stringContaining('issue-21'));
});
