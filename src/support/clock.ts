// The clock for every time limit. It stands still while this process is stopped or the machine sleeps.
// No clock of the system does both, so this one ticks, and leaves out whatever gap it finds between two ticks.
import { setTimeout as sleep } from 'node:timers/promises';

const TICK = 100;
const LONGEST_GAP = 500;
/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

let lastLook = performance.now();
let awake = 0;
setInterval(timeAwake, TICK).unref();

/** Milliseconds, for use in place of `Date.now()` wherever only a difference matters. */
export function timeAwake(): number {
  const now = performance.now();
  awake += Math.min(now - lastLook, LONGEST_GAP);
  lastLook = now;
  return Math.round(awake);
}

/** Waits for this much time awake. Takes the options of Node's `setTimeout`, and so throws when `signal` aborts. */
export async function waitAwake(delay: number, options: { signal?: AbortSignal; ref?: boolean } = {}): Promise<void> {
  const end = timeAwake() + delay;
  for (let left = delay; left > 0; left = end - timeAwake())
    await sleep(Math.min(left, LONGEST_TIMER), undefined, options);
}

/** Like `AbortSignal.timeout`. */
export function deadlineIn(delay: number): AbortSignal {
  const controller = new AbortController();
  waitAwake(delay, { ref: false }).then(() => controller.abort(new DOMException('The time ran out.', 'TimeoutError')));
  return controller.signal;
}
