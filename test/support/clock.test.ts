import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { deadlineIn, timeAwake, waitAwake } from '../../src/support/clock.ts';

test('a deadline comes after its time, and a wait can be cut short', async () => {
  const started = timeAwake();
  const deadline = deadlineIn(50);
  await expect(waitAwake(2 ** 40, { signal: deadline })).rejects.toThrow('aborted');
  expect(timeAwake() - started).toBeGreaterThanOrEqual(50);
  expect(deadline.reason.name).toBe('TimeoutError');
});

test('the time for which a process is stopped does not count', async () => {
  const script = `import { deadlineIn, timeAwake } from './src/support/clock.ts';
    const [started, deadline] = [timeAwake(), deadlineIn(1500)];
    process.stdin.on('data', () => setTimeout(() => console.log(deadline.aborted, timeAwake() - started < 1500), 1));
    console.error('ready');`;
  const child = execa('node', ['--import', 'tsx', '--input-type=module', '--eval', script]);
  await once(child.stderr, 'data');
  process.kill(child.pid, 'SIGSTOP');
  await sleep(1700);
  child.stdin.end('how late is it?');
  process.kill(child.pid, 'SIGCONT');
  expect((await child).stdout).toBe('false true');
});
