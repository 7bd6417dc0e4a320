import { tidy } from '../../toolchains/results/messages.ts';
import type { Readout } from '../../toolchains/results/runner.ts';
import type { LoadFailure, TestCase, TestReport } from '../../toolchains/results/test-case.ts';

const UNFINISHED = 'It had not finished when its process ended.';

/** Makes one report of what all readers found, each reader's in a list of its own. */
export function mergeReadouts(byReader: Readout[][], checkoutDir: string): TestReport {
  let tests: TestCase[] = [];
  let loadFailures: LoadFailure[] = [];
  for (const all of byReader) {
    const known = new Set(all.some(({ mayRepeat }) => mayRepeat) ? keysOf(tests, loadFailures) : []);
    const fresh = all.filter((readout) => !readout.mayRepeat || !repeats(readout.tests ?? [], known));
    tests = tests.concat(fresh.flatMap((readout) => readout.tests ?? []));
    loadFailures = loadFailures.concat(fresh.flatMap((readout) => readout.loadFailures ?? []));
  }
  for (const failure of loadFailures) failure.message = tidy(failure.message, checkoutDir);
  for (const test of tests.filter(({ status }) => status === 'failed'))
    test.message = tidy(`${test.unfinished ? UNFINISHED : ''}\n${test.message ?? ''}`, checkoutDir);
  return { tests, loadFailures };
}

/** Each format joins groups and names in its own way, so only letters and digits are compared. */
function keyOf(name: string): string {
  return name.replace(/[^\p{L}\p{N}]+/gu, '');
}

function ownName(name: string): string {
  return name.split(/ > |::/).at(-1) ?? name;
}

function* keysOf(tests: TestCase[], loadFailures: LoadFailure[]): Iterable<string> {
  for (const { suite, name } of tests) yield* [name, ownName(name), suite + name].map(keyOf);
  for (const { suite } of loadFailures) yield* [suite, suite.replace(/\.\w+$/, '')].map(keyOf);
}

/** A report or stream comes from one runner, so it is judged whole. One shared name is chance; most of them are not. */
function repeats(tests: TestCase[], known: Set<string>): boolean {
  return known.size > 0 && tests.filter(({ name }) => known.has(keyOf(name))).length > tests.length / 2;
}
