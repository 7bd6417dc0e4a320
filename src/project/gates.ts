import { difference, isEmptyObject } from 'es-toolkit';
import type { Revision } from '../git/change.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isTolerated, recordOfBase } from './baseline.ts';
import type { Inquiry, Sighting } from './blame.ts';
import { assignBlame, THE_COMMAND } from './blame.ts';
import type { GateResult } from './gate-result.ts';
import { failedGate, testGateOf } from './gate-result.ts';
import { madeSinceSetup } from './installation.ts';
import { failuresIn, isAmong, isNotAmong, loadsNothing, without, withStatus } from './names.ts';
import type { TestRecord } from './records.ts';
import { asFailed, asFlaky, asPassed, keepRecord, loadRecord } from './records.ts';
import type { Trial } from './trial.ts';
import { againDir, runTrial, type TrialOptions, WITHOUT_LINT } from './trial.ts';

const ERRATIC = 'With the change, this fails on some runs and passes on others. On the base it never failed.';

/**
 * The test gate fails only for what is the change's fault. The tests that have `justPassed` here in another form need not
 * run on the base again, to show that the machine is as it was.
 */
export async function runGates(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  options: TrialOptions = {},
  justPassed: TestCase[] = [],
): Promise<TestRecord & { guilty: TestCase[] }> {
  const first = await firstTrial(workspace, revision, logDir, options);
  const byProducts = isEmptyObject(options) ? await madeSinceSetup(workspace.checkout('gates')) : [];
  const gate = testGateOf(first);
  const isPlain = gate?.status === 'passed' && failuresIn(first).length + first.rewritten.length === 0;
  const judged =
    !gate || isPlain
      ? { gate, tests: first.tests, flaky: [], guilty: [] }
      : await blame(workspace, revision, logDir, first, options, justPassed);
  const gates = first.gates.map((result) => (result === gate ? (judged.gate ?? gate) : result));
  const record = { gates, tests: judged.tests, flaky: judged.flaky, rewritten: first.rewritten, byProducts };
  if (isEmptyObject(options) && !failedGate(gates)) await keepRecord(workspace, revision.commit, record);
  return { ...record, guilty: judged.guilty };
}

/** A base that has not run on this machine may need a host that the change was refused, and only its run opens that. */
async function firstTrial(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  options: TrialOptions,
): Promise<Trial> {
  const trial = await runTrial(workspace, revision, logDir, options);
  if (!failedGate(trial.gates)?.sandbox || (await loadRecord(workspace, revision.base))) return trial;
  await recordOfBase(workspace, revision.base, logDir);
  return runTrial(workspace, revision, logDir, options);
}

/** What the gates showed when they passed. If that is no longer on record, they run again. */
export async function recordOfChange(
  workspace: Workspace,
  candidate: Revision & { logDir: string },
): Promise<TestRecord> {
  return (await loadRecord(workspace, candidate.commit)) ?? runGates(workspace, candidate, candidate.logDir);
}

async function blame(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  first: Trial,
  options: TrialOptions,
  justPassed: TestCase[],
): Promise<Pick<TestRecord, 'tests' | 'flaky'> & { gate: GateResult; guilty: TestCase[] }> {
  const gate = testGateOf(first) as GateResult;
  const { name, command, seconds } = gate;
  const asItWas = { tests: first.tests, flaky: [], guilty: [] };
  if (gate.timedOut) return { ...asItWas, gate: asFailed(gate, failuresIn(first)) };
  const base = await recordOfBase(workspace, revision.base, logDir);
  const rewrittenBy = ({ rewritten }: Trial): string[] => difference(rewritten, base.rewritten);
  if (rewrittenBy(first).length > 0) {
    const failure = `Setup or the tests rewrote or removed ${rewrittenBy(first).join(', ')}, so the committed files are not what a fresh clone would test. Commit them as those commands leave them.`;
    return { ...asItWas, gate: { ...gate, status: 'failed', failure } };
  }
  const sight = (trial: Trial): Sighting => sightingIn(trial, base, workspace);
  if (sight(first).failed.length === 0) return { ...asItWas, gate: { name, command, seconds, status: 'passed' } };

  let reruns = 0;
  let lastWhole = first;
  const rerun: Inquiry['rerun'] = async (side, only) => {
    const commit = side === 'base' ? revision.base : revision.commit;
    const dir = `${againDir(logDir, ++reruns)}${side === 'base' ? '-base' : ''}`;
    const trial = await runTrial(workspace, { ...revision, commit }, dir, {
      ...options,
      ...(side === 'base' && options.variation && { variation: { steps: options.variation.steps } }),
      gates: WITHOUT_LINT,
      only: only ?? options.only,
    });
    if (side === 'change' && !only) lastWhole = trial;
    return rewrittenBy(trial).length > 0 ? { failed: [THE_COMMAND], passed: [] } : sight(trial);
  };
  if (first.tests.length + base.tests.length === 0)
    return { ...asItWas, gate: (await rerun('change')).failed.length > 0 ? gate : asFlaky(gate, []) };

  const known = { passed: withStatus(base.tests, 'passed').filter(isNotAmong(justPassed)), flaky: base.flaky };
  const { guilty, erratic } = await assignBlame({ first: sight(first), base: known, rerun });
  const remark = guilty.some(isAmong(erratic)) ? ERRATIC : '';
  const named = without(guilty, [THE_COMMAND]);
  if (guilty.length > 0) return { ...asItWas, gate: asFailed(gate, named, remark), guilty: named };
  return {
    gate: asFlaky(gate, without(erratic, [THE_COMMAND])),
    tests: asPassed(lastWhole.tests, erratic),
    flaky: erratic,
    guilty: [],
  };
}

/** The base's failures may go on if the settings say so, or if the project's own command lets them pass. */
function sightingIn(trial: Trial, base: TestRecord, workspace: Workspace): Sighting {
  const failed = failedGate(trial.gates);
  const mayGoOn = loadsNothing(trial) ? [] : failuresIn(base).filter((test) => !failed || isTolerated(workspace, test));
  const isUnexplained = failed && (failed.timedOut || failuresIn(trial).length === 0);
  return {
    failed: [...without(failuresIn(trial), mayGoOn), ...(isUnexplained ? [THE_COMMAND] : [])],
    passed: [
      ...withStatus(trial.tests, 'passed').filter(isNotAmong(failuresIn(trial))),
      ...(isUnexplained ? [] : [THE_COMMAND]),
    ],
  };
}
