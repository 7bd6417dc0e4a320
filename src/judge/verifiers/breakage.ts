// Runs the base's tests and settings on the new code, and finds what breaks.

import path from 'node:path';
import type { ChangedFile } from '../../git/change.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { failedGate, type GateResult } from '../../project/gate-result.ts';
import { recordOfChange, runGates } from '../../project/gates.ts';
import { leanTrial } from '../../project/lean.ts';
import {
  failuresIn,
  isAmong,
  isLoadFailure,
  isNotAmong,
  isWholeSuite,
  listTests,
  withStatus,
} from '../../project/names.ts';
import { canSelect } from '../../project/recording/recording.ts';
import { type TrialOptions, WITHOUT_LINT } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import { GATES } from '../../toolchains/kind.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { changedFileOf, findLost } from '../test-side/renames.ts';
import { type TestSideFile, testFilesIn } from '../test-side/test-side.ts';
import type { Candidate } from '../verifier.ts';

export interface Breakage {
  /** The new code with the base's tests. */
  commit: string;
  /** Those that passed on the base, and fail there. */
  tests: TestCase[];
  /** Where no single test can be named: the edited files that may be the reason, each with what went wrong. */
  files: { file: TestSideFile; gate: string; failure: string }[];
}

type Restored = Awaited<ReturnType<typeof runGates>> & { commit: string };

export async function findBreakage(
  session: Session,
  candidate: Candidate,
  touched: TestSideFile[],
  added: TestSideFile[],
): Promise<Breakage> {
  const { workspace } = session;
  const { base, logDir } = candidate;
  const [before, after] = [await recordOfBase(workspace, base, logDir), await recordOfChange(workspace, candidate)];
  const justPassed = withStatus(after.tests, 'passed');
  const only = testsAround(touched, before.tests);
  const withoutLint = leanTrial(after, only);
  const run = async (files: TestSideFile[], folder: string, options: TrialOptions): Promise<Restored> => {
    const commit = await workspace.store.graft(candidate.commit, files, (file) => file.asInBase);
    const isSetUpAlike = options.variation && files.every(({ kind }) => kind === 'test');
    const revision = { base, commit: isSetUpAlike ? candidate.commit : commit };
    const how = isSetUpAlike ? { ...options, variation: { ...options.variation, commit } } : options;
    return { ...(await runGates(workspace, revision, path.join(logDir, folder), how, justPassed)), commit };
  };
  const settings = touched.filter(({ kind }) => kind === 'settings');
  let restored = await run(touched, 'existing-tests', settings.length > 0 ? { gates: GATES } : withoutLint);
  const lint = restored.gates.find(({ name, status }) => name === 'lint' && status === 'failed');
  if (lint) restored = await run(touched, 'existing-tests', withoutLint);
  // A new test may need the edited helper that was just put back. Only the existing tests are bound to pass.
  if (unexplainedIn(restored) && added.length > 0)
    restored = await run(
      [...touched, ...added],
      'existing-tests-alone',
      settings.length > 0 ? { gates: WITHOUT_LINT } : withoutLint,
    );

  const oldTests = withStatus(before.tests, 'passed');
  const testFiles = await testFilesIn(session, candidate);
  // A restored test that does not run has not passed. Those that the change itself lacks are judged as lost.
  const missing = findLost(only ?? before.tests, restored.tests, testFiles).filter(isNotAmong(failuresIn(restored)));
  const absent = missing.filter(isAmong(justPassed));
  const unexplained = unexplainedIn(restored);
  const edited = touched.filter((file) => !file.onlyGains && !ranWhole(file, oldTests, missing, testFiles));
  const suspects = edited.length > 0 || (failedGate(restored.gates) && !unexplained) ? edited : touched;
  const failure = unexplained?.failure ?? (absent.length > 0 ? `These did not run: ${listTests(absent)}.` : undefined);
  const inTests =
    failure === undefined ? [] : suspects.map((file) => ({ file, gate: unexplained?.name ?? 'test', failure }));
  const inLint = settings
    .filter((file) => lint && !inTests.some((other) => other.file === file))
    .map((file) => ({ file, gate: 'lint', failure: lint?.failure ?? '' }));
  return {
    commit: restored.commit,
    tests: restored.guilty.filter((test) => !isWholeSuite(test)).filter(isAmong(oldTests)),
    files: [...inLint, ...inTests],
  };
}

/** If each file holds tests, only those of its package or of itself can be affected. Otherwise any can. */
function testsAround(touched: TestSideFile[], tests: TestCase[]): TestCase[] | undefined {
  const suites = touched.map(({ path, kind }) =>
    kind === 'test' ? tests.find(({ file }) => file === path)?.suite : undefined,
  );
  const around = tests.filter(({ suite }) => suites.includes(suite));
  return !suites.includes(undefined) && canSelect(around) ? around : undefined;
}

/** A failure that named tests do not account for. */
function unexplainedIn({ gates, guilty }: Restored): GateResult | undefined {
  const isNamed = guilty.length > 0 && !guilty.some((test) => isLoadFailure(test) || isWholeSuite(test));
  return isNamed ? undefined : failedGate(gates);
}

/** Whether the file holds old tests, and each of them gave a result of its own. */
function ranWhole(file: TestSideFile, oldTests: TestCase[], missing: TestCase[], testFiles: ChangedFile[]): boolean {
  const isInFile = (test: TestCase): boolean => changedFileOf(test, testFiles)?.path === file.path;
  return oldTests.some(isInFile) && !missing.some(isInFile);
}
