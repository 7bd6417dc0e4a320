// The keep-or-discard loop.
import { requireAgents } from '../agents/profiles.ts';
import { runToEnding } from '../session/ending.ts';
import { watchForStop } from '../session/stop.ts';
import { Workspace } from '../workspace/workspace.ts';
import { saveBranch } from './branch.ts';
import type { Campaign, CampaignOptions } from './campaign.ts';
import { Crew } from './crew.ts';
import type { CampaignEnding } from './events.ts';
import { lockCampaign } from './journal.ts';
import { endingAt, next } from './next.ts';
import { chooseName } from './objective.ts';
import { start } from './start.ts';
import type { CampaignState } from './state.ts';
import { JUDGING } from './steps/judge.ts';

export interface CampaignResult extends CampaignEnding {
  campaign: CampaignState;
  archiveDir: string;
}

/** Experiments until a limit is reached. Whatever ends it, running it again carries on from the journal. */
export async function runCampaign(options: CampaignOptions): Promise<CampaignResult> {
  const { project, flags, restart } = options;
  requireAgents(project);
  using journal = lockCampaign(project.logsDir, chooseName(project, flags), options.onEvent);
  using stoppable = watchForStop(journal, options.signal);
  const { signal } = stoppable;
  await journal.load({ restart });
  const ending = await runToEnding(journal, signal, async () => {
    const campaign = await start({ ...options, signal }, journal);
    return finish(campaign, await play(campaign));
  });
  return { ...ending, campaign: journal.state, archiveDir: journal.dir };
}

async function play(campaign: Campaign): Promise<CampaignEnding> {
  const { state, limits, budget } = campaign;
  const crew = new Crew(campaign);
  try {
    for (;;) {
      campaign.workspace.signal.throwIfAborted();
      const move = next(state, limits, budget.limits.time - budget.timeLeft, crew.atWork);
      if ('pending' in move) await JUDGING[move.step](campaign, move.pending);
      else if (crew.halted && crew.atWork === 0) return (await crew.halted) as CampaignEnding;
      else if ('end' in move) return endingAt(move.end, state, limits);
      else if (move.step === 'experiment' && !crew.halted) await crew.start(move.turns);
      else await crew.anyOver();
    }
  } finally {
    // They are paid for, so they are recorded whatever has gone wrong here.
    await crew.allOver();
  }
}

/** Once the branch holds the best commit, the workspace holds nothing that is needed. */
export async function finish(campaign: Campaign, ending: CampaignEnding): Promise<CampaignEnding> {
  if (!(await saveBranch(campaign))) {
    const note = `${campaign.state.opened?.branch} lacks the last keep, for the reason noted above. The work is kept.`;
    return { outcome: 'needs_human', note };
  }
  await Workspace.remove(campaign.workspace.project, campaign.journal.name);
  return ending;
}
