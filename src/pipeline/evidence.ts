// What the program finds out for itself about a change that the reviewer passed.
import { partition } from 'es-toolkit';
import type { Round } from '../archive/state.ts';
import { packageScripts } from '../config/detect.ts';
import { type Evidence, failedGate } from '../judge/decision.ts';
import { type Content, type TestSideFile, testSideOf, touchesExistingTests } from '../judge/test-side.ts';
import type { Verdict } from '../judge/verdict.ts';
import { matcher } from '../support/globs.ts';
import { runGates, runGatesOnce } from '../workspace/gates.ts';
import type { Run } from './run.ts';

type Binding = Omit<Evidence, 'proof' | 'seconds'>;

export async function gatherEvidence(run: Run, round: Round, verdict: Verdict): Promise<undefined> {
  const started = Date.now();
  await run.record({ type: 'waiting', what: `the evidence for round ${round.number}` });
  const testSide = await testSideIn(run, round);
  const binding = await holdToExistingTests(run, round, verdict, testSide);
  const proof = binding.existingTests === 'failed' ? undefined : await prove(run, round, verdict, testSide);
  return run.record({
    type: 'tested',
    round: round.number,
    evidence: { ...binding, proof, seconds: (Date.now() - started) / 1000 },
  });
}

export async function testSideIn(run: Run, round: Round): Promise<TestSideFile[]> {
  const { store, commands } = run.workspace;
  const script = packageScripts(await store.read(round.base, 'package.json')).test;
  return testSideOf(await run.change(round), {
    ...run.settings.tests,
    commands: [commands.test ?? '', String(script ?? '')],
  });
}

/** Puts back the base's version of each test-side file that the verdict does not accept, and runs the tests. */
async function holdToExistingTests(
  run: Run,
  round: Round,
  verdict: Verdict,
  testSide: TestSideFile[],
): Promise<Binding> {
  const [touched, added] = partition(testSide, touchesExistingTests);
  const acceptances = verdict.acceptedTestChanges.map(({ file, reason }) => ({ covers: matcher([file]), reason }));
  const accepted = touched.flatMap(({ path: file }) => {
    const reason = acceptances.find(({ covers }) => covers(file))?.reason;
    return reason ? [{ file, reason }] : [];
  });
  const unaccepted = touched.filter(({ path }) => !accepted.some(({ file }) => file === path));
  const deleted = unaccepted.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const found = { accepted, deleted, restored: unaccepted.map(({ path }) => path) };
  if (unaccepted.length === 0) return { ...found, existingTests: accepted.length > 0 ? 'accepted' : 'untouched' };
  if (deleted.length > 0) return { ...found, existingTests: 'failed' };

  const failureWithout = async (files: TestSideFile[], folder: string): Promise<string | undefined> => {
    const commit = await run.workspace.store.graft(
      round.commit,
      files.map((file) => [file.path, file.asInBase]),
    );
    const logDir = run.archive.roundFile(round.number, folder);
    return failedGate(await runGates(run.workspace, { base: round.base, commit }, logDir, ['build', 'test']))?.failure;
  };
  const failure = await failureWithout(unaccepted, 'existing-tests');
  // A new test may need the edited helper that was just put back. Only the existing tests are bound to pass.
  const passesAlone =
    failure && added.length > 0 && !(await failureWithout([...unaccepted, ...added], 'existing-tests-alone'));
  return failure && !passesAlone
    ? { ...found, existingTests: 'failed', failure }
    : { ...found, existingTests: 'passed' };
}

/** The change's tests must fail on the base's code; the gates have shown that they pass on the new code. */
async function prove(run: Run, round: Round, verdict: Verdict, testSide: TestSideFile[]): Promise<Evidence['proof']> {
  if (!verdict.changesBehavior) return 'not_needed';
  if (verdict.proofWaived) return 'waived';
  if (run.state.baseIsRed) return 'base_red';
  const isCode = (file: string): boolean => !testSide.some(({ path }) => path === file);
  const hasInlineTests = (await run.change(round)).some(({ path }) => path.endsWith('.rs') && isCode(path));
  if (testSide.length === 0) return hasInlineTests ? 'unavailable' : 'no_tests';

  const files = testSide.map((file): [string, Content] => [file.path, file.asInChange]);
  const commit = await run.workspace.store.graft(round.base, files);
  const gates = await runGatesOnce(
    run.workspace,
    { base: round.base, commit },
    run.archive.roundFile(round.number, 'proof'),
    ['build', 'test'],
  );
  if (failedGate(gates)) return 'held';
  return hasInlineTests ? 'unavailable' : 'failed';
}
