// From the best commit to a proposal. In OpenCode the agent is the user's own, and takes the parts one by one.

import { uniq } from 'es-toolkit';
import { agentFor } from '../../agents/profiles.ts';
import { renderPrompt } from '../../agents/prompt.ts';
import { takeTurn } from '../../agents/turn.ts';
import { instructionsFor } from '../../config/rules.ts';
import type { Settings } from '../../config/schema.ts';
import type { Checkout } from '../../git/checkout.ts';
import { experimentDir } from '../../journal/layout.ts';
import type { Spent } from '../../journal/spending.ts';
import { hideSecrets } from '../../judge/verifiers/secrets.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { mask } from '../../support/mask.ts';
import { firstLine } from '../../support/text.ts';
import type { Shown } from '../agent-view.ts';
import { briefing } from '../briefing.ts';
import { type Campaign, segmentOf } from '../campaign.ts';
import type { Assignment, CampaignEnding } from '../events.ts';
import { collectNotes, lendNotes, NOTES_FILE } from '../notes.ts';
import { assign } from '../strategy.ts';

const LONGEST_DESCRIPTION = 200;

/** Chooses the next experiment's kind of idea and its agent, and records them. */
export async function assignExperiment(
  campaign: Campaign,
  agents: string[],
  underWay: Assignment[],
): Promise<Assignment> {
  const { state, settings, name } = campaign;
  const assignment = assign(state, { kinds: uniq(settings.optimize.kinds), agents, seed: name }, underWay);
  await campaign.record({ type: 'assigned', ...assignment });
  return assignment;
}

export function optimizersIn(settings: Settings): string[] {
  return uniq(settings.rotation.map((_, index) => agentFor(settings, 'optimizer', index + 1)));
}

/** One agent's turn, in a fresh context. `others` are at work beside it. */
export async function experiment(
  campaign: Campaign,
  assignment: Assignment,
  seat: number,
  others: Assignment[],
): Promise<StepResult<CampaignEnding>> {
  const { state, rules, budget, view } = campaign;
  const { iteration, agent } = assignment;
  const { notes } = state;
  const checkout = agentCheckout(campaign, seat);
  const values = { ...briefing(campaign, assignment, others), notesFile: NOTES_FILE };
  const turn = await takeTurn(
    { ...campaign, workspace: view.workspace },
    {
      agent,
      role: 'optimizer',
      round: iteration,
      checkout,
      dir: experimentDir(campaign.journal.dir, iteration),
      prepare: async () => {
        await prepare(campaign, assignment, checkout);
        lendNotes(checkout, notes);
      },
      prompt: (_, taker) => renderPrompt('optimizer', { ...values, ...instructionsFor(rules, taker) }),
      read: (message) => ({ value: message }),
    },
  );
  if ('overBudget' in turn)
    return { outcome: budget.timeLeft <= 0 ? 'finished' : 'needs_human', note: turn.overBudget };
  await propose(campaign, { ...assignment, agent: turn.spent.agent }, checkout, turn.value, turn.spent);
  await collectNotes(campaign, checkout, notes);
  return GO_ON;
}

/** Each of the agents that work at once has a seat, counted from 0. */
export function agentCheckout({ view }: Campaign, seat: number = 0): Checkout {
  return view.workspace.checkout(seat === 0 ? 'optimizer' : `optimizer-${seat + 1}`);
}

/** Puts an agent's checkout back to the best commit. This is all the rolling back there is. */
export function prepare(campaign: Campaign, { iteration }: Assignment, checkout: Checkout): Promise<void> {
  return campaign.view.show(checkout, bestOf(campaign), experimentDir(campaign.journal.dir, iteration));
}

/** Records a commit of the best's files with the agent's edits, and without the harness that was laid over them. */
export async function propose(
  campaign: Campaign,
  assignment: Assignment,
  checkout: Checkout,
  message: string,
  spent?: Spent,
): Promise<void> {
  const best = bestOf(campaign);
  const change = (await campaign.view.editsIn(checkout, best)).filter((file) => file.path !== NOTES_FILE);
  // The description and the notes may quote a secret that the change adds.
  await hideSecrets(change, campaign.rules.secrets);
  const commit = await campaign.workspace.store.graft(best.commit, change, (file) => file.after);
  const description = descriptionIn(message);
  await campaign.record({ type: 'proposed', ...assignment, commit, base: best.commit, description, spent });
}

export function descriptionIn(message: string): string {
  return firstLine(mask(message).trim(), LONGEST_DESCRIPTION) || '(no description)';
}

/** It cannot change during a turn, since nothing is measured then. */
function bestOf(campaign: Campaign): Shown {
  const { best, baseline } = segmentOf(campaign);
  return { commit: best.commit, harness: baseline.harnessFiles ?? [] };
}
