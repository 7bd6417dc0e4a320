// `stop` asks by holding a lock beside the run's own. A signal would end every run of the process, and a plain file
// would outlive whoever asked.

import { setMaxListeners } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from 'es-toolkit';
import { lockFile } from '../journal/layout.ts';
import { isLocked, waitForLock } from '../support/lock.ts';

const PAUSE = 100;

/** The folder of a run or a campaign. */
interface Archived {
  dir: string;
}

export interface Stoppable extends Disposable {
  signal: AbortSignal;
}

/** Gives a signal that aborts with `signal`, and when somebody stops this run. */
export function watchForStop({ dir }: Archived, signal: AbortSignal): Stoppable {
  const asked = new AbortController();
  const timer = setInterval(() => {
    // An error in a timer would end the process, with every run in it.
    const [, isAsked] = attempt(() => isLocked(requestFile(dir)));
    if (isAsked) asked.abort();
  }, PAUSE).unref();
  const either = AbortSignal.any([signal, asked.signal]);
  setMaxListeners(0, either);
  return { signal: either, [Symbol.dispose]: () => clearInterval(timer) };
}

/** Settles once the run has ended. When `signal` aborts, the request is withdrawn and this throws. */
export async function requestStop({ dir }: Archived, signal: AbortSignal): Promise<void> {
  using _ = await waitForLock(requestFile(dir), signal);
  while (isLocked(runLockFile(dir))) await sleep(PAUSE, undefined, { signal });
}

function runLockFile(dir: string): string {
  return lockFile(path.dirname(dir), path.basename(dir));
}

function requestFile(dir: string): string {
  return `${runLockFile(dir)}.stop`;
}
