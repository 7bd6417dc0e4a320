// Runs the change's tests on the base's code, and tells a test that fails there from everything else that can go wrong.

import path from 'node:path';
import type { Revision } from '../../git/change.ts';
import type { GateResult } from '../../project/gate-result.ts';
import { describeFailure, failedGate, testGateOf } from '../../project/gate-result.ts';
import { leanTrial } from '../../project/lean.ts';
import { failuresIn, isAmong, isLoadFailure, isNotAmong, without } from '../../project/names.ts';
import type { TestRecord } from '../../project/records.ts';
import { patienceFor } from '../../project/records.ts';
import { cannotLoad, INTERFERENCE, mishapIn, PORT_TAKEN } from '../../project/symptoms.ts';
import type { Trial } from '../../project/trial.ts';
import { againDir, runTrial, type TrialOptions } from '../../project/trial.ts';
import { Fault } from '../../support/errors.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { ownTests } from '../test-side/own-tests.ts';
import type { TestSideFile } from '../test-side/test-side.ts';

export interface OldCodeTest {
  workspace: Workspace;
  /** The base's code with the change's tests. */
  revision: Revision;
  base: TestRecord;
  change: TestRecord;
  /** The tests whose failure would mean something: steady, passing on the change, and not failing on the base. */
  witnesses: TestCase[];
  testSide: TestSideFile[];
  logDir: string;
}

/** `tests` is empty where the runner's results cannot be read. */
export type OldCodeResult = { fails: true; tests: TestCase[]; how: Failing } | { fails: false; trial: Trial };

export type Failing = 'fail' | 'hang' | 'load';

export async function tryOnOldCode(setting: OldCodeTest): Promise<OldCodeResult> {
  const { base, change, testSide } = setting;
  const only = ownTests(change.tests, base.tests, testSide);
  const found = await tryTests(setting, only);
  const mayShowElsewhere = only && only.length < change.tests.length && changesData(setting);
  return !found.fails && mayShowElsewhere ? tryTests(setting, undefined) : found;
}

async function tryTests(all: OldCodeTest, only: TestCase[] | undefined): Promise<OldCodeResult> {
  const setting = only ? { ...all, witnesses: all.witnesses.filter(isAmong(only)) } : all;
  const { workspace, revision, base, change, logDir } = setting;
  const timeout = patienceFor(change, workspace.project.settings, 10_000, 2);
  const options: TrialOptions = { ...leanTrial(change, only), timeout };
  const trial = await runTrial(workspace, revision, logDir, { ...options, isMeantToFail: true });
  const isNamed = change.tests.length > 0;
  const suspects = suspectsIn(trial, setting);
  const isFailing = (run: Trial, tests: TestCase[]): boolean =>
    isNamed ? tests.length > 0 : failedGate(run.gates) !== undefined && failedGate(run.gates)?.name !== 'setup';
  const failing = (run: Trial, tests: TestCase[]): OldCodeResult => {
    const hasRun = tests.some(isAmong(failuresIn(run)));
    return {
      fails: true,
      tests,
      how: failedGate(run.gates)?.timedOut ? 'hang' : !hasRun && cannotLoad(run, base) ? 'load' : 'fail',
    };
  };
  if (!isFailing(trial, suspects) && !mishapIn(trial)) return { fails: false, trial };
  // A hang counts at once if it is seen to be in one of the change's own tests.
  const isOwnHang = only && failedGate(trial.gates)?.timedOut && suspects.some(isAmong(failuresIn(trial)));
  const beyondDoubt = mishapIn(trial) && !isOwnHang ? [] : suspects.filter(isBeyondDoubt(trial, setting));
  if (beyondDoubt.length > 0 || (!isNamed && isPlainFailure(trial, setting))) return failing(trial, beyondDoubt);

  // It counts if it happens again, while the base by itself is as it was.
  const control = await runTrial(workspace, { ...revision, commit: revision.base }, path.join(logDir, 'base'), options);
  const again = await runTrial(workspace, revision, againDir(logDir, 1), { ...options, isMeantToFail: true });
  const isControlSound = !mishapIn(control) && (isNamed || !failedGate(control.gates));
  if (!isControlSound && mishapIn(again) && !mishapIn(base)) {
    throw new Fault(
      `The change's tests could not be tried on the base's code.\n${describeFailure(mishapIn(again) as GateResult)}`,
      'Run the same command again once that works; the work so far is kept.',
    );
  }
  const tests = suspectsIn(again, setting)
    .filter(mishapIn(trial) ? () => true : isAmong(suspects))
    .filter(isNotAmong(failuresIn(control)));
  const isRepeated = !mishapIn(again) || failedGate(trial.gates)?.timedOut === true;
  const isInterference = INTERFERENCE.test(failedGate(again.gates)?.failure ?? '') && !isNamed;
  const counts = isControlSound && isRepeated && !isInterference && isFailing(again, tests);
  return counts ? failing(again, tests) : { fails: false, trial: again };
}

/** Changed data, snapshots and helpers can make any test fail. */
function changesData({ testSide, change }: OldCodeTest): boolean {
  return testSide.some(({ path, kind }) => kind !== 'inline' && !change.tests.some(({ file }) => file === path));
}

/** The change's own tests that failed, or that a failure kept from running. */
function suspectsIn(trial: Trial, setting: OldCodeTest): TestCase[] {
  const { base, witnesses, testSide } = setting;
  const failed = failedGate(trial.gates);
  if (failed?.name === 'setup') return [];
  const fresh = without(witnesses, base.tests);
  const isFresh = isAmong(fresh);
  const isEdited = ({ file }: TestCase): boolean =>
    testSide.some(({ path, status }) => (file ? path === file : status !== 'added'));
  const mayBeAny = changesData(setting);
  const failing = witnesses
    .filter(isAmong(failuresIn(trial).filter(({ message = '' }) => !PORT_TAKEN.test(message))))
    .filter((test) => isFresh(test) || isEdited(test) || mayBeAny);
  if (failing.length > 0 || !failed) return failing;
  const newFailures = without(failuresIn(trial), failuresIn(base));
  if (newFailures.length > 0 && !newFailures.some(isLoadFailure)) return [];
  const absent = witnesses.filter(isNotAmong(trial.tests));
  return absent.some(isFresh) ? absent.filter(isFresh) : absent.filter(isEdited);
}

/** On the usual path the proof takes one run. */
function isBeyondDoubt(trial: Trial, { base, witnesses }: OldCodeTest): (test: TestCase) => boolean {
  const failures = without(failuresIn(trial), failuresIn(base));
  const hasFailed = isAmong(failures.filter(({ message = '' }) => !INTERFERENCE.test(message)));
  const fresh = without(witnesses, base.tests);
  const isFresh = isAmong(fresh);
  // An old test that fails while every new one passes is more likely to be flaky than to be what the change meant.
  return (test) => (hasFailed(test) ? isFresh(test) || fresh.length === 0 : cannotLoad(trial, base));
}

function isPlainFailure(trial: Trial, { base, change }: OldCodeTest): boolean {
  const isErratic = [base, change].some((record) => testGateOf(record)?.status !== 'passed');
  return !mishapIn(trial) && !isErratic && !INTERFERENCE.test(failedGate(trial.gates)?.failure ?? '');
}
