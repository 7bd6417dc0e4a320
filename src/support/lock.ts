import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
// Pinned to 1.5.0: 1.6.0 crashes Node 20 as it loads.
import { tryLock } from 'fs-native-extensions';

export interface Lock extends Disposable {
  /** False once its file has been removed, after which anybody can take it. */
  isInPlace(): boolean;
}

/** Takes the lock, or gives nothing if it is held. The kernel holds it, so it is free the moment its holder dies. */
export function lock(file: string): Lock | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, 'a');
  const isInPlace = (): boolean => fs.statSync(file, { throwIfNoEntry: false })?.ino === fs.fstatSync(descriptor).ino;
  // Somebody who only asks `isLocked` is in the way for an instant, and is no reason to give up.
  do {
    if (tryLock(descriptor)) return { isInPlace, [Symbol.dispose]: () => fs.closeSync(descriptor) };
  } while (!isLocked(file));
  fs.closeSync(descriptor);
  return undefined;
}

/** Asks with a shared lock, which only a real holder refuses. */
export function isLocked(file: string): boolean {
  if (!fs.existsSync(file)) return false;
  const descriptor = fs.openSync(file, 'r');
  const isFree = tryLock(descriptor, { shared: true });
  fs.closeSync(descriptor);
  return !isFree;
}

export async function waitForLock(file: string, signal?: AbortSignal): Promise<Disposable> {
  for (;;) {
    const held = lock(file);
    if (held) return held;
    await sleep(20, undefined, { signal });
  }
}
