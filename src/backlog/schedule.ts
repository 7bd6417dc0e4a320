import { Budget } from '../agents/budget.ts';
import type { Ending } from '../archive/events.ts';
import type { RunOptions } from '../pipeline/run.ts';
import { type RunResult, runIssue } from '../pipeline/runner.ts';
import { explain, Refusal } from '../support/errors.ts';
import type { Task } from './plan.ts';

export interface TaskResult {
  id: string;
  title: string;
  outcome: Ending['outcome'] | 'not_started';
  note: string;
  /** Absent if it never got as far as a journal. */
  run?: RunResult;
}

export interface ScheduleOptions extends Omit<RunOptions, 'target' | 'budget'> {
  jobs: number;
  onResult?: (result: TaskResult) => void;
}

/** Runs `jobs` tasks at once on one budget, and gives their results in order. The runs take turns to merge by themselves. */
export async function workThrough(
  order: Task[],
  { jobs, onResult, ...options }: ScheduleOptions,
): Promise<TaskResult[]> {
  const budget = new Budget(options.project.settings.budget);
  const results = new Map<string, TaskResult>();
  const running = new Map<string, Promise<void>>();

  async function attempt({ id, file, dependsOn }: Task): Promise<Omit<TaskResult, 'id' | 'title'>> {
    const unmerged = dependsOn.find((other) => results.get(other)?.outcome !== 'merged');
    const obstacle = options.signal.aborted
      ? 'The backlog was interrupted.'
      : (budget.exhausted() ?? (unmerged && `It depends on #${unmerged}, which did not merge.`));
    if (obstacle) return { outcome: 'not_started', note: obstacle };
    try {
      const run = await runIssue({ ...options, target: { id, file }, budget });
      return { outcome: run.outcome, note: run.note, run };
    } catch (error) {
      return { outcome: error instanceof Refusal ? 'refused' : 'aborted', note: explain(error) };
    }
  }

  async function finish(task: Task): Promise<void> {
    const result = { id: task.id, title: task.title, ...(await attempt(task)) };
    results.set(task.id, result);
    running.delete(task.id);
    onResult?.(result);
  }

  const isReady = ({ id, dependsOn }: Task): boolean =>
    !results.has(id) && !running.has(id) && dependsOn.every((other) => results.has(other));
  while (results.size < order.length) {
    for (const task of order.filter(isReady).slice(0, jobs - running.size)) running.set(task.id, finish(task));
    await Promise.race(running.values());
  }
  return order.map(({ id }) => results.get(id) as TaskResult);
}
