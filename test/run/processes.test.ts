// Real signals to a real run.sh.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { approve, fix, fixNumber, object } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld, RUN_SH, writeFiles } from '../support/world.ts';

/** Starts a grandchild that leaves the process group and ignores SIGTERM. */
const STUBBORN = (file) =>
  `node -e "const c = require('child_process').spawn('sh', ['-c', 'trap \\'\\' TERM INT; sleep 300'], { detached: true, stdio: 'inherit' }); c.unref(); fs.writeFileSync(process.argv[1], String(c.pid))" "${file}"`;

/** A zombie has ended, though in a container nobody may have collected it. */
const isAlive = (pid) =>
  process.platform === 'linux'
    ? /\) [^Z]/.test(attempt(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'))[1] ?? '')
    : attempt(() => process.kill(pid, 0))[1] === true;
const pidIn = (world) =>
  vi.waitUntil(() => fs.existsSync(pidFile(world)) && Number(fs.readFileSync(pidFile(world), 'utf8')), {
    timeout: 120_000,
  });
const pidFile = (world) => path.join(world.scratch, 'pid');

test.each(['SIGINT', 'SIGTERM'])('%s ends every process, and the run can be resumed with its edits', async (signal) => {
  const world = await createWorld();
  world.script({
    implementer: [{ shell: `touch NOTES.md; ${STUBBORN(pidFile(world))}`, hang: true }],
    reviewer: [approve()],
  });
  const running = world.start('21');
  const grandchild = await pidIn(world);
  running.kill(signal);
  expect((await running).exitCode).toBe(130);
  expect([grandchild, world.scriptedCalls('implementer')[0].pid].filter(isAlive)).toEqual([]);
  expect((await world.run({ implementer: [fix()], reviewer: [approve()] })).outcome).toBe('merged');
  expect(world.outcomes()).toEqual(['interrupted', 'passed', 'merged']);
  expect(world.git('ls-files', 'NOTES.md')).toBe('NOTES.md');
});

test('a run outlives a hang-up, as under nohup. After kill -9 its agent ends, and the rerun keeps and repeats only that turn', async () => {
  const world = await createWorld();
  const untilHungUp = { shell: 'until [ -e "$SCRATCH/hung-up" ]; do sleep 0.1; done' };
  const cutOff = { shell: `touch NOTES.md; ${STUBBORN(pidFile(world))}`, hang: true };
  world.script({ implementer: [fixNumber(1, untilHungUp), cutOff], reviewer: [object()] });
  const running = world.start('21');
  await vi.waitUntil(() => world.scriptedCalls('implementer').length > 0, 120_000);
  running.kill('SIGHUP');
  writeFiles(world.scratch, { 'hung-up': '' });
  const grandchild = await pidIn(world);
  running.kill('SIGKILL');
  await running;
  await vi.waitUntil(() => !isAlive(world.scriptedCalls('implementer')[1].pid), 60_000);

  expect((await world.cliWith({ implementer: [fixNumber(2)], reviewer: [approve()] }, '21', '-c')).exitCode).toBe(0);
  expect(isAlive(grandchild)).toBe(false);
  expect(world.calls).toMatchObject([
    { role: 'implementer', round: 2, prompt: expect.stringContaining('was cut off') },
    { role: 'reviewer', round: 2 },
  ]);
  expect(world.git('ls-files', 'NOTES.md')).toBe('NOTES.md');
  expect(world.outcomes()).toEqual(['below_threshold', 'passed', 'merged']);
});

testWith('python3')('one that is watched in a terminal stops when that is closed', async () => {
  const world = await createWorld();
  world.script({ implementer: [{ shell: `echo $PPID > "${pidFile(world)}"`, hang: true }] });
  const terminal = `import os, pty, select, sys
pid, screen = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
while not os.path.exists(${JSON.stringify(pidFile(world))}):
  if select.select([screen], [], [], 0.1)[0]: os.read(screen, 9999)
os.close(screen)
os.waitpid(pid, 0)`;
  await execa('python3', ['-c', terminal, RUN_SH, '21'], {
    cwd: world.root,
    env: { ...world.env, TERM: 'xterm' },
    extendEnv: false,
  });
  expect(world.outcomes()).toEqual(['interrupted']);
});

test('after kill -9 in the gates, or as the merge is answered, no turn is repeated', async () => {
  const test =
    'sh check.sh; if grep -q half calc.js && [ ! -e "$HOME/../scratch/pid" ]; then echo $$ > "$HOME/../scratch/pid"; sleep 300; fi';
  const world = await createWorld({ github: {}, config: { gates: { test: `set -e; ${test}` } } });
  world.script({ implementer: [fix()], reviewer: [approve()] });
  const first = world.start('21');
  const gate = await pidIn(world);
  first.kill('SIGKILL');
  await first;

  const second = world.start('21');
  world.github.after = ({ operation }) =>
    operation === 'pulls/merge-async' && second.kill('SIGKILL') ? 'drop' : undefined;
  expect((await second).signal).toBe('SIGKILL');
  expect(isAlive(gate)).toBe(false);

  expect((await world.cli('21')).exitCode).toBe(0);
  expect(['implementer', 'reviewer'].map((role) => world.scriptedCalls(role).length)).toEqual([1, 1]);
  expect(world.github.pulls).toMatchObject([{ merged: true }]);
});

test('a gate leaves nothing running, even one that holds its output open', async () => {
  const world = await createWorld();
  world.configure({ gates: { test: `${STUBBORN(pidFile(world))}; sh check.sh` } });
  expect((await world.run({ implementer: [fix()], reviewer: [approve()] })).outcome).toBe('merged');
  expect(isAlive(await pidIn(world))).toBe(false);
});

test('a gate may write to /dev/stdout and /dev/stderr, and finds its input empty', async () => {
  const test =
    'set -e; cat; echo one > /dev/stdout; echo two | tee /dev/stderr > /dev/null; sleep 0.2; printf unfinished';
  const world = await createWorld({ config: { gates: { test }, budget: { time: '1ms' } } });
  await world.run({});
  expect(world.log('issue-21/baseline/test.log').split('\n').sort()).toEqual(['one', 'two', 'unfinished']);
});

test('a gate that hangs is a failed gate, even if it exits 0 when told to stop', async () => {
  const world = await createWorld({
    config: { gates: { test: "trap 'exit 0' TERM; sleep 300 & wait" }, timeouts: { gate: '300ms' } },
  });
  expect(await world.run({})).toMatchObject({
    outcome: 'refused',
    note: expect.stringContaining('timed out after 300ms'),
  });
});

test('an agent that hangs or crashes is one failed turn each time, and three abort', async () => {
  const world = await createWorld({ config: { timeouts: { agent: '3s' } } });
  const { exitCode, all } = await world
    .script({ implementer: [{ crash: true }, { crash: true }, { hang: true }] })
    .cli('21');
  expect(exitCode).toBe(1);
  expect(all).toMatch(/without an answer[\s\S]*failed 3 turns in a row.*ran out of time/);
  expect(world.log('issue-21/events.jsonl').match(/attempt_failed/g)).toHaveLength(3);
  expect(world.scriptedCalls('implementer').filter(({ pid }) => isAlive(pid))).toEqual([]);
});
