// The errors that keep a crate's tests from being built.
import { detach, extend } from '../results/messages.ts';
import type { Reader, Runner } from '../results/runner.ts';
import type { LoadFailure } from '../results/test-case.ts';

const VERDICT = /^error: could not compile `(.+?)`/;

export const rustc: Runner = { name: 'rustc', reader };

function reader(): Reader {
  const failures = new Map<string, LoadFailure>();
  /** By file. Other programs print `error:` too, so these count only once cargo has given its verdict. */
  const errors = new Map<string, string>();
  return {
    sections: {
      opening: /error(?:\[E\d+\])?: /,
      open(line) {
        const crate = VERDICT.exec(line)?.[1];
        if (crate) {
          for (const [file, message] of errors)
            failures.set(file, { runner: 'cargo test', suite: file, file, message });
          // The linker's errors have no file.
          if (failures.size === 0) failures.set(crate, { runner: 'cargo test', suite: crate, message: line });
          errors.clear();
          return () => false;
        }
        let file: string | undefined;
        return (next) => {
          if (file) errors.set(file, extend(errors.get(file), `${next}\n`));
          else {
            file = /^ *--> (.+):\d+:\d+$/.exec(detach(next))?.[1];
            if (file) errors.set(file, extend(errors.get(file), `${line}\n${next}\n`));
          }
          return file !== undefined && next !== '';
        };
      },
    },
    finish: () => [{ loadFailures: [...failures.values()] }],
  };
}
