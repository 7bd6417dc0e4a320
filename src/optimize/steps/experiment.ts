// From the best commit to a proposal. In OpenCode the agent is the user's own, and takes the parts one by one.
import { agentFor } from '../../agents/profiles.ts';
import { renderPrompt } from '../../agents/prompt.ts';
import { takeTurn } from '../../agents/turn.ts';
import type { Checkout } from '../../git/checkout.ts';
import { readChange } from '../../git/diff.ts';
import { experimentDir } from '../../journal/layout.ts';
import type { Spent } from '../../journal/spending.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { mask } from '../../support/mask.ts';
import { firstLine } from '../../support/text.ts';
import { hideSecrets } from '../../verify/secrets.ts';
import { briefing } from '../briefing.ts';
import { type Campaign, segmentOf, withHarness } from '../campaign.ts';
import type { CampaignEnding } from '../events.ts';
import { collectNotes, lendNotes, NOTES_FILE } from '../notes.ts';

const LONGEST_DESCRIPTION = 200;

type FinishedTurn = { agent: string; commit: string; spent?: Spent };

/** One agent's turn, in a fresh context. */
export async function experiment(campaign: Campaign): Promise<StepResult<CampaignEnding>> {
  const { state, settings, rules, budget } = campaign;
  const round = state.iterations + 1;
  const agent = agentFor(settings, 'optimizer', round);
  const checkout = agentCheckout(campaign);
  const values = { ...briefing(campaign), instructions: rules.instructions.get(agent) ?? '', notesFile: NOTES_FILE };
  const turn = await takeTurn(campaign, {
    agent,
    role: 'optimizer',
    round,
    checkout,
    dir: experimentDir(campaign.journal.dir, round),
    prepare: async () => {
      await prepare(campaign);
      lendNotes(campaign, checkout);
    },
    prompt: () => renderPrompt('optimizer', values),
    read: (message) => ({ value: message }),
  });
  if ('overBudget' in turn)
    return { outcome: budget.timeLeft <= 0 ? 'finished' : 'needs_human', note: turn.overBudget };
  const commit = await draft(campaign);
  await collectNotes(campaign, checkout);
  await propose(campaign, turn.value, { agent, commit, spent: turn.spent });
  return GO_ON;
}

export function agentCheckout({ workspace }: Campaign): Checkout {
  return workspace.checkout('optimizer');
}

/** Puts the agent's checkout back to the best commit. This is all the rolling back there is. */
export async function prepare(campaign: Campaign): Promise<void> {
  const { commit } = await withHarness(campaign, segmentOf(campaign).best.commit);
  const logDir = experimentDir(campaign.journal.dir, campaign.state.iterations + 1);
  await campaign.workspace.prepare(agentCheckout(campaign), { commit, base: commit }, logDir);
}

/** A commit of the best's files with the agent's edits, and without the harness that was laid over them. */
export async function draft(campaign: Campaign): Promise<string> {
  const { store } = campaign.workspace;
  const best = segmentOf(campaign).best.commit;
  const given = await withHarness(campaign, best);
  const edits = await readChange(store.git, given.commit, await agentCheckout(campaign).snapshot());
  const change = edits.filter((file) => file.path !== NOTES_FILE);
  // The description and the notes may quote a secret that the change adds.
  await hideSecrets(change, campaign.rules.secrets);
  return store.graft(best, change, (file) => file.after);
}

export function propose({ state, record }: Campaign, message: string, turn: FinishedTurn): Promise<void> {
  return record({ type: 'proposed', ...turn, iteration: state.iterations + 1, description: descriptionIn(message) });
}

export function descriptionIn(message: string): string {
  return firstLine(mask(message).trim(), LONGEST_DESCRIPTION) || '(no description)';
}
