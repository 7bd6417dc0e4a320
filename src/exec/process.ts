import { once } from 'node:events';
import fs from 'node:fs';
import type { Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, noop } from 'es-toolkit';
import { execa } from 'execa';
import { waitAwake } from '../support/clock.ts';
import { openPipes } from './pipe.ts';

/** Every process that we start inherits this variable, which finds it again even after it left its process group. */
const MARK = 'AUTORESEARCH_CHECKOUT';
const GRACE = 3000;

export interface Invocation {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Only time awake counts. */
  timeout: number;
  signal: AbortSignal;
  /** Ends the command early, which is no error. */
  until?: AbortSignal | undefined;
  /** Each is given whole lines, one or many at a time. */
  onStdout(lines: string): void;
  onStderr(lines: string): void;
  /** Gives the command a channel to us, over which a Node process can hand us a server that it has opened. */
  onServer?(label: unknown, server: Server): void;
}

export interface Exit {
  /** Absent if it was killed or never started. */
  code: number | undefined;
  timedOut: boolean;
}

/** When this settles, nothing that the command started is still running. Throws when interrupted, or if a reader did. */
export async function runProcess(invocation: Invocation): Promise<Exit> {
  const { command, cwd, env, input, timeout, signal, until, onServer } = invocation;
  const [file = '', ...args] = command;
  signal.throwIfAborted();
  const pipes = await openPipes(invocation.onStdout, invocation.onStderr);
  const child = execa(file, args, {
    cwd,
    env: { ...env, [MARK]: `${cwd}/` },
    extendEnv: false,
    // execa takes any descriptor, though its types name only the standard ones.
    stdio: [input === undefined ? 'ignore' : 'pipe', pipes[0]?.descriptor as 1, pipes[1]?.descriptor as 2],
    input,
    ipc: onServer !== undefined,
    serialization: 'json',
    detached: true,
    reject: false,
  });
  if (onServer) child.on('message', (label, server) => onServer(label, server as Server));
  const timers = new AbortController();
  const after = (delay: number): Promise<unknown> =>
    waitAwake(delay, { signal: timers.signal }).then(() => 'late', noop);
  const stop = until ? AbortSignal.any([signal, until]) : signal;
  const interrupted = stop.aborted || once(stop, 'abort', { signal: timers.signal }).catch(noop);
  const exited = Promise.race([child, once(child, 'exit').catch(noop)]);

  const timedOut = (await Promise.race([exited, interrupted, after(timeout)])) === 'late';
  if (child.pid && child.exitCode === null) {
    kill(-child.pid, 'SIGTERM');
    await Promise.race([exited, after(GRACE)]);
  }
  if (child.pid) kill(-child.pid, 'SIGKILL');
  timers.abort();
  await endProcessesUnder(cwd);
  for (const pipe of pipes) pipe.close();
  for (const { failure } of pipes) if (failure) throw failure;
  signal.throwIfAborted();
  return { code: child.exitCode ?? undefined, timedOut };
}

/** Ends whatever we started in this folder or below it, in this run or in one that was killed. */
export async function endProcessesUnder(dir: string): Promise<void> {
  for (let pass = 0; pass < 50; pass += 1) {
    const pids = await marked(`${MARK}=${dir}/`);
    if (pids.length === 0) return;
    for (const pid of pids) for (const target of [-pid, pid]) kill(target, 'SIGKILL');
    await sleep(10);
  }
}

async function marked(mark: string): Promise<number[]> {
  if (process.platform !== 'linux') {
    const { stdout } = await execa('ps', ['-Eww', '-axo', 'pid=,command='], { lines: true, detached: true });
    return stdout.filter((line) => line.includes(mark)).map((line) => Number.parseInt(line, 10));
  }
  const pids = fs.readdirSync('/proc').map(Number);
  // One that cannot be read has ended, or is someone else's.
  const environmentOf = (pid: number): Buffer | null => attempt(() => fs.readFileSync(`/proc/${pid}/environ`))[1];
  return pids.filter((pid) => pid > 0 && pid !== process.pid && environmentOf(pid)?.includes(mark));
}

/** It may have ended already. */
function kill(pid: number, signal: NodeJS.Signals): void {
  attempt(() => process.kill(pid, signal));
}
