import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
// Pinned to 1.5.0: 1.6.0 crashes Node 20 as it loads.
import { tryLock } from 'fs-native-extensions';

/** Takes the lock, or gives nothing if it is held. The kernel holds it, so it is free the moment its holder dies. */
export function lock(file: string): Disposable | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, 'a');
  if (tryLock(descriptor)) return { [Symbol.dispose]: () => fs.closeSync(descriptor) };
  fs.closeSync(descriptor);
  return undefined;
}

export async function waitForLock(file: string, signal?: AbortSignal): Promise<Disposable> {
  for (;;) {
    const held = lock(file);
    if (held) return held;
    await sleep(20, undefined, { signal });
  }
}
