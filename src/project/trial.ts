// One pass of the gates over one commit, with no judgement on what it shows.

import path from 'node:path';
import { difference, uniq } from 'es-toolkit';
import type { Revision } from '../git/change.ts';
import { GATES, type Gate } from '../toolchains/kind.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { combine, failedGate, type GateResult, testGateOf } from './gate-result.ts';
import { isSetUpFor, reserveCaches, rewrittenBySetup, setUpCheckout } from './installation.ts';
import { failuresIn } from './names.ts';
import { findReach, type Reach } from './reach.ts';
import { loadRecord } from './records.ts';
import { trustingOnlyLoneFailures } from './side-by-side.ts';
import { gatesOf, type Narrowing, runSuiteGate, type SuiteRun } from './suite-runs.ts';
import { PORT_TAKEN } from './symptoms.ts';
import { type Series, startTrace } from './trace.ts';
import { type Variation, vary } from './variation.ts';

export interface Trial {
  /** Up to the first that failed. */
  gates: GateResult[];
  /** Empty where the runner's results cannot be read. */
  tests: TestCase[];
  /** Tracked files that setup changed, and test code that running the tests changed or removed. */
  rewritten: string[];
}

export interface TrialOptions extends Narrowing {
  gates?: readonly Gate[];
  /** It is set up as the commit itself, which saves a setup for each variation. */
  variation?: Variation | undefined;
  /** For instrumented code: the number of the mutant that is on, or 0. */
  mutant?: number | Series;
  /** What an earlier trial of the same files made. It stays, and so nothing is built. */
  built?: string[] | undefined;
  /** It should fail, so it might as well run alone from the start. */
  isMeantToFail?: boolean;
}

export const WITHOUT_LINT: Gate[] = ['build', 'test'];

/** Runs setup as needed and then the gates that the change can affect, in the checkout that no agent is given. */
export async function runTrial(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  options: TrialOptions = {},
): Promise<Trial> {
  const { variation, built, mutant = 0, isMeantToFail = false } = options;
  const checkout = workspace.checkout('gates');
  const varied = variation && (await vary(workspace, revision, variation));
  const actual = { ...revision, commit: varied?.commit ?? revision.commit };
  const reach = await findReach(
    workspace.store,
    workspace.suites,
    variation?.files || variation?.commit ? actual : revision,
  );
  const spared = difference(workspace.suites, reach.affected);

  const reset = (): Promise<void> => workspace.reset(checkout, actual, built);
  if (varied && (await isSetUpFor(workspace, checkout, revision, spared))) {
    await reserveCaches(workspace, checkout, revision);
    await reset();
  } else {
    const setup = combine(await setUpCheckout(workspace, checkout, revision, logDir, { fresh: true, spared }));
    if (setup?.status === 'failed') return { gates: [setup], tests: [], rewritten: [] };
    if (actual.commit !== revision.commit) await reset();
  }

  const carried = await testsOnBase(workspace, revision.base, spared);
  const gates = options.gates ?? (built ? ['test'] : variation ? WITHOUT_LINT : GATES);
  const runOnly = async (only: TestCase[] | undefined): Promise<Trial> => {
    startTrace(checkout, mutant);
    const trial = await runGatesOnce(workspace, reach, carried, logDir, { ...options, gates, only }, varied?.commands);
    // A runner that selects in a way that we do not know finds nothing, which must not pass for a result.
    const foundNone = trial.tests.length === 0 && testGateOf(trial)?.status === 'passed' && typeof mutant === 'number';
    return only?.length && foundNone ? runOnly(undefined) : trial;
  };
  const run = (): Promise<Trial> => runOnly(options.only);
  return trustingOnlyLoneFailures(workspace, {
    run,
    runAgain: () => reset().then(run),
    hasFailed: (trial) => failedGate(trial.gates) !== undefined || failuresIn(trial).length > 0,
    hasCollided: (trial) =>
      PORT_TAKEN.test([failedGate(trial.gates)?.failure, ...failuresIn(trial).map(({ message }) => message)].join()),
    isMeantToFail,
  });
}

async function runGatesOnce(
  workspace: Workspace,
  { affected, needed }: Reach,
  carried: Map<Suite, TestCase[]>,
  logDir: string,
  { gates: names = GATES, ...narrowing }: TrialOptions,
  testCommands: string[] = [],
): Promise<Trial> {
  const checkout = workspace.checkout('gates');
  const isAskedFor = ({ name }: Suite): boolean =>
    narrowing.only?.some(({ project = name }) => project === name) ?? true;
  const tested = workspace.suites.filter((suite) => !carried.has(suite) && isAskedFor(suite));
  const suitesFor = { build: uniq([...needed, ...tested]), lint: affected, test: tested };
  const runs: SuiteRun[] = [];
  for (const name of names) {
    if (failedGate(gatesOf(runs))) break;
    for (const suite of workspace.suites.filter((one) => one.commands[name] && suitesFor[name].includes(one))) {
      // A linter that fixes what it finds must not be what makes the tests pass.
      if (runs.length > 0) await workspace.revert(checkout);
      const test = testCommands[workspace.suites.indexOf(suite)] ?? suite.commands.test;
      runs.push(
        await runSuiteGate(
          workspace,
          checkout,
          { ...suite, commands: { ...suite.commands, test } },
          name,
          logDir,
          narrowing,
        ),
      );
    }
  }
  const hasTested = runs.some(({ gate }) => gate.name === 'test');
  return {
    gates: gatesOf(runs),
    tests: [...runs.flatMap(({ tests }) => tests), ...(hasTested ? [...carried.values()].flat() : [])],
    rewritten: [...rewrittenBySetup(checkout), ...runs.flatMap(({ rewritten }) => rewritten)],
  };
}

/** The base's results stand for the suites that the change cannot affect, unless they are missing or must be mended. */
async function testsOnBase(workspace: Workspace, base: string, spared: Suite[]): Promise<Map<Suite, TestCase[]>> {
  const record = spared.length > 0 ? await loadRecord(workspace, base) : undefined;
  const entries = spared.map((suite): [Suite, TestCase[]] => [
    suite,
    record?.tests.filter(({ project }) => project === suite.name) ?? [],
  ]);
  return new Map(
    entries.filter(([suite, tests]) => tests.length > 0 && (suite.isTolerated || failuresIn({ tests }).length === 0)),
  );
}

/** Where the output of a rerun goes. They count from 1. */
export function againDir(logDir: string, rerun: number): string {
  return path.join(logDir, rerun === 1 ? 'again' : `again-${rerun}`);
}
