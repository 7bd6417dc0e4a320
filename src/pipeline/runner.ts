import { Archive } from '../archive/archive.ts';
import type { Ending } from '../archive/events.ts';
import type { RunState } from '../archive/state.ts';
import { explain, Refusal } from '../support/errors.ts';
import { Workspace } from '../workspace/workspace.ts';
import { leaveForPerson } from './hand-off.ts';
import { playRounds } from './rounds.ts';
import { type RunOptions, workspaceOf } from './run.ts';
import { setUp } from './setup.ts';
import { findStartingPoint } from './starting-point.ts';
import { closeUp, submit } from './submit.ts';

export interface RunResult extends Ending {
  state: RunState;
  archiveDir: string;
}

/** Takes one issue as far as it can go. Whatever ends it, running it again carries on from the journal. */
export async function runIssue(options: RunOptions): Promise<RunResult> {
  const { project, target, restart } = options;
  using archive = new Archive(project.logsDir, target.id, options.onEvent);
  await archive.load().catch((error) => (restart ? undefined : Promise.reject(error)));
  const earlier = archive.state.ending;
  const ending =
    earlier?.outcome === 'merged' && !restart
      ? { ...earlier, note: `${earlier.note}, in an earlier run. --restart runs the issue again.` }
      : await runPhases(options, archive).catch((error) => endingFor(error, options.signal, archive));
  if (archive.isOpened) await archive.record({ type: 'ended', ...ending });
  if (ending.outcome === 'merged') await Workspace.remove(project, workspaceOf(target.id));
  return { ...ending, state: archive.state, archiveDir: archive.dir };
}

async function runPhases(options: RunOptions, archive: Archive): Promise<Ending> {
  const run = await setUp(options, archive);
  const obstacle = await findStartingPoint(run);
  if (obstacle) return obstacle;
  // Submitting can send the work back: for a conflict, red gates on a moved base, or a red check.
  while (!run.state.mergeCommit) {
    const stopped = await playRounds(run);
    if (stopped) return leaveForPerson(run, stopped);
    const ending = await submit(run);
    if (ending) return ending;
  }
  return closeUp(run);
}

function endingFor(error: unknown, signal: AbortSignal, archive: Archive): Ending {
  if (signal.aborted) return { outcome: 'interrupted', note: 'Run the same command again to carry on.' };
  if (!archive.isOpened) throw error;
  return { outcome: error instanceof Refusal && !archive.hasSpent ? 'refused' : 'aborted', note: explain(error) };
}
