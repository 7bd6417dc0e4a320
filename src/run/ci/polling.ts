// What the wait before a merge and the watch after it share.
import { uniqBy } from 'es-toolkit';
import type { Check } from '../../forge/forge.ts';
import { timeAwake, waitAwake } from '../../support/clock.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { Run } from '../run.ts';

const SHORTEST_PAUSE = 100;
const LONGEST_PAUSE = 30_000;
const LONGEST_OUTPUT = 12_000;

/** Looks often at first, and seldom once it has waited long. */
export async function pause(run: Run, what: string, since: number, atMost: number): Promise<void> {
  if (what !== run.state.waitingFor) await run.record({ type: 'waiting', what });
  const usual = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, (timeAwake() - since) / 2));
  await waitAwake(Math.min(usual, atMost), { signal: run.workspace.signal });
}

/** Has each of these run once more. Gives false as soon as one of them is known to stay as it is. */
export async function awaitsRerun(run: Run, commit: string, failed: Check[]): Promise<boolean> {
  const rerunOf = (id: number | undefined): Run['state']['reruns'][number] | undefined =>
    run.state.reruns.find((rerun) => rerun.commit === commit && rerun.runId === id);
  const isFinal = ({ run: own }: Check): boolean => {
    const rerun = rerunOf(own?.id);
    return (
      !own || (rerun !== undefined && (rerun.refusal !== undefined || (own.isOver && own.attempt > rerun.attempt)))
    );
  };
  if (failed.some(isFinal)) return false;
  const due = failed.flatMap(({ run: own }) => (own?.isOver && !rerunOf(own.id) ? own : []));
  for (const { id, attempt } of uniqBy(due, (own) => own.id)) {
    const started = await run.forge.rerun(id);
    const checks = namesOf(failed.filter((check) => check.run?.id === id));
    await run.record({
      type: 'reran',
      commit,
      runId: id,
      attempt,
      checks,
      refusal: started.ok ? undefined : started.reason,
    });
  }
  return !failed.some(isFinal);
}

export function describeUnfinished({ name, state, detail }: Check): string {
  if (state === 'cancelled') return `${oneLine(name, 100)} (cancelled, so a newer run may follow)`;
  if (state === 'failed') return `${oneLine(name, 100)} (it failed, and gets a second try)`;
  return `${oneLine(name, 100)} (${oneLine(detail?.replaceAll('_', ' ') || 'pending', 60)})`;
}

export function describeOutput({ check, output }: { check: Check; output: string }): string {
  return `${check.name}:\n${clip(output, LONGEST_OUTPUT)}`;
}

export function namesOf(checks: Check[]): string {
  return checks.map(({ name }) => name).join(', ');
}

/** Two workflows may each have a job of the same name. */
export function isSameCheck(one: Check, other: Check): boolean {
  return one.name === other.name && (!one.workflow || !other.workflow || one.workflow === other.workflow);
}
