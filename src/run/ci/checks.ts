import { once } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import type { Check } from '../../forge/forge.ts';
import type { Revision } from '../../git/change.ts';
import { timeAwake } from '../../support/clock.ts';
import { listSome } from '../../support/text.ts';
import type { Feedback } from '../events.ts';
import type { Run } from '../run.ts';
import { beyondEdits } from './beyond-edits.ts';
import { type Expected, expectedChecks, ignoredBy, notStarted } from './expected.ts';
import { awaitsRerun, describeOutput, describeUnfinished, isSameCheck, namesOf, pause } from './polling.ts';

const MOST_REPAIRS = 2;
const MOST_READ = 10;
const MOST_SHOWN = 5;
/** How long the run that a check was cancelled for may take to appear. */
const TIME_FOR_SUCCESSOR = 60_000;
/** GitHub reports a job that ran out of time as cancelled. */
const OUT_OF_TIME = /exceeded the maximum execution time/;

export type ChecksResult =
  { state: 'green' } | { state: 'red'; feedback: Feedback } | { state: 'stuck'; reason: string };

export function waitsForChecks({ forge, settings }: Run): boolean {
  return forge.hasPulls && settings.checks !== 'none';
}

/** Waits until the forge's checks on the commit are green and have stayed so, or cannot become so. */
export async function awaitChecks(run: Run, revision: Revision, previousHead?: string): Promise<ChecksResult> {
  const { forge, settings, workspace } = run;
  if (!waitsForChecks(run)) return { state: 'green' };
  const isIgnored = ignoredBy(settings);
  const paths = (await workspace.store.change(revision)).map((file) => file.path);
  const pushedPaths = previousHead ? await workspace.store.pathsBetween(previousHead, revision.commit) : paths;
  const expected = await expectedChecks(run, revision, { paths, pushedPaths, isUpdate: previousHead !== undefined });
  const onBase = once(() => forge.checks(revision.base));
  if (expected.cannotCome) return { state: 'stuck', reason: expected.cannotCome };

  let [started, reruns] = [timeAwake(), run.state.reruns.length];
  let green: { since: number; count: number } | undefined;
  let cancelledSince: number | undefined;
  for (;;) {
    const all = await forge.checks(revision.commit);
    const checks = all.filter(({ name }) => !isIgnored(name));
    const failed = checks.filter(({ state }) => state === 'failed');
    const ours = failed.length > 0 ? causedByUs(run, failed, await onBase()) : [];
    const mayPassYet = ours.length > 0 && (await awaitsRerun(run, revision.commit, ours));
    const now = timeAwake();
    if (run.state.reruns.length > reruns) [started, reruns] = [now, run.state.reruns.length];
    const timeLeft = started + settings.timeouts.checks - now;
    if (failed.length > 0 && (!mayPassYet || timeLeft <= 0)) return diagnose(run, failed, await onBase());
    if (checks.some(({ state }) => state === 'held')) return { state: 'stuck', reason: heldReason(run) };

    const cancelled = checks.filter(({ state }) => state === 'cancelled');
    cancelledSince = cancelled.length > 0 ? (cancelledSince ?? now) : undefined;
    const isQuiet = !checks.some(({ state }) => state === 'pending');
    if (cancelledSince !== undefined && (timeLeft <= 0 || (isQuiet && now - cancelledSince >= TIME_FOR_SUCCESSOR)))
      return diagnose(run, cancelled, await onBase());

    const awaited = stillAwaited(run, expected, all, checks);
    if (awaited.length > 0) green = undefined;
    else if (green?.count !== checks.length) green = { since: now, count: checks.length };
    const settleLeft = green ? green.since + settings.timeouts.settle - now : Infinity;
    if (green && Math.min(timeLeft, settleLeft) <= 0) {
      for (const rerun of run.state.reruns.filter(({ commit, refusal }) => commit === revision.commit && !refusal))
        await run.note(`The check ${rerun.checks} failed once, and passed when it was run again.`);
      return { state: 'green' };
    }
    if (timeLeft <= 0) return { state: 'stuck', reason: timedOut(settings.timeouts.checks, awaited, expected) };
    const what = green
      ? `${prettyMs(settings.timeouts.settle)} more, in case another check appears`
      : `the pull request's checks, for up to ${prettyMs(settings.timeouts.checks)}: ${listSome(awaited, MOST_SHOWN)}`;
    await pause(run, what, started, Math.min(timeLeft, settleLeft));
  }
}

/** Each with the reason. `checks` are those among `all` that are not ignored. */
function stillAwaited({ repository, settings }: Run, expected: Expected, all: Check[], checks: Check[]): string[] {
  const isIgnored = ignoredBy(settings);
  const awaited = [
    ...checks.filter(({ state }) => state !== 'passed').map(describeUnfinished),
    ...repository.requiredChecks
      .filter((name) => !isIgnored(name) && !checks.some((check) => check.name === name))
      .map((name) => `${name} (${repository.baseBranch} requires it)`),
  ];
  awaited.push(
    ...notStarted(expected.workflows ?? [], all).map(({ file }) => `${file} (it should run, and has not started)`),
  );
  if (expected.service && all.length === 0) awaited.push(`any check at all (expected because of ${expected.service})`);
  if (settings.checks === 'required' && checks.length === 0)
    awaited.push('a check that is not ignored (the settings say checks: required)');
  return awaited;
}

function heldReason({ repository }: Run): string {
  const start = "The pull request's workflows are held until someone with write access approves them";
  return repository.fork
    ? `${start}, as it comes from a fork. Run again once they have.`
    : `${start}, which GitHub does for pull requests made with the Action's default GITHUB_TOKEN. Approve them and run again, or use a personal token or a GitHub App.`;
}

function timedOut(limit: number, awaited: string[], { doubt }: Expected): string {
  const ways = 'Run again when they are done, or see timeouts.checks, ignoreChecks and checks: none.';
  return `After ${prettyMs(limit)} the pull request still waits for ${listSome(awaited, 20)}. ${ways} ${doubt ?? ''}`.trim();
}

/** Where the task is to mend the base, its red checks are ours too. */
function causedByUs({ state }: Run, failed: Check[], onBase: Check[]): Check[] {
  const isRedOnBase = (check: Check): boolean =>
    onBase.some((other) => other.state === 'failed' && isSameCheck(check, other));
  return failed.filter((check) => state.baseIsRed || state.relapse || !isRedOnBase(check));
}

/** A red check is worth a round only if the change caused it, an edit can mend it, and there is something to go on. */
async function diagnose(run: Run, failed: Check[], onBase: Check[]): Promise<ChecksResult> {
  const stuck = (checks: Check[], why: string): ChecksResult => ({
    state: 'stuck',
    reason: `The check ${namesOf(checks)} failed, ${why}`,
  });
  const ours = causedByUs(run, failed, onBase);
  if (ours.length === 0)
    return stuck(failed, 'and fails on the base too. Fix it there or list it under ignoreChecks, and run again.');

  const readings = await Promise.all(ours.slice(0, MOST_READ).map(read));
  const mendable = readings.filter(({ obstacle }) => !obstacle);
  const obstacles = readings.flatMap(({ obstacle }) => obstacle ?? []);
  const readable = mendable.filter(({ output }) => output).slice(0, MOST_SHOWN);
  const checks = mendable.map(({ check }) => check);
  if (readable.length === 0 && obstacles.length > 0)
    return {
      state: 'stuck',
      reason: [...obstacles, 'A check that is not to count goes under ignoreChecks.'].join('\n'),
    };
  if (run.state.repairs >= MOST_REPAIRS)
    return stuck(checks, `and ${MOST_REPAIRS} repair rounds did not mend it. Run again for more.`);
  if (readable.length === 0)
    return stuck(checks, 'and gave no output for an agent to read. Look at it on the pull request.');
  const text = `The pull request's check ${namesOf(checks)} failed.\n${readable.map(describeOutput).join('\n')}`;
  return { state: 'red', feedback: { cause: 'check', text } };
}

/** With `obstacle`, no edit can mend it. */
async function read(check: Check): Promise<{ check: Check; output: string; obstacle?: string | undefined }> {
  const output = (await check.output()).trim();
  if (check.state === 'cancelled' && !OUT_OF_TIME.test(output)) {
    const obstacle = `The check ${check.name} was cancelled, and no newer run took its place. Start it again on the forge, and run again.`;
    return { check, output, obstacle };
  }
  const why = beyondEdits(check, output);
  return { check, output, obstacle: why && `The check ${check.name} failed, and no edit can mend it. It ${why}.` };
}
