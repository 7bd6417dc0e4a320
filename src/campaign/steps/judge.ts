// From a proposal to a keep or a discard.

import path from 'node:path';
import type { Revision } from '../../git/change.ts';
import { experimentDir } from '../../journal/layout.ts';
import { archiveChange } from '../../judge/archive.ts';
import { judge } from '../../judge/judge.ts';
import { forAnExperiment } from '../../judge/policy.ts';
import { defuse } from '../../support/markdown.ts';
import { clip, listSome, oneLine } from '../../support/text.ts';
import { saveBranch } from '../branch.ts';
import { type Campaign, measuringFilesOf, segmentOf } from '../campaign.ts';
import type { Outcome } from '../events.ts';
import { measure } from '../measure.ts';
import type { JudgingStep } from '../next.ts';
import { saveNotes } from '../notes.ts';
import { withinScope } from '../scope.ts';
import type { Pending } from '../state.ts';

const LONGEST_REASON = 4000;
const MOST_CONFLICTS_NAMED = 5;

export const JUDGING: Record<JudgingStep, (campaign: Campaign, pending: Pending) => Promise<void>> = {
  screen,
  assess,
  conclude,
};

/** The verifiers, on the commit that the agent started from. Other agents may still be at work. */
async function screen(campaign: Campaign, pending: Pending): Promise<void> {
  const refusal = await refusalOf(campaign, pending, pending, logDirOf(campaign, pending));
  await (refusal
    ? recordOutcome(campaign, pending, refusal)
    : campaign.record({ type: 'screened', iteration: pending.iteration }));
}

/** Measures the change on top of the latest best, and against it. So two gains that are a loss together never both stay. */
async function assess(campaign: Campaign, pending: Pending): Promise<void> {
  const { store } = campaign.workspace;
  const best = segmentOf(campaign).best.commit;
  if (pending.base === best)
    return recordOutcome(campaign, pending, await measureOnBest(campaign, pending, pending.commit));

  const { commit, conflicts } = await store.merge(best, pending.commit, 'Work in progress');
  if (conflicts.length > 0) return dropConflicting(campaign, pending, conflicts);
  if ((await store.treeOf(commit)) === (await store.treeOf(best))) {
    const reason = 'The same change was kept meanwhile, from another experiment.';
    return recordOutcome(campaign, pending, { status: 'discard', reason, runs: 0 });
  }
  const measured = await measureOnBest(campaign, pending, commit);
  // Most are discarded, so the gates wait for a gain before they run a second time.
  const logDir = path.join(logDirOf(campaign, pending), 'rebased');
  const refusal = measured.status === 'keep' && (await refusalOf(campaign, pending, { base: best, commit }, logDir));
  const outcome = refusal ? { ...refusal, runs: measured.runs } : measured;
  const reason = outcome.status === 'keep' ? outcome.reason : `On top of what was kept meanwhile: ${outcome.reason}`;
  await recordOutcome(campaign, pending, { ...outcome, reason }, commit);
}

/** A keep becomes a commit on the branch, with its measurement in the message. */
async function conclude(campaign: Campaign, pending: Pending): Promise<void> {
  const { store } = campaign.workspace;
  const { description, iteration, agent, rebased = pending.commit } = pending;
  const outcome = pending.outcome as Outcome;
  const message = defuse(`${description}\n\n${outcome.reason}\nExperiment ${iteration}, by ${agent}.`);
  const commit =
    outcome.status === 'keep'
      ? await store.commit(await store.treeOf(rebased), [segmentOf(campaign).best.commit], message)
      : undefined;
  await campaign.record({ type: 'judged', iteration, ...outcome, description, commit });
  if (commit) await saveBranch(campaign);
}

async function refusalOf(
  campaign: Campaign,
  { iteration }: Pending,
  { base, commit }: Revision,
  logDir: string,
): Promise<Outcome | undefined> {
  const change = await campaign.workspace.store.change({ base, commit });
  const candidate = { base, commit, label: `experiment ${iteration}`, change, logDir };
  await archiveChange(campaign, candidate);
  const policy = forAnExperiment(withinScope(campaign.objective, measuringFilesOf(campaign)));
  const { outcome, reasons } = (await judge(campaign, candidate, policy)).decision;
  if (outcome === 'passed') return undefined;
  if (outcome === 'no_change') return { status: 'no_change', reason: 'No file changed.', runs: 0 };
  if (outcome === 'guard_failed') return { status: 'out_of_scope', reason: oneLine(reasons.join(' ')), runs: 0 };
  return { status: 'checks_failed', reason: reasons.join('\n'), runs: 0 };
}

async function measureOnBest(campaign: Campaign, pending: Pending, candidate: string): Promise<Outcome> {
  const segment = segmentOf(campaign);
  await campaign.record({ type: 'waiting', what: `the harness on experiment ${pending.iteration}` });
  return measure(campaign, {
    objective: campaign.objective,
    segment,
    commits: { best: segment.best.commit, candidate, reference: segment.baseline.commit },
    files: measuringFilesOf(campaign),
    logDir: logDirOf(campaign, pending),
    seed: `${campaign.name} ${pending.iteration}`,
  });
}

async function dropConflicting(campaign: Campaign, pending: Pending, conflicts: string[]): Promise<void> {
  const reason = `Not measured: it conflicts with what was kept meanwhile, in ${listSome(conflicts, MOST_CONFLICTS_NAMED)}.`;
  await recordOutcome(campaign, pending, { status: 'discard', reason, isThin: true, runs: 0 });
  const idea = `- Never measured, because experiment ${pending.iteration} met a conflict: ${pending.description}`;
  await saveNotes(campaign, `${campaign.state.notes}\n${idea}`);
}

function recordOutcome(campaign: Campaign, { iteration }: Pending, outcome: Outcome, rebased?: string): Promise<void> {
  const clipped = { ...outcome, reason: clip(outcome.reason, LONGEST_REASON) };
  return campaign.record({ type: 'assessed', iteration, outcome: clipped, rebased });
}

function logDirOf({ journal }: Campaign, { iteration }: Pending): string {
  return experimentDir(journal.dir, iteration);
}
