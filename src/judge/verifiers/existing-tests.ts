import path from 'node:path';
import { partition } from 'es-toolkit';
import type { Session } from '../../session/session.ts';
import { matcher } from '../../support/globs.ts';
import { GATES } from '../../toolchains/kind.ts';
import type { GateResult } from '../../workspace/gate-result.ts';
import { failedGate, testGateOf } from '../../workspace/gate-result.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { recordOfChange, runGates } from './gates.ts';
import { testFilesIn } from './lost-tests.ts';
import type { Result } from '../result.ts';
import type { TestSideFile } from '../test-side/test-side.ts';
import { testSideIn, touchesExistingTests } from '../test-side/test-side.ts';
import { isAmong, listTests, withStatus } from '../../project/names.ts';
import { findLost, keptLines } from '../test-side/renames.ts';
import { WITHOUT_LINT } from '../../project/trial.ts';
import type { Candidate, Found, Verifier } from '../verifier.ts';

const REMEDY = 'Make the existing tests pass as they were, or say in your reply why the issue requires changing them.';

/** Puts back the base's version of each test-side file that the verdict does not accept, and runs the gates. */
export const existingTests: Verifier = {
  name: 'Existing tests',
  async run(session, candidate) {
    const [touched, added] = partition(await testSideIn(session, candidate), touchesExistingTests);
    const accepted = touched.flatMap(({ path: file }) => {
      const entry = candidate.verdict?.acceptedTestChanges.find((named) => matcher([named.file])(file));
      return entry ? [{ file, reason: entry.reason }] : [];
    });
    const unaccepted = touched.filter(({ path }) => !accepted.some(({ file }) => file === path));
    const restored = unaccepted.map(({ path }) => path);
    const deleted = await deletedForGood(session, candidate, unaccepted);
    const found = (existingTests: string, summary: string, failure?: string): Found => ({
      summary,
      exceptions: accepted.map(({ file, reason }) => `Accepted test change, ${file}: ${reason}`),
      facts: { existingTests, accepted, restored, deleted, failure },
    });
    const veto = (problem: string, failure?: string): Found => ({
      ...found('failed', 'deleted, or failing on the new code', failure),
      outcome: 'vetoed',
      reasons: [`${problem}\n${REMEDY}`],
      // The reviewer may only have forgotten to accept a file, which should not cost a round.
      secondLook: `${problem}\nList under "acceptedTestChanges" the files whose change the issue justifies.`,
    });

    if (touched.length === 0) return found('untouched', 'untouched');
    if (unaccepted.length === 0) return found('accepted', 'changed, and the reviewer accepted every change');
    if (deleted.length > 0)
      return veto(`Existing test files were deleted, and the review did not accept that: ${deleted.join(', ')}.`);
    const failed = failedGate(await runWithout(session, candidate, unaccepted, 'existing-tests'));
    // A new test may need the edited helper that was just put back. Only the existing tests are bound to pass.
    const passesAlone = async (): Promise<boolean> =>
      added.length > 0 &&
      !failedGate(await runWithout(session, candidate, [...unaccepted, ...added], 'existing-tests-alone'));
    if (!failed || (await passesAlone())) return found('passed', "the base's versions pass on the new code");
    return veto(
      `The ${failed.name === 'test' ? 'existing tests fail' : `${failed.name} command fails`} on the new code once these files are as the base has them: ${restored.join(', ')}.\n${failed.failure}`,
      failed.failure,
    );
  },
};

/** Where each test is known, a file whose lines are all in other test files has only moved. */
async function deletedForGood(session: Session, candidate: Candidate, files: TestSideFile[]): Promise<string[]> {
  const deleted = files.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  if (deleted.length === 0) return [];
  const { tests } = await recordOfBase(session.workspace, candidate.base, candidate.logDir);
  const testFiles = await testFilesIn(session, candidate);
  const hasMoved = keptLines(testFiles);
  const hasHeir = testFiles.some(({ after }) => after);
  return deleted.filter(
    (name) => tests.length === 0 || !hasHeir || !hasMoved(testFiles.find(({ path }) => path === name)),
  );
}

async function runWithout(
  session: Session,
  candidate: Candidate,
  files: TestSideFile[],
  folder: string,
): Promise<GateResult[]> {
  const { workspace } = session;
  const { base, logDir } = candidate;
  const commit = await workspace.store.graft(candidate.commit, files, (file) => file.asInBase);
  const names = files.some(({ kind }) => kind === 'settings') ? [...GATES] : WITHOUT_LINT;
  const { gates, tests } = await runGates(workspace, { base, commit }, path.join(logDir, folder), names);
  const testGate = testGateOf({ gates });
  if (!testGate || failedGate(gates)) return gates;
  // A restored test that does not run has not passed. Those that the change itself lacks are judged as lost.
  const [before, after] = [await recordOfBase(workspace, base, logDir), await recordOfChange(workspace, candidate)];
  const absent = findLost(before.tests, tests, await testFilesIn(session, candidate)).filter(
    isAmong(withStatus(after.tests, 'passed')),
  );
  return absent.length > 0
    ? [{ ...testGate, status: 'failed', failure: `These did not run: ${listTests(absent)}.` }]
    : gates;
}

export function acceptsTestChanges(results: Result[]): boolean {
  return results.some(
    ({ verifier, exceptions, doubts }) =>
      (verifier === existingTests.name && exceptions.length > 0) ||
      doubts.some(({ key }) => key === 'acceptedTestChanges'),
  );
}
