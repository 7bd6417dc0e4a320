import fs from 'node:fs';
import path from 'node:path';
import { test } from 'vitest';
import which from 'which';

/** `test`, for tests that need other programs. Without them it skips and says why; with FORBID_SKIPS set it fails. */
export function testWith(...programs) {
  const missing = programs.filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length === 0) return test;
  const reason = `needs ${missing.join(', ')} on PATH`;
  return (name) =>
    test(name, ({ skip }) => {
      if (process.env.FORBID_SKIPS) throw new Error(reason);
      console.warn(`Skipped "${name}": ${reason}`);
      skip(reason);
    });
}

/** A PATH on which `node` is this one, such as `node24`. */
export function pathWith(node) {
  return `${path.dirname(fs.realpathSync(which.sync(node)))}:${process.env.PATH}`;
}
