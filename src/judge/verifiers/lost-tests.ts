import type { ChangedFile } from '../../git/change.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { recordOfChange } from '../../project/gates.ts';
import { isAmong, isNotAmong, keyOf, withStatus } from '../../project/names.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { covering, type Raised } from '../doubts.ts';
import { findLost } from '../test-side/renames.ts';
import { ABOUT_A_TEST, editsAround, innermost, nameOf, placeOf } from '../test-side/test-edits.ts';
import { testFilesIn } from '../test-side/test-side.ts';
import type { Verifier } from '../verifier.ts';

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
    const doubts = innermost(lost).map((test) => doubtAbout(test, files));
    return { summary: `${lost.length} of the base's ${facts.testsOnBase}`, doubts, facts };
  },
};

function doubtAbout(test: TestCase, files: ChangedFile[]): Raised {
  const place = placeOf(test, files);
  return {
    ...ABOUT_A_TEST,
    text: `The test ${nameOf(test, files)} passed on the base, and ${test.status === 'skipped' ? 'is skipped now' : 'no longer runs'}.`,
    detail: editsAround(test, files),
    remedy: 'Make it run and pass.',
    covers: covering('test', keyOf(test)),
    place: { file: place },
    isFault: true,
  };
}
