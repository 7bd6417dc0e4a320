// The keep-or-discard loop.
import { requireAgents } from '../agents/profiles.ts';
import { GO_ON, runToEnding, type StepResult } from '../session/ending.ts';
import { watchForStop } from '../session/stop.ts';
import { Workspace } from '../workspace/workspace.ts';
import { saveBranch } from './branch.ts';
import type { Campaign, CampaignOptions } from './campaign.ts';
import type { CampaignEnding } from './events.ts';
import { lockCampaign } from './journal.ts';
import { type CampaignStep, describeLimit, next } from './next.ts';
import { chooseName } from './objective.ts';
import { start } from './start.ts';
import type { CampaignState } from './state.ts';
import { experiment } from './steps/experiment.ts';
import { assess, conclude } from './steps/judge.ts';

export interface CampaignResult extends CampaignEnding {
  campaign: CampaignState;
  archiveDir: string;
}

const STEPS: Record<CampaignStep, (campaign: Campaign) => Promise<StepResult<CampaignEnding>>> = {
  experiment,
  assess,
  conclude,
};

/** Experiments until a limit is reached. Whatever ends it, running it again carries on from the journal. */
export async function runCampaign(options: CampaignOptions): Promise<CampaignResult> {
  const { project, flags, restart } = options;
  requireAgents(project.settings);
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
  const { state, objective } = campaign;
  for (;;) {
    const move = next(state, objective, Date.now());
    if ('end' in move) return { outcome: 'finished', note: describeLimit(move.end, objective) };
    const result = await STEPS[move.step](campaign);
    if (result !== GO_ON) return result;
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
