// The keep-or-discard loop. The next step is chosen from the journal alone, so a rerun needs no special path.
import { attempt } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import { agentFor, agentsInUse } from '../agents/profiles.ts';
import { renderPrompt } from '../agents/prompt.ts';
import { takeTurn } from '../agents/turn.ts';
import { CampaignArchive } from '../archive/campaign-archive.ts';
import type { CampaignEnding } from '../archive/experiment-events.ts';
import type { Campaign } from '../archive/experiments.ts';
import { explain, Refusal } from '../support/errors.ts';
import { count } from '../support/text.ts';
import { Workspace } from '../workspace/workspace.ts';
import { saveBranch } from './branch.ts';
import { briefing } from './briefing.ts';
import { agentCheckout, assess, conclude, draft, prepare, propose } from './experiment.ts';
import { type CampaignOptions, type Lab, segmentOf, workspaceName } from './lab.ts';
import { collectNotes, lendNotes, NOTES_FILE } from './notes.ts';
import { chooseName } from './plan.ts';
import { start } from './start.ts';

export interface CampaignResult extends CampaignEnding {
  campaign: Campaign;
  archiveDir: string;
}

/** Experiments until a limit is reached. Whatever ends it, running it again carries on from the journal. */
export async function runCampaign(options: CampaignOptions): Promise<CampaignResult> {
  const { project } = options;
  agentsInUse(project.settings);
  using archive = new CampaignArchive(project.logsDir, chooseName(project, options.wishes), options.onEvent);
  const [damage] = attempt(() => archive.load());
  if (damage && !options.restart) throw damage;

  let hasStarted = false;
  const run = async (): Promise<CampaignEnding> => {
    const lab = await start(options, archive);
    hasStarted = true;
    return finish(lab, await experimentUntilLimit(lab));
  };
  const ending = await run().catch((error): CampaignEnding => {
    if (options.signal.aborted) return { outcome: 'interrupted', note: 'Run the same command again to carry on.' };
    if (!archive.isOpened) throw error;
    return { outcome: error instanceof Refusal && !hasStarted ? 'refused' : 'aborted', note: explain(error) };
  });
  if (archive.isOpened) await archive.record({ type: 'ended', ...ending });
  return { ...ending, campaign: archive.campaign, archiveDir: archive.dir };
}

/** The limit on experiments or on time, if one is reached. An experiment that is under way is seen through. */
export function limitReached(lab: Lab): CampaignEnding | undefined {
  const { iterations = Infinity, time = Infinity } = lab.plan;
  const finished = (note: string): CampaignEnding => ({ outcome: 'finished', note });
  if (segmentOf(lab).experiments.length >= iterations)
    return finished(`The limit of ${count(iterations, 'experiment')} is reached. Raise --iterations to go on.`);
  if (Date.now() - Date.parse(lab.campaign.opened?.at ?? '') >= time)
    return finished(`The limit of ${prettyMs(time)} is reached. Run again to go on.`);
  return undefined;
}

/** Once the branch holds the best commit, the workspace holds nothing that is needed. */
export async function finish(lab: Lab, ending: CampaignEnding): Promise<CampaignEnding> {
  if (!(await saveBranch(lab))) {
    const note = `${lab.campaign.opened?.branch} lacks the last keep, for the reason noted above. The work is kept.`;
    return { outcome: 'needs_human', note };
  }
  await Workspace.remove(lab.workspace.project, workspaceName(lab.archive.name));
  return ending;
}

async function experimentUntilLimit(lab: Lab): Promise<CampaignEnding> {
  for (;;) {
    const { pending } = lab.campaign;
    if (pending && (await lab.workspace.store.has(pending.commit))) {
      await conclude(lab, pending, pending.outcome ?? (await assess(lab, pending)));
      continue;
    }
    const ending = limitReached(lab) ?? (await askForExperiment(lab));
    if (ending) return ending;
  }
}

/** One agent's turn, in a fresh context. Gives an ending if the budget forbids it. */
async function askForExperiment(lab: Lab): Promise<CampaignEnding | undefined> {
  const round = lab.campaign.iterations + 1;
  const agent = agentFor(lab.settings, 'optimizer', round);
  const checkout = agentCheckout(lab);
  const values = { ...briefing(lab), instructions: lab.rules.instructions.get(agent), notesFile: NOTES_FILE };
  const turn = await takeTurn(lab, {
    ...{ agent, role: 'optimizer', round, checkout, dir: lab.archive.experimentDir(round) },
    prepare: async () => {
      await prepare(lab);
      lendNotes(lab, checkout);
    },
    prompt: () => renderPrompt('optimizer', values),
    read: (message) => ({ value: message }),
  });
  if ('overBudget' in turn)
    return { outcome: lab.budget.timeLeft <= 0 ? 'finished' : 'needs_human', note: turn.overBudget };
  const commit = await draft(lab);
  await collectNotes(lab, checkout);
  await propose(lab, { agent, commit, message: turn.value, spent: turn.spent });
  return undefined;
}
