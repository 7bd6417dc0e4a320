import { groupBy, keyBy, uniq } from 'es-toolkit';
import type { ChangedFile, FileVersion } from '../../git/change.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import type { Session } from '../../session/session.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { recordOfChange } from './gates.ts';
import type { Doubt } from '../result.ts';
import { testSideIn } from '../test-side/test-side.ts';
import { isAmong, isNotAmong, withStatus } from '../../project/names.ts';
import { changedFileOf, findLost } from '../test-side/renames.ts';
import type { Candidate, Verifier } from '../verifier.ts';

const MOST_NAMED = 20;
const REMEDY = 'Make each of them run and pass, or say in your reply why the issue requires removing it.';

/** Every test that passed on the base must run and pass on the change. It costs no run of its own. */
export const lostTests: Verifier = {
  name: 'Tests lost',
  async run(session, candidate) {
    const { workspace } = session;
    const base = await recordOfBase(workspace, candidate.base, candidate.logDir);
    if (base.tests.length === 0) return {};
    const { tests } = await recordOfChange(workspace, candidate);
    const files = await testFilesIn(session, candidate);
    const lost = findLost(base.tests, tests, files).filter(isNotAmong(base.flaky.filter(isAmong(tests))));
    const facts = { testsOnBase: withStatus(base.tests, 'passed').length, lostTests: lost.length };
    if (lost.length === 0) return { summary: `none of the base's ${facts.testsOnBase}`, facts };
    const placeOf = (test: TestCase): string =>
      changedFileOf(test, files)?.path ?? test.file ?? (test.suite || test.runner);
    const doubts = Object.entries(groupBy(lost, placeOf)).map(([place, group]) => doubtAbout(place, group));
    return { summary: `${lost.length} of the base's ${facts.testsOnBase}`, doubts, facts };
  },
};

/** As the diff has them, but of a source file only its inline tests differ. */
export async function testFilesIn(session: Session, candidate: Candidate): Promise<ChangedFile[]> {
  const testSide = keyBy(await testSideIn(session, candidate), ({ path }) => path);
  return candidate.change.flatMap((file) => {
    const side = testSide[file.path];
    if (!side || side.kind === 'settings') return [];
    const isSplit = file.before && side.asInBase && 'text' in side.asInBase;
    return isSplit ? { ...file, before: { ...file.before, ...side.asInBase } as FileVersion } : file;
  });
}

function doubtAbout(place: string, tests: TestCase[]): Doubt {
  const names = tests.map(({ name, status }) => `"${oneLine(name, 200)}"${status === 'skipped' ? ' (skipped)' : ''}`);
  return {
    text: `In ${place}, tests that passed on the base no longer run: ${listSome(names, MOST_NAMED)}.\n${REMEDY}`,
    key: 'acceptedTestChanges',
    names: uniq([place, ...tests.flatMap(({ suite }) => suite || [])]),
  };
}
