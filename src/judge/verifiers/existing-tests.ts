// An old test that is edited to fit the new code is how regressions merge, so each one that no longer passes is a doubt.
import { partition } from 'es-toolkit';
import { type ChangedFile, editsOf } from '../../git/change.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { keyOf, steadyName } from '../../project/names.ts';
import type { Session } from '../../session/session.ts';
import { clip, count } from '../../support/text.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { covering, type Raised } from '../doubts.ts';
import { doubtsIn } from '../result.ts';
import { keptLines } from '../test-side/renames.ts';
import { ABOUT_A_TEST, editsAround, editsIn, innermost, nameOf, placeOf } from '../test-side/test-edits.ts';
import { type TestSideFile, testFilesIn, testSideIn, touchesExistingTests } from '../test-side/test-side.ts';
import type { Candidate, Verifier } from '../verifier.ts';
import { findBreakage } from './breakage.ts';
import { whyBeyondReviewer } from './unheld-code.ts';

const LONGEST_FAILURE = 1000;

export const existingTests: Verifier = {
  name: 'Existing tests',
  async run(session, candidate, earlier) {
    const [touched, added] = partition(await testSideIn(session, candidate), touchesExistingTests);
    if (touched.length === 0) return { summary: 'untouched', facts: { existingTests: 'untouched' } };
    await session.record({ type: 'waiting', what: `the existing tests on ${candidate.label}` });
    const breakage = await findBreakage(session, candidate, touched, added);
    const placesOf = (wanted: string) =>
      doubtsIn(earlier).flatMap(({ kind, place }) => (kind === wanted && place) || []);
    const whyBeyond = await whyBeyondReviewer(session, candidate, breakage, placesOf('line'));
    const testFiles = await testFilesIn(session, candidate);
    const versionsOf = (name: string): ChangedFile[] => [
      [...testFiles, ...candidate.change].find(({ path }) => path === name) as ChangedFile,
    ];

    const failing = innermost(breakage.tests).map((test) => ({
      ...doubtAboutTest(test, testFiles.length > 0 ? testFiles : touched.flatMap(({ path }) => versionsOf(path))),
      beyondReviewer: whyBeyond(test),
    }));
    const broken = breakage.files.map(({ file, gate, failure }) => ({
      ...doubtAboutFile(
        file.path,
        versionsOf(file.path),
        `The ${gate} command fails on the new code with ${file.path} as the base has it.`,
        failure,
      ),
      beyondReviewer: gate === 'test' ? whyBeyond() : undefined,
    }));
    const deleted = await deletedForGood(session, candidate, touched);
    const isKnown = (name: string, doubts: Pick<Raised, 'place'>[]): boolean =>
      doubts.some(({ place }) => place?.file === name);
    // Where each test of a deleted file has a doubt of its own, the file needs none.
    const lost = placesOf('test').map((place) => ({ place }));
    const doubts = [
      ...failing,
      ...broken.filter(
        ({ place, beyondReviewer }) =>
          beyondReviewer || !deleted.some((name) => name === place?.file && isKnown(name, lost)),
      ),
      ...deleted
        .filter((name) => !isKnown(name, [...lost, ...failing, ...broken]))
        .map((name) =>
          doubtAboutFile(name, versionsOf(name), `The change deletes ${name}, which is part of the existing tests.`),
        ),
    ];
    const hasPassed = breakage.tests.length + breakage.files.length + deleted.length === 0;
    const restored = touched.map(({ path }) => path);
    return {
      summary: hasPassed
        ? "the base's versions pass on the new code"
        : failing.length > 0
          ? `the new code breaks ${count(failing.length, 'test')} as the base has ${failing.length === 1 ? 'it' : 'them'}`
          : 'deleted, or failing on the new code',
      doubts,
      facts: { existingTests: hasPassed ? 'passed' : 'failed', restored, deleted },
    };
  },
};

function doubtAboutTest(test: TestCase, files: ChangedFile[]): Raised {
  const edits = editsAround(test, files);
  const { message = '' } = test;
  // A stack trace names lines that any edit moves.
  const symptom = steadyName({ ...test, name: message.replace(/^\s*at .*|:\d+/gm, '').trim() });
  return {
    ...ABOUT_A_TEST,
    text: `The test ${nameOf(test, files)}, as the base has it, fails on the new code.`,
    detail: [edits, clip(message, LONGEST_FAILURE)].filter(Boolean).join('\n\n'),
    remedy: 'Make it pass as it was.',
    covers: covering('test', keyOf(test), [edits.match(/^[-+].*/gm), symptom]),
    place: { file: placeOf(test, files) },
  };
}

function doubtAboutFile(name: string, versions: ChangedFile[], text: string, failure: string = ''): Raised {
  return {
    ...ABOUT_A_TEST,
    text,
    detail: [editsIn(versions), clip(failure, LONGEST_FAILURE)].filter(Boolean).join('\n\n'),
    remedy: "Make the gates pass with the base's version of that file.",
    covers: covering('test file', [text, versions.map(editsOf)]),
    place: { file: name },
  };
}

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
