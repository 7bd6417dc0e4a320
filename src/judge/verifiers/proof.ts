// A change of behavior must come with a test that fails on the base's code. The gates have shown that it passes on the new.

import path from 'node:path';
import type { ChangedFile } from '../../git/change.ts';
import { editsOf } from '../../git/change.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { failedGate } from '../../project/gate-result.ts';
import { recordOfChange } from '../../project/gates.ts';
import {
  failuresIn,
  isAmong,
  isLoadFailure,
  isNotAmong,
  labelOf,
  listTests,
  without,
  withStatus,
} from '../../project/names.ts';
import type { TestRecord } from '../../project/records.ts';
import { mishapIn } from '../../project/symptoms.ts';
import type { Trial } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import type { Matcher } from '../../support/globs.ts';
import { matcher } from '../../support/globs.ts';
import { listSome } from '../../support/text.ts';
import { isProse, isSampleCode, testCodeMatcher } from '../../toolchains/file-kinds.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { globsFor } from '../../toolchains/toolchains.ts';
import { covering } from '../doubts.ts';
import { productCodeIn } from '../product-code.ts';
import { gainsTests } from '../test-side/renames.ts';
import type { TestSideFile } from '../test-side/test-side.ts';
import { testSideIn } from '../test-side/test-side.ts';
import type { Candidate, Verifier } from '../verifier.ts';
import { type Failing, tryOnOldCode } from './old-code.ts';

export const proof: Verifier = {
  name: 'Proof',
  async run(session, candidate) {
    const owing = await filesOwingTest(session, candidate);
    if (owing.length === 0)
      return { summary: 'not needed, as no line of code changes', facts: { proof: 'not_needed' } };
    const { word, summary, problem, tests = [] } = await prove(session, candidate);
    const isShown = word === 'held' || word === 'base_red';
    const facts = { proof: word, ...(tests.length > 0 && { proofTests: tests.slice(0, 20).map(labelOf) }) };
    if (isShown) return { summary, facts };
    const files = listSome(
      owing.map(({ path }) => path),
      5,
    );
    const doubt = {
      kind: 'proof',
      text: `No test fails without the change to ${files}.`,
      detail: problem,
      remedy: 'If behavior changes, add a test that fails without the change and passes with it.',
      acceptIf:
        'behavior changes, but no test could show it, as with a race or a speed-up. If `changesBehavior` is false, this doubt falls away by itself.',
      covers: covering('proof', (await codeIn(session, candidate)).map(editsOf)),
    };
    const doubts = problem && session.settings.tests.proof === 'veto' ? [doubt] : [];
    return { summary, basis: 'nothing', onlyIfBehaviorChanges: true, doubts, facts };
  },
};

async function codeIn(session: Session, candidate: Candidate): Promise<ChangedFile[]> {
  const tests = (await testSideIn(session, candidate)).filter(({ kind }) => kind === 'test');
  return candidate.change.filter((file) => !tests.some(({ path }) => path === file.path));
}

const isNoCode: Matcher = matcher(
  [
    '**/{*.pyi,VERSION*}',
    ...['.*', '**/.git*', '**/{renovate,codecov}.*', '**/py.typed', 'MANIFEST.in', '**/*.{gemspec,nix}', 'flake.lock'],
    ...(['setupInputs', 'lockfiles', 'runnerSettings', 'lintSettings', 'buildFiles', 'notCode'] as const).flatMap(
      globsFor,
    ),
  ],
  { nocase: true },
);

/** Not documentation, tests, a release, dependencies, types, imports, logging or the settings of tools. Data may be behavior. */
async function filesOwingTest(session: Session, candidate: Candidate): Promise<ChangedFile[]> {
  const testSide = await testSideIn(session, candidate);
  const code = await productCodeIn(session, candidate);
  return candidate.change.filter(({ path: file, after, patch }) => {
    const own = code.find(({ path }) => path === file);
    if (own)
      return (
        own.exemption !== 'an example or a tool' && (own.analysis.branches.length > 0 || own.analysis.changesElsewhere)
      );
    const isRenamed = !after && patch === '';
    return !(
      isRenamed ||
      isProse(file) ||
      isNoCode(file) ||
      isSampleCode(file) ||
      testSide.some(({ path }) => path === file)
    );
  });
}

interface Proof {
  word: 'held' | 'base_red' | 'unavailable' | 'no_tests' | 'failed';
  summary: string;
  tests?: TestCase[];
  /** Present where there is no proof. */
  problem?: string;
}

async function prove(session: Session, candidate: Candidate): Promise<Proof> {
  const { workspace, settings } = session;
  const base = await recordOfBase(workspace, candidate.base, candidate.logDir);
  const change = await recordOfChange(workspace, candidate);
  const steady = withStatus(change.tests, 'passed').filter(isNotAmong([...base.flaky, ...change.flaky]));
  if (settings.allowRedBase) {
    const mended = steady.filter(isAmong(failuresIn(base)));
    if (mended.length > 0) return held(mended, 'base_red');
    if (couldNotTest(base) && failuresIn(change).length === 0)
      return { word: 'base_red', summary: 'the gates fail on the base and pass on the new code' };
  }

  const testSide = await testSideIn(session, candidate);
  const carried = testSide.filter((file) => file.asInChange !== file.asInBase);
  if (carried.length === 0)
    return { word: 'no_tests', summary: 'none, as no test changes', problem: 'No test changes.' };
  await session.record({ type: 'waiting', what: `the proof of ${candidate.label}` });

  const commit = await workspace.store.graft(candidate.base, carried, (file) => file.asInChange);
  const witnesses = steady.filter(isNotAmong(failuresIn(base)));
  const inquiry = { workspace, base, change, witnesses, testSide, revision: { base: candidate.base, commit } };
  const found = await tryOnOldCode({ ...inquiry, logDir: path.join(candidate.logDir, 'proof') });
  if (found.fails) return held(found.tests, 'held', found.how);

  const fresh = without(witnesses, base.tests);
  const leftBehind = fresh.filter(isNotAmong(found.trial.tests)).filter(({ runner }) => runner === 'cargo test');
  if (leftBehind.length > 0 && testSide.some(({ kind }) => kind === 'inline') && !failedGate(found.trial.gates))
    return {
      word: 'unavailable',
      summary: `unavailable, as ${listTests(leftBehind)} is inside code that the base lacks`,
    };
  return explainLack(base, change, testSide, found.trial, candidate.change.filter(gainsTests));
}

/** The base does not build or load, or its tests fail and cannot be told apart. */
function couldNotTest(base: TestRecord): boolean {
  const failed = base.gates.findLast(({ status }) => status === 'failed');
  if (!failed || failed.name === 'lint' || mishapIn(base)) return false;
  return failuresIn(base).every(isLoadFailure);
}

function held(tests: TestCase[], word: Proof['word'], how: Failing = 'fail'): Proof {
  const subject = tests.length > 0 ? listTests(tests) : "the change's tests";
  const s = tests.length === 1 ? 's' : '';
  const there = { fail: `fail${s}`, hang: `hang${s}`, load: `merely fail${s} to load or compile` }[how];
  return { word, tests, summary: `${subject} ${there} on the base's code, and pass${s && 'es'} on the new code` };
}

function explainLack(
  base: TestRecord,
  change: TestRecord,
  testSide: TestSideFile[],
  trial: Trial,
  withNewTests: ChangedFile[],
): Proof {
  const none = (why: string, problem: string): Proof => ({ word: 'failed', summary: `none, as ${why}`, problem });
  const fresh = without(change.tests, base.tests);
  const skipped = withStatus(fresh, 'skipped');
  if (skipped.length > 0)
    return none(
      'the new tests are skipped',
      `These new tests never ran, because they are skipped: ${listTests(skipped)}.`,
    );
  const isTestCode = testCodeMatcher();
  const unseen = testSide
    .filter(({ kind, path, status }) => kind === 'inline' || (status !== 'deleted' && isTestCode(path)))
    .filter(
      ({ path, status, onlyGains }) =>
        withNewTests.some((file) => file.path === path) ||
        ((status === 'added' || onlyGains) && !change.tests.some(({ file }) => file === path)),
    );
  if (change.tests.length > 0 && fresh.length === 0 && unseen.length > 0) {
    const files = listSome(
      unseen.map(({ path }) => path),
      5,
    );
    return none('no new test ran', `The new tests never ran: the test command reports no new test from ${files}.`);
  }
  const failed = failedGate(trial.gates);
  if (!failed || (failuresIn(trial).length > 0 && without(failuresIn(trial), failuresIn(base)).length === 0))
    return none(
      "the change's tests also pass on the base's code",
      "The change's tests also pass on the base's code, so they prove nothing.",
    );
  return none(
    "no steady test of the change fails on the base's code",
    `With the change's tests on the base's code the ${failed.name} command fails, but not because a steady test of the change does.`,
  );
}
