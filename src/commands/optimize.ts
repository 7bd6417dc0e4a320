import path from 'node:path';
import { attempt } from 'es-toolkit';
import type { CampaignOptions } from '../campaign/campaign.ts';
import { readCampaign } from '../campaign/journal.ts';
import { type CampaignResult, runCampaign } from '../campaign/loop.ts';
import { type CampaignFlags, chooseName, layersOf } from '../campaign/objective.ts';
import { experimentsOf, keepsOf } from '../campaign/state.ts';
import { talliesOf } from '../campaign/strategy.ts';
import { submissionOf } from '../campaign/submission.ts';
import { describeSegment, narrateCampaign } from '../campaign/views/story.ts';
import { TALLY_COLUMNS, TRAITS, tallyRows } from '../campaign/views/tallies.ts';
import { campaignDir } from '../journal/layout.ts';
import { describeSpending, totalByAgent } from '../journal/spending.ts';
import { describeEnding } from '../journal/story.ts';
import { runIssue } from '../run/loop.ts';
import { measurementOf } from '../run/measurement.ts';
import { Refusal } from '../support/errors.ts';
import { EXIT_CODES, type Flags, interruption, projectFrom } from './context.ts';
import { Progress } from './progress.ts';
import { type RunFlags, resultAsJson, watchRun } from './run.ts';
import { table } from './table.ts';
import { print, printJson } from './terminal.ts';

type OptimizeFlags = RunFlags &
  Omit<CampaignFlags, 'goal' | 'constraints'> & { constraint?: string[]; submit?: boolean };

export async function optimize(goal: string | undefined, flags: OptimizeFlags): Promise<number> {
  if ((flags.accept || flags.say) && !flags.submit)
    throw new Refusal(`--${flags.accept ? 'accept' : 'say'} is for a submission.`, 'Add --submit.');
  const campaignFlags = { ...flags, goal, constraints: flags.constraint };
  const project = projectFrom(flags, layersOf(campaignFlags));
  const signal = interruption();
  const options = { project, flags: campaignFlags, signal, restart: flags.restart };
  const earlier = flags.submit && finishedBefore(options);
  const result = earlier || (await watchCampaign(options, flags));
  const isDue = earlier || (flags.submit && result.outcome === 'finished');
  const submission = isDue ? await submissionOf(project, result.campaign, result.archiveDir) : undefined;
  if (!submission) {
    const code = reportCampaign(result, flags);
    if (isDue && !flags.json) print('No experiment was kept, so there is nothing to submit.');
    return code;
  }
  if (!flags.json) print(`${summarize(result)}\n`);
  const run = { project, signal, merge: flags.merge, say: flags.say, accept: flags.accept, ...submission };
  const submitted = await (flags.json ? runIssue(run) : watchRun(run, flags));
  const measured = measurementOf({ journal: { dir: submitted.archiveDir }, state: submitted.state });
  if (flags.json) printJson({ ...campaignAsJson(result), submitted: { ...resultAsJson(submitted), measured } });
  else if (measured.length > 0) print(`\n${measured.join('\n')}`);
  return EXIT_CODES[submitted.outcome];
}

export async function watchCampaign(options: CampaignOptions, flags: Flags): Promise<CampaignResult> {
  using progress = new Progress(flags);
  return await runCampaign({
    ...options,
    onActivity: (title) => progress.toolCall(title),
    onEvent: (event, campaign) => {
      const segment = campaign.segments.at(-1);
      progress.show(campaign.waitingFor, segment ? describeSegment(segment) : '');
      const line = narrateCampaign(event, campaign);
      if (line) progress.line(line);
    },
  });
}

/** Prints the result, and gives the exit code. */
export function reportCampaign(result: CampaignResult, flags: Flags): number {
  if (flags.json) printJson(campaignAsJson(result));
  else print(summarize(result));
  return result.outcome === 'finished' ? 0 : EXIT_CODES[result.outcome];
}

/** `--submit` on a finished campaign, with no word on what to optimize, sends it as it is. */
function finishedBefore({ project, flags, restart }: CampaignOptions): CampaignResult | undefined {
  const { harness, holdout, compare, hide, metric, direction, scope, offLimits, constraints, evidence } = flags;
  const aims = [harness, holdout, compare, hide, metric, direction, scope, offLimits, constraints, evidence];
  if (restart || [...aims, flags.iterations, flags.time].some((flag) => flag !== undefined)) return undefined;
  const archiveDir = campaignDir(project.logsDir, chooseName(project, flags));
  // If it is damaged, running it says so.
  const [, campaign] = attempt(() => readCampaign(archiveDir));
  const isOver = campaign?.ending?.outcome === 'finished' || campaign?.ending?.isIdle;
  return campaign?.ending && isOver ? { ...campaign.ending, campaign, archiveDir } : undefined;
}

function summarize({ outcome, note, campaign, archiveDir }: CampaignResult): string {
  const segment = outcome === 'refused' ? undefined : campaign.segments.at(-1);
  const tallies = TRAITS.map(([trait, heading]) => [[heading, ...TALLY_COLUMNS], ...tallyRows(campaign, trait)]);
  const parts = [
    ...tallies.filter((rows) => segment && rows.length > 1).map(table),
    describeSpending(campaign.spending).join('\n'),
    outcome === 'finished' ? note : describeEnding({ outcome, note }),
    segment &&
      `Result: ${describeSegment(segment)}\nBranch: ${campaign.opened?.branch}\nTable:  ${path.join(archiveDir, 'results.tsv')}`,
  ];
  return `\n${parts.filter(Boolean).join('\n\n')}`;
}

function campaignAsJson({ outcome, note, campaign, archiveDir }: CampaignResult): object {
  const segment = campaign.segments.at(-1);
  return {
    name: campaign.opened?.name,
    outcome,
    note,
    metric: segment?.baseline.metricName,
    baseline: segment?.baseline.measured.metric,
    best: segment?.best.measured.metric,
    holdout: segment?.baseline.holdout && {
      baseline: segment.baseline.holdout.measured.metric,
      best: segment.best.holdout,
    },
    experiments: segment?.experiments.length,
    kept: segment && keepsOf(segment).length,
    kinds: talliesOf(experimentsOf(campaign), 'kind'),
    agents: talliesOf(experimentsOf(campaign), 'agent'),
    branch: campaign.opened?.branch,
    commit: segment?.best.commit,
    spending: totalByAgent(campaign.spending),
    archive: archiveDir,
  };
}
