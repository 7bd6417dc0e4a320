// Whose fault a failed test is. It is the change's if it fails again there, and never on the base.
import { uniqBy } from 'es-toolkit';
import type { TestCase } from '../toolchains/results/test-case.ts';
import { familyOf, isAmong, isNotAmong, keyOf } from './names.ts';

/** A test may pass alone and fail among the others, so only a whole run can clear it. */
const RERUNS = ['alone', 'alone', 'alone', 'whole', 'whole'] as const;
/** How often a test must pass on the base to be called steady there: more often if it is erratic on the change. */
const BASE_RERUNS = { alwaysFailing: 2, erratic: 4 };

/** Stands for a failure of the command that no test accounts for, such as a crash or a coverage limit. */
export const THE_COMMAND: TestCase = { runner: '', suite: '', name: 'the test command itself', status: 'failed' };

/** What one run of the tests showed, less the failures that are tolerated. */
export interface Sighting {
  failed: TestCase[];
  passed: TestCase[];
}

export interface Inquiry {
  first: Sighting;
  /** What the base's record already says. */
  base: { passed: TestCase[]; flaky: TestCase[] };
  /** Without `only`, all the tests run. */
  rerun(side: 'change' | 'base', only?: TestCase[]): Promise<Sighting>;
}

export interface Blame {
  /** The change's fault. */
  guilty: TestCase[];
  /** Those that passed at least once on the change. */
  erratic: TestCase[];
}

export async function assignBlame({ first, base, rerun }: Inquiry): Promise<Blame> {
  const sightings = [first];
  // A race in a test with parameters hits other cases on each run.
  const flakyFamilies = new Set(base.flaky.map(familyOf));
  const isFlakyOnBase = (test: TestCase): boolean => flakyFamilies.has(familyOf(test));
  const suspects = (): TestCase[] =>
    uniqBy(
      sightings.flatMap(({ failed }) => failed),
      keyOf,
    );
  const erratic = (): TestCase[] => suspects().filter(isAmong(sightings.flatMap(({ passed }) => passed)));

  const scopes = [...RERUNS];
  let earlier: TestCase[] = [];
  for (const [index, scope] of scopes.entries()) {
    earlier = suspects();
    const sighting = await rerun('change', scope === 'alone' ? earlier : undefined);
    sightings.push(sighting);
    const again = sighting.failed.filter(isAmong(earlier)).filter((test) => !isFlakyOnBase(test));
    // A test that the base lacks or fails needs no second opinion.
    const isPlain = again.some(isNotAmong([THE_COMMAND, ...base.passed]));
    const tries = isPlain ? 0 : again.some(isAmong(erratic())) ? BASE_RERUNS.erratic : BASE_RERUNS.alwaysFailing;
    const steady = await neverFailing(again, tries, (tests) => rerun('base', scope === 'alone' ? tests : undefined));
    if (steady.length > 0) return { guilty: steady, erratic: erratic() };
    for (const test of again) flakyFamilies.add(familyOf(test));
    if (scope === 'whole' && sighting.failed.length === 0) return { guilty: [], erratic: suspects() };
    // A test that first fails in the last rerun gets its own second chance.
    if (index === RERUNS.length - 1 && sighting.failed.some(isNotAmong(earlier))) scopes.push('whole');
  }
  // Flaky on the base excuses a test that is flaky on the change, but not one that never passes there.
  const lastFailed = (sightings.at(-1) as Sighting).failed.filter(isAmong(earlier));
  const isExcused = isAmong(erratic().filter(isFlakyOnBase));
  return { guilty: lastFailed.filter((test) => !isExcused(test)), erratic: erratic() };
}

async function neverFailing(
  tests: TestCase[],
  tries: number,
  run: (tests: TestCase[]) => Promise<Sighting>,
): Promise<TestCase[]> {
  let steady = tests;
  for (let tried = 0; tried < tries && steady.length > 0; tried += 1)
    steady = steady.filter(isNotAmong((await run(steady)).failed));
  return steady;
}
