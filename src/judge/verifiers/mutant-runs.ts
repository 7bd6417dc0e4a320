// Runs the tests on mutants, as few times as will do.

import path from 'node:path';
import { omit, once, sumBy } from 'es-toolkit';
import type { Mutant } from '../../mutation/mutants.ts';
import { recordOfBase } from '../../project/baseline.ts';
import { describeFailure, failedGate, testGateOf } from '../../project/gate-result.ts';
import { recordOfChange } from '../../project/gates.ts';
import { failuresIn, isAmong, isNotAmong, without, withStatus } from '../../project/names.ts';
import { canSelect } from '../../project/recording/recording.ts';
import type { TestRecord } from '../../project/records.ts';
import { patienceFor } from '../../project/records.ts';
import { cannotLoad, PORT_TAKEN } from '../../project/symptoms.ts';
import type { Trial } from '../../project/trial.ts';
import { runTrial, WITHOUT_LINT } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import { timeAwake } from '../../support/clock.ts';
import { Fault } from '../../support/errors.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { testSideIn } from '../test-side/test-side.ts';
import type { Candidate } from '../verifier.ts';
import { MutantMemory } from './mutant-memory.ts';
import type { FunctionInFile } from './mutants.ts';

const MOST_MUTANTS = 4;
/** Below this, running a few tests first saves less than checking that they pass alone costs. */
const SLOW_SUITE_SECONDS = 2;
const CRASH = /Segmentation fault|SIG(?:SEGV|ABRT|BUS|FPE)|core dumped|Aborted|exit (?:13[4-9]|by signal)/;
/** tape prints this when every file has loaded and the first test begins. */
const FIRST_TAP_TEST = /^TAP version \d+\n# /m;

/** What became of one function. `edits` is the mutant that was caught, or all that were not. */
export interface Fate {
  target: FunctionInFile;
  state: 'caught' | 'uncaught' | 'not_examined';
  edits: Omit<Mutant, 'apply'>[];
  catcher?: TestCase | undefined;
}

type Reaction = { state: 'caught'; catcher?: TestCase | undefined } | { state: 'survived' | 'void' };

export async function tryMutants(session: Session, candidate: Candidate, targets: FunctionInFile[]): Promise<Fate[]> {
  const { workspace, settings } = session;
  let deadline = timeAwake() + settings.timeouts.mutants;
  const record = await recordOfChange(workspace, candidate);
  const witnesses = withStatus(record.tests, 'passed').filter(isNotAmong(record.flaky));
  const timeout = patienceFor(record, settings, 15_000, 4);
  const testSide = await testSideIn(session, candidate);
  const memory = new MutantMemory(workspace, candidate, testSide, targets, witnesses);
  let runs = 0;

  const test = async (commit: string, only?: TestCase[]): Promise<Trial> => {
    const logDir = path.join(candidate.logDir, 'mutants', String(++runs));
    const variation = { variationOf: candidate.commit, isMeantToFail: commit !== candidate.commit };
    const options = { ...variation, gates: WITHOUT_LINT, only, timeout };
    const started = timeAwake();
    const trial = await runTrial(workspace, { base: candidate.base, commit }, logDir, options);
    // Waiting for another run's gates must not leave a function unexamined.
    deadline += timeAwake() - started - 1000 * sumBy(trial.gates, ({ seconds }) => seconds);
    return trial;
  };

  /** The change's own tests, if they are worth running first and pass without the others. */
  const ownTests = once(async (): Promise<TestCase[]> => {
    const base = await recordOfBase(workspace, candidate.base, candidate.logDir);
    const isFresh = isAmong(without(witnesses, base.tests));
    const ofChange = witnesses.filter((test) => isFresh(test) || testSide.some(({ path }) => path === test.file));
    const isSlow = (testGateOf(record)?.seconds ?? 0) > SLOW_SUITE_SECONDS;
    if (!isSlow || ofChange.length === 0 || ofChange.length === witnesses.length || !canSelect(ofChange)) return [];
    const passed = withStatus((await test(candidate.commit, ofChange)).tests, 'passed');
    return ofChange.every(isAmong(passed)) ? ofChange : [];
  });

  async function reactTo(file: string, mutant: Mutant): Promise<Reaction> {
    const mode = candidate.change.find(({ path }) => path === file)?.after?.mode;
    const commit = await workspace.store.graft(candidate.commit, [{ path: file }], () => ({
      text: mutant.apply(),
      mode,
    }));
    const ofChange = await ownTests();
    const first = ofChange.length > 0 ? reactionIn(await test(commit, ofChange), record, ofChange) : undefined;
    return first && first.state !== 'survived' ? first : reactionIn(await test(commit), record, witnesses);
  }

  async function examine(target: FunctionInFile): Promise<Fate> {
    const survivors: Fate['edits'] = [];
    for (const mutant of target.mutants) {
      if (survivors.length === MOST_MUTANTS) break;
      if (timeAwake() >= deadline)
        return { target, state: survivors.length > 0 ? 'uncaught' : 'not_examined', edits: survivors };
      session.onActivity(`${target.file}:${mutant.line}, ${mutant.kind}`);
      const reaction = await reactTo(target.file, mutant);
      const edit = omit(mutant, ['apply']);
      if (reaction.state === 'caught') return memory.keep({ ...reaction, target, edits: [edit] });
      if (reaction.state === 'survived') survivors.push(edit);
    }
    return memory.keep({ target, state: 'uncaught', edits: survivors });
  }

  const fates: Fate[] = [];
  for (const target of targets) fates.push(memory.recall(target) ?? (await examine(target)));
  return fates;
}

/** Only a test's failure counts. A compiler's, a linter's or a coverage limit's says nothing about the tests. */
function reactionIn(trial: Trial, record: TestRecord, witnesses: TestCase[]): Reaction {
  const failed = failedGate(trial.gates);
  if (failed?.name === 'setup') {
    throw new Fault(
      `The mutants could not be tried.\n${describeFailure(failed)}`,
      'Run the same command again once that works; the work so far is kept.',
    );
  }
  const failures = failuresIn(trial).filter(({ message = '' }) => !PORT_TAKEN.test(message));
  const catcher = witnesses.find(isAmong(failures));
  if (failed?.name === 'build' || (!catcher && cannotLoad(trial, record))) return { state: 'void' };
  if (catcher || failed?.timedOut) return { state: 'caught', catcher };
  if (record.tests.length === 0)
    return { state: !failed ? 'survived' : PORT_TAKEN.test(failed.failure ?? '') ? 'void' : 'caught' };
  if (witnesses.every(isAmong(withStatus(trial.tests, 'passed')))) return { state: 'survived' };
  // A runner that has only TAP to speak through may name a failed test differently, or die before it names any.
  const isNewFailure = without(failures, failuresIn(record))
    .filter(isNotAmong(record.flaky))
    .some(({ runner }) => runner === 'TAP');
  const hasBegun = trial.tests.length > 0 || FIRST_TAP_TEST.test(failed?.failure ?? '');
  const diedMidway = failed && hasBegun && failures.length === 0 && witnesses.some(({ runner }) => runner === 'TAP');
  return { state: isNewFailure || diedMidway || CRASH.test(failed?.failure ?? '') ? 'caught' : 'void' };
}
