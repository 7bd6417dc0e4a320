import { requireOthers } from '../agents/probe.ts';
import { agentFor } from '../agents/profiles.ts';
import type { StepResult } from '../session/ending.ts';
import { GO_ON, runToEnding } from '../session/ending.ts';
import { watchForStop } from '../session/stop.ts';
import { firstLine } from '../support/text.ts';
import { Workspace } from '../workspace/workspace.ts';
import { revert } from './after-merge/revert.ts';
import { watch } from './after-merge/watch.ts';
import { takeCheckoutBack } from './cut-off.ts';
import type { Ending } from './events.ts';
import { lockRun } from './journal.ts';
import { listen } from './listen.ts';
import type { Step } from './next.ts';
import { describeImpasse, next } from './next.ts';
import { currentRound, type Run, type RunOptions } from './run.ts';
import { isReopened, setUp } from './start/setup.ts';
import { findStartingPoint } from './start/starting-point.ts';
import { hasBrokenBase, type RunState } from './state.ts';
import { closeUp } from './steps/close-up.ts';
import { leaveForPerson } from './steps/hand-off.ts';
import { implement } from './steps/implement.ts';
import { decideRound, gatherForRound, reviewRound, screenRound } from './steps/judge.ts';
import { submit } from './steps/submit.ts';

export interface RunResult extends Ending {
  state: RunState;
  archiveDir: string;
}

const STEPS: Record<Step, (run: Run) => Promise<StepResult<Ending>>> = {
  implement: listenAndImplement,
  screen: screenRound,
  review: reviewAndTell,
  gather_evidence: gatherForRound,
  decide: decideRound,
  submit,
  watch,
  revert,
  close_up: closeUp,
};

/** Takes one issue as far as it can go. Whatever ends it, running it again carries on from the journal. */
export async function runIssue(options: RunOptions): Promise<RunResult> {
  const { project, target, restart } = options;
  using journal = lockRun(project.logsDir, target.id, options.onEvent);
  using stoppable = watchForStop(journal, options.signal);
  const { signal } = stoppable;
  await journal.load({ restart });
  const earlier = journal.state.ending;
  const wasMerged = earlier?.outcome === 'merged' && !restart;
  const startsOver = hasBrokenBase(journal.state) || (wasMerged && (await isReopened(options, journal.state)));
  const ending =
    wasMerged && !startsOver
      ? { ...earlier, note: `${firstLine(earlier.note)}, in an earlier run. --restart runs the issue again.` }
      : await runToEnding(journal, signal, async () =>
          play(await setUp({ ...options, signal, restart: restart || startsOver }, journal)),
        );
  if (ending.outcome === 'merged') await Workspace.remove(project, journal.name);
  return { ...ending, state: journal.state, archiveDir: journal.dir };
}

async function play(opened: Run): Promise<Ending> {
  // Before the base or somebody's commits are merged into the work.
  await takeCheckoutBack(opened);
  const start = await findStartingPoint(opened);
  if ('outcome' in start) return start;
  const { state, settings } = start;
  for (;;) {
    const move = next(state, settings);
    const result = await ('step' in move
      ? STEPS[move.step](start)
      : leaveForPerson(start, describeImpasse(move.end, state, settings)));
    if (result !== GO_ON) return result;
  }
}

async function listenAndImplement(run: Run): Promise<StepResult<Ending>> {
  const { journal, options, settings, state } = run;
  const isFirstTurn = !journal.recent.some((event) => event.type === 'turn_started' && event.role === 'implementer');
  // With an `ask` of its own, the caller answers for the agents.
  if (isFirstTurn && !options.ask) await requireOthers(run, agentFor(settings, 'implementer', state.rounds.length + 1));
  const hearing = await listen(run);
  return 'over' in hearing ? hearing.over : implement(run);
}

/** Where the settings have an agent review itself, that was said at the start. */
async function reviewAndTell(run: Run): Promise<StepResult<Ending>> {
  const result = await reviewRound(run);
  const { number, implementer, reviewer } = currentRound(run);
  const isPlanned = agentFor(run.settings, 'implementer', number) === agentFor(run.settings, 'reviewer', number);
  if (implementer === reviewer && !isPlanned) await run.note(`${reviewer} reviewed its own work in round ${number}.`);
  return result;
}
