// When what a test has set up is taken down.
import { mapValues, once } from 'es-toolkit';
import { afterAll, onTestFinished } from 'vitest';

let sharedCleanups = null;

export function whenDone(cleanUp) {
  if (sharedCleanups) sharedCleanups.unshift(cleanUp);
  else onTestFinished(cleanUp);
}

/** For what several tests use in turn. It is made when the first of them asks, and lasts until the file or the group ends. */
export function shared(create) {
  const cleanups = [];
  afterAll(async () => {
    for (const cleanUp of cleanups) await cleanUp();
  });
  return once(async () => {
    sharedCleanups = cleanups;
    try {
      return await create();
    } finally {
      sharedCleanups = null;
    }
  });
}

/** Sets these fields of something that is shared, until the test ends. */
export function setForTest(target, fields = {}) {
  const before = mapValues(fields, (_, name) => target[name]);
  Object.assign(target, fields);
  onTestFinished(() => void Object.assign(target, before));
}
