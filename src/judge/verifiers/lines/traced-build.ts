// Builds the change once, with its branches traced and its mutants behind a switch, and runs some tests on it.
// That run tells which tests reach each branch, and is the control for the mutants: it shows that those tests pass so.

import path from 'node:path';
import { groupBy, memoize, uniq } from 'es-toolkit';
import type { Mutant } from '../../../mutation/changed-branch.ts';
import { canSwitch, canTrace, instrument, mutantsAt } from '../../../mutation/instrument.ts';
import { failedGate, testGateOf } from '../../../project/gate-result.ts';
import { madeSinceSetup } from '../../../project/installation.ts';
import { noteUnbuilt } from '../../../project/lean.ts';
import { failuresIn, isAmong, withStatus } from '../../../project/names.ts';
import type { TestRecord } from '../../../project/records.ts';
import { cannotLoad } from '../../../project/symptoms.ts';
import { readTrace, type Trace, traceDirOf } from '../../../project/trace.ts';
import type { Trial, TrialOptions } from '../../../project/trial.ts';
import { WITHOUT_LINT } from '../../../project/trial.ts';
import { hasOtherSteps, type Variation } from '../../../project/variation.ts';
import type { Gate } from '../../../toolchains/kind.ts';
import type { TestCase } from '../../../toolchains/results/test-case.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { withNeighbors } from '../../test-side/own-tests.ts';
import type { Candidate } from '../../verifier.ts';
import type { Target } from './fate.ts';

const MOST_SWITCHED = 5;
const MOST_REPAIRS = 2;
const SLOW_BUILD_SECONDS = 2;
/** No branch has this number. */
const LOADING = 65_535;

export interface Laboratory {
  workspace: Workspace;
  candidate: Candidate;
  record: TestRecord;
  run(options: TrialOptions): Promise<Trial>;
}

export interface TracedBuild {
  /** Those of the tests that passed on it. */
  witnesses: TestCase[];
  /** The tests that run a branch. Nothing if no test does, and `unknown` if the branch is not traced. */
  reaching(target: Target): TestCase[] | 'unknown' | undefined;
  /** False if nothing at all was noted. */
  hasSpoken: boolean;
  /** The mutants that it holds, each with its number. */
  switches: Map<Mutant, number>;
  /** For running one of those. */
  again: TrialOptions;
  /** For a mutant that needs a build of its own. */
  anew(files: Record<string, string>): TrialOptions;
  seconds: number;
}

/** What goes into a build, and which steps it takes. */
interface Recipe {
  traced: Target[];
  mutants: Mutant[];
  steps: Variation['steps'];
  gates: Gate[];
}

/** Does without whatever keeps the tests from passing. Gives nothing if they do not even as they are. */
export async function buildTraced(
  lab: Laboratory,
  targets: Target[],
  tests: TestCase[],
  only: TestCase[] | undefined,
): Promise<TracedBuild | undefined> {
  const checkout = lab.workspace.checkout('gates');
  const passedIn = (trial: Trial): TestCase[] => tests.filter(isAmong(withStatus(trial.tests, 'passed')));
  const isSound = (trial: Trial): boolean =>
    lab.record.tests.length === 0
      ? !failedGate(trial.gates)
      : passedIn(trial).length > 0 && !cannotLoad(trial, lab.record);

  let recipe: Recipe | undefined = firstRecipe(targets, lab.record, only);
  for (let repairs = 0; recipe; ) {
    const { steps, gates }: Recipe = recipe;
    const [numbers, switches] = [numbered(recipe.traced), numbered(recipe.mutants)];
    const files = instrumented(numbers, switches, traceDirOf(checkout));
    const trial = await lab.run({ variation: { files, steps }, only, gates });
    const [trace, witnesses] = [readTrace(checkout), passedIn(trial)];
    const isUnbuilt = !gates.includes('build');
    // Tests that read a committed build pass without a new one, but leave no trace.
    if (isUnbuilt && (trace.size === 0 || witnesses.length < tests.length)) recipe = { ...recipe, gates: WITHOUT_LINT };
    else if (!isSound(trial)) recipe = simpler(recipe, repairs++ < MOST_REPAIRS ? mutantsNamedIn(trial, files) : []);
    else {
      if (isUnbuilt) await noteUnbuilt(lab.workspace, lab.candidate.commit, lab.record, tests);
      const reaching = reachingIn(trace, numbers, tests);
      const anew: TracedBuild['anew'] = (others) => ({ variation: { files: others, steps }, gates });
      const isNeeded = targets.some(
        (target) => reaching(target) && target.branch.mutants.some((one) => switches.has(one)),
      );
      const passes = (next: Trial): boolean => isSound(next) && witnesses.every(isAmong(passedIn(next)));
      const again = (isNeeded && (await howToRunAgain(lab, { files, steps }, only, passes))) || anew(files);
      return {
        witnesses,
        reaching,
        hasSpoken: trace.size > 0,
        switches,
        again,
        anew,
        seconds: testGateOf(trial)?.seconds ?? 0,
      };
    }
  }
  return undefined;
}

function firstRecipe(targets: Target[], record: TestRecord, only: TestCase[] | undefined): Recipe {
  const traced = targets.filter(({ file, branch }) => canTrace(file.analysis, branch));
  const mutants = traced.flatMap(({ file, branch }) =>
    branch.mutants.filter((mutant) => canSwitch(file.analysis, mutant)).slice(0, MOST_SWITCHED),
  );
  const secondsOf = (gate: Gate): number => record.gates.find(({ name }) => name === gate)?.seconds ?? 0;
  const isBuildSlow = secondsOf('build') > Math.max(SLOW_BUILD_SECONDS, only ? 0 : secondsOf('test'));
  return { traced, mutants, steps: 'lenient', gates: isBuildSlow && record.tests.length > 0 ? ['test'] : WITHOUT_LINT };
}

/** `broken` are the numbers of the mutants that do not compile. */
function simpler(recipe: Recipe, broken: number[]): Recipe | undefined {
  const { traced, mutants, steps } = recipe;
  if (broken.length > 0) return { ...recipe, mutants: mutants.filter((_, index) => !broken.includes(index + 1)) };
  if (mutants.length > 0) return { ...recipe, mutants: [] };
  if (traced.length > 0) return { ...recipe, traced: [] };
  return steps && { ...recipe, steps: undefined };
}

function reachingIn(trace: Trace, numbers: Map<Target, number>, tests: TestCase[]): TracedBuild['reaching'] {
  const testsNamed = memoize((name: string) => namedBy(name, tests));
  return (target) => {
    const number = numbers.get(target);
    if (number === undefined) return 'unknown';
    const named = [...(trace.get(number) ?? [])].flatMap((name) => testsNamed(name));
    return trace.has(number) ? withNeighbors(named, tests) : undefined;
  };
}

/** With what was just built, and only the runner, if the tests still pass so. */
async function howToRunAgain(
  lab: Laboratory,
  variation: Variation,
  only: TestCase[] | undefined,
  passes: (trial: Trial) => boolean,
): Promise<TrialOptions | undefined> {
  const { workspace, candidate } = lab;
  const built = await madeSinceSetup(workspace.checkout('gates'));
  const again: TrialOptions = { variation: { ...variation, steps: variation.steps && 'bare' }, built };
  const isTheSame = built.length === 0 && !(await hasOtherSteps(workspace, candidate));
  return isTheSame || passes(await lab.run({ ...again, only })) ? again : undefined;
}

function numbered<Item>(items: Item[]): Map<Item, number> {
  return new Map(items.map((item, index) => [item, index + 1]));
}

function instrumented(
  targets: Map<Target, number>,
  switches: Map<Mutant, number>,
  dir: string,
): Record<string, string> {
  const byFile = Object.entries(groupBy([...targets], ([{ file }]) => file.path));
  return Object.fromEntries(
    byFile.map(([file, own], index) => {
      const branches = new Map(own.map(([{ branch }, number]) => [branch, number]));
      const held = own.flatMap(([{ branch }]) => branch.mutants).filter((mutant) => switches.has(mutant));
      const mutants = new Map(held.map((mutant) => [mutant, switches.get(mutant) as number]));
      const { analysis } = (own[0] as [Target, number])[0].file;
      return [file, instrument(analysis, { name: `_autoresearch${index}`, dir, loading: LOADING, branches, mutants })];
    }),
  );
}

/** By the lines that a compiler complains of. */
function mutantsNamedIn(trial: Trial, files: Record<string, string>): number[] {
  const output = [failedGate(trial.gates)?.failure, ...failuresIn(trial).map(({ message }) => message)].join('\n');
  const places = [...output.matchAll(/([^\s/:(]+)[:(][[\s]?(\d+)/g)];
  return uniq(
    Object.entries(files).flatMap(([file, text]) =>
      mutantsAt(
        text,
        places.flatMap(([, name, line]) => (name === path.posix.basename(file) ? Number(line) : [])),
      ),
    ),
  );
}

/** A trace names a test by its file, its function or its class. A name that fits none may be any. */
function namedBy(name: string, tests: TestCase[]): TestCase[] {
  const named = tests.filter(
    ({ file, suite, name: own }) =>
      own === name ||
      suite.replace(/\$.*/, '') === name ||
      (file && (name.endsWith(`/${file}`) || `/${file}`.endsWith(`/${name}`))),
  );
  return name && named.length > 0 ? named : tests;
}
