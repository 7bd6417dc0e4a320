import { once } from 'node:events';
import fs from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';

/** Every process that we start inherits this variable, which finds it again even after it left its process group. */
const MARK = 'AUTORESEARCH_CHECKOUT';
const GRACE = 3000;
/** A longer line is passed on in pieces, so memory stays bounded. */
const LONGEST_LINE = 8_000_000;

export interface Job {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  timeout: number;
  signal: AbortSignal;
  /** Each is given whole lines, one or many at a time. */
  onStdout(lines: string): void;
  onStderr(lines: string): void;
}

export interface Exit {
  /** Absent if it was killed or never started. */
  code: number | undefined;
  timedOut: boolean;
}

/** When this settles, nothing that the command started is still running. Throws only when interrupted. */
export async function runProcess({
  command: [file = '', ...args],
  cwd,
  env,
  input,
  timeout,
  signal,
  ...job
}: Job): Promise<Exit> {
  signal.throwIfAborted();
  const child = execa(file, args, {
    cwd,
    env: { ...env, [MARK]: `${cwd}/` },
    extendEnv: false,
    input: input ?? '',
    detached: true,
    buffer: false,
    reject: false,
  });
  const flushes = [readLines(child.stdout, job.onStdout), readLines(child.stderr, job.onStderr)];
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  const timers = new AbortController();
  const after = (delay: number): Promise<unknown> => sleep(delay, 'late', { signal: timers.signal }).catch(() => {});
  const interrupted = once(signal, 'abort', { signal: timers.signal }).catch(() => {});

  // Not the end of its output: a daemon that it left behind may hold the pipes open.
  const timedOut = (await Promise.race([exited, child, interrupted, after(timeout)])) === 'late';
  if (child.pid && child.exitCode === null) {
    kill(-child.pid, 'SIGTERM');
    await Promise.race([exited, after(GRACE)]);
  }
  if (child.pid) kill(-child.pid, 'SIGKILL');
  await endProcessesUnder(cwd);
  await Promise.race([child, after(GRACE)]);
  timers.abort();
  for (const flush of flushes) flush();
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
    const { stdout } = await execa('ps', ['-Eww', '-axo', 'pid=,command='], { lines: true });
    return stdout.filter((line) => line.includes(mark)).map((line) => Number.parseInt(line, 10));
  }
  const pids = fs.readdirSync('/proc').map(Number);
  return pids.filter((pid) => {
    try {
      return pid > 0 && pid !== process.pid && fs.readFileSync(`/proc/${pid}/environ`).includes(mark);
    } catch {
      // It has ended, or is someone else's.
      return false;
    }
  });
}

function kill(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function readLines(stream: Readable, deliver: (lines: string) => void): () => void {
  let pending = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const end = text.lastIndexOf('\n') + 1 || (pending.length > LONGEST_LINE ? text.length : 0);
    if (end > 0) deliver(pending + text.slice(0, end));
    pending = end > 0 ? text.slice(end) : pending + text;
  });
  return () => {
    stream.destroy();
    if (pending) deliver(pending);
  };
}
