// Choosing a few tests to run. They go by whole files, since a test often depends on those before it.
import { homeOf, isAmong, without } from '../../project/names.ts';
import { canSelect } from '../../project/recording/recording.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';

/** Those of `all` that share a file with one of `some`. */
export function withNeighbors(some: TestCase[], all: TestCase[]): TestCase[] {
  const homes = new Set(some.map(homeOf));
  return all.filter((test) => homes.has(homeOf(test)));
}

/** The tests in the files that the change added a test to or edited. Nothing if there are none, or they cannot run alone. */
export function ownTests(tests: TestCase[], onBase: TestCase[], edited: { path: string }[]): TestCase[] | undefined {
  const isFresh = isAmong(without(tests, onBase));
  const own = withNeighbors(
    tests.filter((test) => isFresh(test) || edited.some(({ path }) => path === test.file)),
    tests,
  );
  return canSelect(own) ? own : undefined;
}
