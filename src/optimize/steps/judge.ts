// From a proposal to a keep or a discard.
import { experimentDir } from '../../journal/layout.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { defuse } from '../../support/markdown.ts';
import { clip, firstLine, oneLine } from '../../support/text.ts';
import { gates } from '../../verify/gates.ts';
import { guards } from '../../verify/guards.ts';
import { lostTests } from '../../verify/lost-tests.ts';
import { novelty } from '../../verify/novelty.ts';
import type { Result } from '../../verify/result.ts';
import { archiveChange, verify } from '../../verify/verifier.ts';
import { saveBranch } from '../branch.ts';
import { type Campaign, segmentOf } from '../campaign.ts';
import type { CampaignEnding, Outcome, Proposal } from '../events.ts';
import { measure } from '../measure.ts';
import { withinScope } from '../scope.ts';

const LONGEST_REASON = 4000;

/** The verifiers and then the harness, as far as the proposal gets. */
export async function assess(campaign: Campaign): Promise<StepResult<CampaignEnding>> {
  const proposal = campaign.state.pending as Proposal;
  const { baseline, best } = segmentOf(campaign);
  const revision = { base: best.commit, commit: proposal.commit };
  const candidate = {
    ...revision,
    label: `experiment ${proposal.iteration}`,
    change: await campaign.workspace.store.change(revision),
    logDir: experimentDir(campaign.journal.dir, proposal.iteration),
  };
  await archiveChange(campaign, candidate);
  const verifiers = [novelty, withinScope(campaign.objective, baseline.harnessFiles ?? []), guards, gates, lostTests];
  const results = await verify(campaign, candidate, verifiers);
  // No reviewer is there to accept a doubt.
  const refusal = results.find(({ outcome, doubts }) => outcome !== 'passed' || doubts.length > 0);
  const outcome = refusal ? outcomeOf(refusal) : await measure(campaign, proposal);
  await campaign.record({ type: 'assessed', outcome: { ...outcome, reason: clip(outcome.reason, LONGEST_REASON) } });
  return GO_ON;
}

function outcomeOf({ outcome, reasons, doubts }: Result): Outcome {
  if (outcome === 'no_change') return { status: 'no_change', reason: 'No file changed.', runs: 0 };
  if (outcome === 'guard_failed') return { status: 'out_of_scope', reason: oneLine(reasons.join(' ')), runs: 0 };
  return {
    status: 'checks_failed',
    reason: [...reasons, ...doubts.map(({ text }) => firstLine(text))].join('\n'),
    runs: 0,
  };
}

/** What the user's own agent may change, in OpenCode. */
type Amendments = { outcome?: Outcome; description?: string };

/** A keep becomes a commit on the branch, with its measurement in the message. */
export async function conclude(campaign: Campaign, amendments: Amendments = {}): Promise<StepResult<CampaignEnding>> {
  const { store } = campaign.workspace;
  const pending = campaign.state.pending as Proposal & { outcome: Outcome };
  const { outcome, description, iteration, agent } = { ...pending, ...amendments };
  const message = defuse(`${description}\n\n${outcome.reason}\nExperiment ${iteration}, by ${agent}.`);
  const commit =
    outcome.status === 'keep'
      ? await store.commit(await store.treeOf(pending.commit), [segmentOf(campaign).best.commit], message)
      : undefined;
  await campaign.record({ type: 'judged', ...outcome, description, commit });
  if (commit) await saveBranch(campaign);
  return GO_ON;
}
