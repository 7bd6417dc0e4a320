// A formatter that commits to our branch is part of the project's CI, and no person who has taken over.
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { isByBots } from '../branch.ts';
import type { Ending } from '../events.ts';
import { positionOf, type Run } from '../run.ts';
import { adoptFrom, judgeAsItIs } from '../start/adoption.ts';
import { handOffWith } from './hand-off.ts';

const MOST_TAKEN_IN = 3;

/** Makes them part of the work, to be judged as a new round. Gives nothing if there are none. */
export async function takeInBotCommits(run: Run): Promise<StepResult<Ending> | undefined> {
  const { origin } = run.workspace;
  const head = run.forge.hasPulls ? await origin.head(run.branch) : undefined;
  if (!head || !(await isByBots(run, head))) return undefined;
  const stop = (reason: string): Promise<Ending> => handOffWith(run, positionOf(run).work, reason);
  if (run.journal.recent.filter(({ type }) => type === 'adopted').length >= MOST_TAKEN_IN)
    return stop(`A bot keeps committing to ${run.branch}. Have it settle, and run again to continue from its commit.`);
  const adoption = await adoptFrom(run, origin, undefined);
  if (adoption.state === 'refused') return stop(adoption.reason);
  // What a workflow pushes with its own token starts no checks, so a commit of ours goes on top.
  if (adoption.state === 'by_hand' || adoption.state === 'passed_elsewhere') await judgeAsItIs(run, { startsCi: true });
  return adoption.state === 'none' ? undefined : GO_ON;
}
