// What one run of the tests says about a mutant.
import { describeFailure, failedGate } from '../../../project/gate-result.ts';
import { failuresIn, isAmong, isNotAmong, without, withStatus } from '../../../project/names.ts';
import type { TestRecord } from '../../../project/records.ts';
import { cannotLoad, INTERFERENCE, PORT_TAKEN } from '../../../project/symptoms.ts';
import type { Trial } from '../../../project/trial.ts';
import { Fault } from '../../../support/errors.ts';
import type { TestCase } from '../../../toolchains/results/test-case.ts';

const CRASH = /Segmentation fault|SIG(?:SEGV|ABRT|BUS|FPE)|core dumped|Aborted|exit (?:13[4-9]|by signal)/;
/** tape prints this when every file has loaded and the first test begins. */
const FIRST_TAP_TEST = /^TAP version \d+\n# /m;

export type Reaction = { state: 'caught'; catcher?: TestCase | undefined } | { state: 'survived' | 'void' };

/**
 * Only a test's failure counts. A compiler's, a linter's or a coverage limit's says nothing about the tests.
 * `actsWhenCalled` is for a mutant that is known to compile, in a function: if a test file dies as it loads, it called that.
 */
export function reactionIn(trial: Trial, record: TestRecord, witnesses: TestCase[], actsWhenCalled: boolean): Reaction {
  const failed = failedGate(trial.gates);
  if (failed?.name === 'setup') {
    throw new Fault(
      `The mutants could not be tried.\n${describeFailure(failed)}`,
      'Run the same command again once that works; the work so far is kept.',
    );
  }
  const failures = failuresIn(trial).filter(({ message = '' }) => !PORT_TAKEN.test(message));
  const catcher = witnesses.find(isAmong(failures));
  const hasSurvived = witnesses.every(isAmong(withStatus(trial.tests, 'passed')));
  if (actsWhenCalled && failed?.name === 'test' && !hasSurvived && !INTERFERENCE.test(failed.failure ?? ''))
    return { state: 'caught', catcher };
  if (failed?.name === 'build' || (!catcher && cannotLoad(trial, record))) return { state: 'void' };
  if (catcher || failed?.timedOut) return { state: 'caught', catcher };
  if (record.tests.length === 0)
    return { state: !failed ? 'survived' : PORT_TAKEN.test(failed.failure ?? '') ? 'void' : 'caught' };
  if (hasSurvived) return { state: 'survived' };
  // A runner that has only TAP to speak through may name a failed test differently, or die before it names any.
  const isNewFailure = without(failures, failuresIn(record))
    .filter(isNotAmong(record.flaky))
    .some(({ runner }) => runner === 'TAP');
  const hasBegun = trial.tests.length > 0 || FIRST_TAP_TEST.test(failed?.failure ?? '');
  const diedMidway = failed && hasBegun && failures.length === 0 && witnesses.some(({ runner }) => runner === 'TAP');
  return { state: isNewFailure || diedMidway || CRASH.test(failed?.failure ?? '') ? 'caught' : 'void' };
}
