// The project's own build, lint and tests.

import { difference } from 'es-toolkit';
import type { Revision } from '../../git/change.ts';
import { isSourceOf, type Suite } from '../../project/suites.ts';
import { listSome } from '../../support/text.ts';
import { GATES, type Gate } from '../../toolchains/kind.ts';
import type { GateResult } from '../../workspace/gate-result.ts';
import { describeFailure, describeGates, failedGate, testGateOf } from '../../workspace/gate-result.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isTolerated, recordOfBase } from '../../project/baseline.ts';
import type { Doubt } from '../result.ts';
import type { Inquiry, Sighting } from '../../project/blame.ts';
import { assignBlame, THE_COMMAND } from '../../project/blame.ts';
import { failuresIn, isAmong, isNotAmong, labelOf, without, withStatus } from '../../project/names.ts';
import type { TestRecord } from '../../project/records.ts';
import { asFailed, asFlaky, asPassed, keepRecord, loadRecord } from '../../project/records.ts';
import type { Trial } from '../../project/trial.ts';
import { againDir, runTrial, WITHOUT_LINT } from '../../project/trial.ts';
import type { Candidate, Verifier } from '../verifier.ts';

const MOST_LISTED = 50;
const ERRATIC = 'With the change, this fails on some runs and passes on others. On the base it never failed.';

export const gates: Verifier = {
  name: 'Gates',
  async run(session, candidate) {
    await session.record({ type: 'waiting', what: `the gates of ${candidate.label}` });
    const record = await runGates(session.workspace, candidate, candidate.logDir);
    const failed = failedGate(record.gates);
    const found = { summary: describeGates(record.gates), gates: record.gates };
    if (failed) return { ...found, outcome: 'gate_failed', reasons: [describeFailure(failed)] };
    const tolerated = failuresIn(record).map((test) => `Fails on the base too, and is tolerated: ${labelOf(test)}.`);
    const more = tolerated.length > MOST_LISTED ? [`So are ${tolerated.length - MOST_LISTED} more.`] : [];
    const doubts = session.workspace.suites.flatMap((suite) => doubtsAboutLeftOut(suite, candidate));
    const unread =
      record.tests.length === 0 ? ['Only the exit code of the tests is known, so a lost test would go unnoticed.'] : [];
    return { ...found, gaps: [...tolerated.slice(0, MOST_LISTED), ...more, ...unread], doubts };
  },
};

function doubtsAboutLeftOut(suite: Suite, { change }: Candidate): Doubt[] {
  const names = change.map((file) => file.path).filter((file) => suite.isLeftOut && isSourceOf(suite, file));
  const text = `The change touches ${listSome(names, 5)}, but the suite ${suite.name} cannot run here, so its tests may be broken.`;
  return names.length > 0 ? [{ text, key: 'acceptedUntested', names }] : [];
}

/** The gates on a change. The test gate fails only for what is the change's fault. */
export async function runGates(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  names: readonly Gate[] = GATES,
): Promise<TestRecord> {
  const first = await firstTrial(workspace, revision, logDir, names);
  const gate = testGateOf(first);
  const isPlain = gate?.status === 'passed' && failuresIn(first).length + first.rewritten.length === 0;
  const judged =
    !gate || isPlain ? { gate, tests: first.tests, flaky: [] } : await judge(workspace, revision, logDir, first);
  const gates = first.gates.map((result) => (result === gate ? (judged.gate ?? gate) : result));
  const record = { gates, tests: judged.tests, flaky: judged.flaky, rewritten: first.rewritten };
  if (names === GATES && !failedGate(gates)) await keepRecord(workspace, revision.commit, record);
  return record;
}

/** A base that has not run on this machine may need a host that the change was refused, and only its run opens that. */
async function firstTrial(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  gates: readonly Gate[],
): Promise<Trial> {
  const trial = await runTrial(workspace, revision, logDir, { gates });
  if (!failedGate(trial.gates)?.sandbox || (await loadRecord(workspace, revision.base))) return trial;
  await recordOfBase(workspace, revision.base, logDir);
  return runTrial(workspace, revision, logDir, { gates });
}

/** What the gates showed when they passed. If that is no longer on record, they run again. */
export async function recordOfChange(workspace: Workspace, candidate: Candidate): Promise<TestRecord> {
  return (await loadRecord(workspace, candidate.commit)) ?? runGates(workspace, candidate, candidate.logDir);
}

async function judge(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  first: Trial,
): Promise<Pick<TestRecord, 'tests' | 'flaky'> & { gate: GateResult }> {
  const gate = testGateOf(first) as GateResult;
  const { name, command, seconds } = gate;
  const asItWas = { tests: first.tests, flaky: [] };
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
    const trial = await runTrial(workspace, { ...revision, commit }, dir, { gates: WITHOUT_LINT, only });
    if (side === 'change' && !only) lastWhole = trial;
    return rewrittenBy(trial).length > 0 ? { failed: [THE_COMMAND], passed: [] } : sight(trial);
  };
  if (first.tests.length + base.tests.length === 0)
    return { ...asItWas, gate: (await rerun('change')).failed.length > 0 ? gate : asFlaky(gate, []) };

  const known = { passed: withStatus(base.tests, 'passed'), flaky: base.flaky };
  const { guilty, erratic } = await assignBlame({ first: sight(first), base: known, rerun });
  const remark = guilty.some(isAmong(erratic)) ? ERRATIC : '';
  if (guilty.length > 0) return { ...asItWas, gate: asFailed(gate, without(guilty, [THE_COMMAND]), remark) };
  return {
    gate: asFlaky(gate, without(erratic, [THE_COMMAND])),
    tests: asPassed(lastWhole.tests, erratic),
    flaky: erratic,
  };
}

/** The base's failures may go on if the settings say so, or if the project's own command lets them pass. */
function sightingIn(trial: Trial, base: TestRecord, workspace: Workspace): Sighting {
  const failed = failedGate(trial.gates);
  const mayGoOn = failuresIn(base).filter((test) => !failed || isTolerated(workspace, test));
  const isUnexplained = failed && (failed.timedOut || failuresIn(trial).length === 0);
  return {
    failed: [...without(failuresIn(trial), mayGoOn), ...(isUnexplained ? [THE_COMMAND] : [])],
    passed: [
      ...withStatus(trial.tests, 'passed').filter(isNotAmong(failuresIn(trial))),
      ...(isUnexplained ? [] : [THE_COMMAND]),
    ],
  };
}
