import { GO_ON, runToEnding, type StepResult } from '../session/ending.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Ending } from './events.ts';
import { lockRun } from './journal.ts';
import { describeImpasse, next, type Step } from './next.ts';
import type { Run, RunOptions } from './run.ts';
import { setUp } from './setup.ts';
import { findStartingPoint } from './starting-point.ts';
import type { RunState } from './state.ts';
import { closeUp } from './steps/close-up.ts';
import { leaveForPerson } from './steps/hand-off.ts';
import { implement } from './steps/implement.ts';
import { decideRound, gatherEvidence, review, screen } from './steps/judge.ts';
import { submit } from './steps/submit.ts';

export interface RunResult extends Ending {
  state: RunState;
  archiveDir: string;
}

const STEPS: Record<Step, (run: Run) => Promise<StepResult<Ending>>> = {
  implement,
  screen,
  review,
  gather_evidence: gatherEvidence,
  decide: decideRound,
  submit,
  close_up: closeUp,
};

/** Takes one issue as far as it can go. Whatever ends it, running it again carries on from the journal. */
export async function runIssue(options: RunOptions): Promise<RunResult> {
  const { project, target, restart, signal } = options;
  using journal = lockRun(project.logsDir, target.id, options.onEvent);
  await journal.load({ restart });
  const earlier = journal.state.ending;
  const ending =
    earlier?.outcome === 'merged' && !restart
      ? { ...earlier, note: `${earlier.note}, in an earlier run. --restart runs the issue again.` }
      : await runToEnding(journal, signal, async () => play(await setUp(options, journal)));
  if (ending.outcome === 'merged') await Workspace.remove(project, journal.name);
  return { ...ending, state: journal.state, archiveDir: journal.dir };
}

async function play(run: Run): Promise<Ending> {
  const { state, settings } = run;
  let result = await findStartingPoint(run);
  while (result === GO_ON) {
    const move = next(state, settings);
    if ('end' in move) return leaveForPerson(run, describeImpasse(move.end, state, settings));
    result = await STEPS[move.step](run);
  }
  return result;
}
