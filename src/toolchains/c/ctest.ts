// Read from the output, because the `test` target that CMake generates calls ctest by its full path.
import { escapeRegExp } from 'es-toolkit';
import { detach, extend } from '../results/messages.ts';
import type { Reader, Runner } from '../results/runner.ts';
import type { TestCase } from '../results/test-case.ts';

const NAME = 'CTest';
const START = /^ +Start +(\d+): (.+)$/;
const RESULT = /^ *(?:\d+\/\d+ +)?Test +#(\d+): (.+?) \.*(?: {3}|\*{3})(\S.*?) +[\d.]+ sec$/;
const END = /^\d+% tests passed/;

export const ctest: Runner = {
  name: NAME,
  shims: ['ctest'],
  selector: ({ name }) => escapeRegExp(name),
  environment: (_run, base): Record<string, string> =>
    base.CTEST_OUTPUT_ON_FAILURE ? {} : { CTEST_OUTPUT_ON_FAILURE: '1' },
  reader,
};

function reader(): Reader {
  const runs: Map<string, TestCase>[] = [];
  return {
    sections: {
      opening: / +Start +\d+: /,
      open(first) {
        const tests = new Map<string, TestCase>();
        runs.push(tests);
        const take = sectionFor(tests);
        take(first);
        return take;
      },
    },
    finish: () => runs.map((tests) => ({ tests: [...tests.values()] })),
  };
}

/** Fills `tests`, by number. */
function sectionFor(tests: Map<string, TestCase>): (line: string) => boolean {
  let failed: TestCase | undefined;
  let isNested = false;
  return (line) => {
    const [, number, name, outcome] = START.exec(line) ?? RESULT.exec(line) ?? [];
    if (number && name && !isNested) {
      const test: TestCase = { runner: NAME, suite: '', name: detach(name), ...resultOf(outcome) };
      tests.set(detach(number), test);
      failed = outcome && test.status === 'failed' ? test : undefined;
    } else if (END.test(line) && !isNested) return false;
    else if (failed) {
      isNested = line.startsWith('Test project ') || (isNested && !/^\d+% tests passed|^No tests were/.test(line));
      failed.message = extend(failed.message, `${line}\n`);
    }
    return true;
  };
}

function resultOf(outcome: string | undefined): Pick<TestCase, 'status' | 'message' | 'unfinished'> {
  if (!outcome) return { status: 'failed', unfinished: true };
  if (outcome === 'Passed') return { status: 'passed' };
  return /^Skipped|Disabled/.test(outcome)
    ? { status: 'skipped' }
    : { status: 'failed', message: extend('', `${outcome}\n`) };
}
