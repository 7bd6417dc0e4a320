import { noop } from 'es-toolkit';
import { Budget } from '../../agents/budget.ts';
import type { Ending } from '../../run/events.ts';
import { type RunResult, runIssue } from '../../run/loop.ts';
import type { RunOptions } from '../../run/run.ts';
import { isWatching } from '../../run/state.ts';
import { explain, Refusal } from '../../support/errors.ts';
import type { QueuedIssue } from './order.ts';

export interface IssueResult {
  id: string;
  title: string;
  outcome: Ending['outcome'] | 'not_started';
  note: string;
  /** Absent if it never got as far as a journal. */
  run?: RunResult;
}

export interface ScheduleOptions extends Omit<RunOptions, 'target' | 'budget'> {
  jobs: number;
  onResult?: (result: IssueResult) => void;
}

/**
 * Runs `jobs` issues at once on one budget, and gives their results in order. The runs take turns to merge by themselves.
 * One that only watches the base takes no place.
 */
export async function workThrough(
  order: QueuedIssue[],
  { jobs, onResult, ...options }: ScheduleOptions,
): Promise<IssueResult[]> {
  const budget = new Budget(options.project.settings.budget);
  const results = new Map<string, IssueResult>();
  const running = new Map<string, Promise<void>>();
  const watching = new Set<string>();
  let onPlaceFree: () => void = noop;

  async function attempt({ id, file, dependsOn }: QueuedIssue): Promise<Omit<IssueResult, 'id' | 'title'>> {
    const unmerged = dependsOn.find((other) => results.get(other)?.outcome !== 'merged');
    const allowance = budget.allowsMore();
    if (options.signal.aborted) return { outcome: 'not_started', note: 'The backlog was interrupted.' };
    if (!allowance.ok) return { outcome: 'not_started', note: allowance.reason };
    if (unmerged) return { outcome: 'not_started', note: `It depends on #${unmerged}, which did not merge.` };
    try {
      const onEvent: RunOptions['onEvent'] = (event, state) => {
        if (isWatching(state) && !watching.has(id) && watching.add(id)) onPlaceFree();
        return options.onEvent?.(event, state);
      };
      const run = await runIssue({ ...options, target: { id, file }, budget, onEvent });
      return { outcome: run.outcome, note: run.note, run };
    } catch (error) {
      return { outcome: error instanceof Refusal ? 'refused' : 'aborted', note: explain(error) };
    }
  }

  async function finish(queued: QueuedIssue): Promise<void> {
    const result = { id: queued.id, title: queued.title, ...(await attempt(queued)) };
    results.set(queued.id, result);
    running.delete(queued.id);
    onResult?.(result);
  }

  const isReady = ({ id, dependsOn }: QueuedIssue): boolean =>
    !results.has(id) && !running.has(id) && dependsOn.every((other) => results.has(other));
  while (results.size < order.length) {
    const places = jobs - [...running.keys()].filter((id) => !watching.has(id)).length;
    const freed = new Promise<void>((resolve) => {
      onPlaceFree = resolve;
    });
    for (const queued of order.filter(isReady).slice(0, places)) running.set(queued.id, finish(queued));
    await Promise.race([...running.values(), freed]);
  }
  return order.map(({ id }) => results.get(id) as IssueResult);
}
