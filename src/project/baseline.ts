// The gates on the base: what a change is compared with.

import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { Fault } from '../support/errors.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { GateResult } from './gate-result.ts';
import { describeFailure, failedGate, testGateOf } from './gate-result.ts';
import { madeSinceSetup } from './installation.ts';
import { failuresIn, isAmong, isNotAmong, isWholeSuite, keyOf, loadsNothing } from './names.ts';
import type { TestRecord } from './records.ts';
import { asFailed, asFlaky, asPassed, keepRecord, loadRecord } from './records.ts';
import { refusalFor } from './remedies.ts';
import { mishapIn } from './symptoms.ts';
import type { Trial } from './trial.ts';
import { againDir, runTrial, WITHOUT_LINT } from './trial.ts';

const MOST_RERUNS = 2;

const NO_RESULTS =
  'The result of each test cannot be read from the test command, so only its exit code is judged. Use a runner that docs/project.md#test-results lists, have it print TAP, or set tests.report to the JUnit XML that it writes.';

/** Before any agent is paid. A tree that passed these commands before is not run again. */
export async function runBaseline(
  workspace: Workspace,
  base: string,
  logDir: string,
): Promise<{ gates: GateResult[]; cached: boolean; notes: string[] }> {
  const known = await loadRecord(workspace, base);
  if (known && !failedGate(known.gates) && failuresIn(known).every((test) => isInToleratedSuite(workspace, test)))
    return { gates: [], cached: true, notes: notesOn(known) };
  const record = await examineBase(workspace, base, logDir);
  const { allowRedBase, tests } = workspace.project.settings;
  const failed = failedGate(record.gates);
  const failures = failuresIn(record);
  const isOnlyTests =
    failed?.name === 'test' &&
    !failed.timedOut &&
    failures.length > 0 &&
    !failures.some(isWholeSuite) &&
    !loadsNothing(record);
  if (!failed || allowRedBase || (isOnlyTests && tests.baseFailures === 'tolerate'))
    return { gates: record.gates, cached: false, notes: notesOn(record) };
  throw refusalFor(failed, { workspace, logDir, isOnlyTests });
}

/** Whether a test that fails on the base may go on failing. */
export function isTolerated(workspace: Workspace, test: TestCase): boolean {
  const mayAll = workspace.project.settings.tests.baseFailures === 'tolerate';
  return !isWholeSuite(test) && (mayAll || isInToleratedSuite(workspace, test));
}

function isInToleratedSuite({ suites }: Workspace, { project }: TestCase): boolean {
  return suites.some(({ name, isTolerated }) => name === project && isTolerated);
}

/** From the baseline, unless the base has moved since. `logDir` is the candidate's. */
export async function recordOfBase(workspace: Workspace, base: string, logDir: string): Promise<TestRecord> {
  const { allowRedBase } = workspace.project.settings;
  const known = await loadRecord(workspace, base);
  if (known && (allowRedBase || !mishapIn(known))) return known;
  const record = await examineBase(workspace, base, path.join(logDir, 'base'));
  const mishap = mishapIn(record);
  if (!mishap || allowRedBase) return record;
  throw new Fault(
    `The base's tests could not be run, so the change cannot be compared with it.\n${describeFailure(mishap)}`,
    'Run the same command again once that works; the work so far is kept.',
  );
}

async function examineBase(workspace: Workspace, base: string, logDir: string): Promise<TestRecord> {
  const revision = { base, commit: base };
  workspace.forgetChanges(revision);
  const first = await runTrial(workspace, revision, logDir);
  const lintFailed = failedGate(first.gates)?.name === 'lint';
  const trials = [lintFailed ? await runTrial(workspace, revision, logDir, { gates: WITHOUT_LINT }) : first];
  const reruns = trials[0]?.tests.length ? MOST_RERUNS : 1;
  while (trials.length <= reruns && deservesRerun(trials.at(-1) as Trial))
    trials.push(await runTrial(workspace, revision, againDir(logDir, trials.length), { gates: WITHOUT_LINT }));

  const last = trials.at(-1) as Trial;
  const failing = trials.reduce((tests, trial) => tests.filter(isAmong(failuresIn(trial))), failuresIn(last));
  const flaky = uniqBy(trials.flatMap(failuresIn), keyOf).filter(isNotAmong(failing));
  const testGate = testGateOf(last) ?? testGateOf(trials[0] as Trial);
  const gates = first.gates.filter(({ name }) => name !== 'test');
  if (testGate) {
    const isOnlyFlaky = failing.length === 0 && failuresIn(last).length > 0 && !testGate.timedOut;
    const isGreen = testGate.status === 'passed' || isOnlyFlaky;
    gates.push(!isGreen ? asFailed(testGate, failing) : trials.length > 1 ? asFlaky(testGate, flaky) : testGate);
  }
  const byProducts = await madeSinceSetup(workspace.checkout('gates'));
  const record = { gates, tests: asPassed(last.tests, flaky), flaky, rewritten: last.rewritten, byProducts };
  await keepRecord(workspace, base, record);
  return record;
}

function deservesRerun(trial: Trial): boolean {
  const gate = testGateOf(trial);
  return gate?.status === 'failed' && !gate.timedOut;
}

function notesOn(record: TestRecord): string[] {
  const unread = record.tests.filter(isWholeSuite).map(({ project }) => `${project}: ${NO_RESULTS}`);
  return testGateOf(record) && record.tests.length === 0 ? [NO_RESULTS] : unread;
}
