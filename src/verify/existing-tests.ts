import path from 'node:path';
import { partition } from 'es-toolkit';
import type { Session } from '../session/session.ts';
import { matcher } from '../support/globs.ts';
import { failedGate, type GateResult } from '../workspace/gate-result.ts';
import { runGates } from './gates.ts';
import type { Result } from './result.ts';
import { type TestSideFile, testSideIn, touchesExistingTests } from './test-side.ts';
import type { Candidate, Found, Verifier } from './verifier.ts';

const REMEDY = 'Make the existing tests pass as they were, or say in your reply why the issue requires changing them.';

/** Puts back the base's version of each test-side file that the verdict does not accept, and runs the tests. */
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
    const deleted = unaccepted.filter(({ status }) => status === 'deleted').map(({ path }) => path);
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
      secondLook: problem,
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
      `The existing tests fail on the new code once these files are as the base has them: ${restored.join(', ')}.\n${failed.failure}`,
      failed.failure,
    );
  },
};

async function runWithout(
  { workspace }: Session,
  { base, commit, logDir }: Candidate,
  files: TestSideFile[],
  folder: string,
): Promise<GateResult[]> {
  const restored = await workspace.store.graft(commit, files, (file) => file.asInBase);
  return runGates(workspace, { base, commit: restored }, path.join(logDir, folder), ['build', 'test']);
}

export function acceptsTestChanges(results: Result[]): boolean {
  return results.some(({ verifier, exceptions }) => verifier === existingTests.name && exceptions.length > 0);
}
