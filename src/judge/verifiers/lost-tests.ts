import { groupBy } from 'es-toolkit';
import type { ChangedFile } from '../../git/change.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { recordOfChange } from '../../project/gates.ts';
import { familyOf, isAmong, isNotAmong, keyOf, without, withStatus } from '../../project/names.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { covering, type Raised } from '../doubts.ts';
import { findLost } from '../test-side/renames.ts';
import { ABOUT_A_TEST, editsAround, innermost, nameOf, placeOf } from '../test-side/test-edits.ts';
import { testFilesIn } from '../test-side/test-side.ts';
import type { Verifier } from '../verifier.ts';

const MOST_CASES = 3;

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
    const heirs = files.some(({ before, after }) => before && after) ? withStatus(tests, 'passed') : [];
    const [freshIn, families] = [without(heirs, base.tests).map(({ suite }) => suite), heirs.map(familyOf)].map(
      (keys) => new Set(keys),
    );
    // Its parameters may have changed, or it may have moved into a table or a subtest.
    const mayLiveOn = (test: TestCase): boolean =>
      test.status !== 'skipped' && Boolean(freshIn?.has(test.suite) || families?.has(familyOf(test)));
    const doubts = Object.values(groupBy(innermost(lost), familyOf))
      .flatMap((cases) => (cases.length > MOST_CASES ? [cases] : cases.map((test) => [test])))
      .map((cases) => ({ ...doubtAbout(cases, files), isFault: !cases.every(mayLiveOn) }));
    return { summary: `${lost.length} of the base's ${facts.testsOnBase}`, doubts, facts };
  },
};

function doubtAbout(cases: TestCase[], files: ChangedFile[]): Raised {
  const test = cases[0] as TestCase;
  const others = cases.length > 1 ? ` The same goes for ${cases.length - 1} more of its cases.` : '';
  return {
    ...ABOUT_A_TEST,
    text: `The test ${nameOf(test, files)} passed on the base, and ${test.status === 'skipped' ? 'is skipped now' : 'no longer runs by that name'}.${others}`,
    detail: editsAround(test, files),
    remedy: 'Make it run and pass.',
    covers: covering('test', cases.map(keyOf).join('\n')),
    place: { file: placeOf(test, files) },
  };
}
