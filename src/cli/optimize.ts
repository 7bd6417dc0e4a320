import path from 'node:path';
import { campaignDir } from '../journal/layout.ts';
import { describeSpending, totalByAgent } from '../journal/spending.ts';
import { describeEnding } from '../journal/story.ts';
import type { CampaignOptions } from '../optimize/campaign.ts';
import { readCampaign } from '../optimize/journal.ts';
import { type CampaignResult, runCampaign } from '../optimize/loop.ts';
import { type CampaignFlags, chooseName, layersOf } from '../optimize/objective.ts';
import { keepsOf } from '../optimize/state.ts';
import { submissionOf } from '../optimize/submission.ts';
import { describeSegment, narrateCampaign } from '../optimize/views/story.ts';
import { runIssue } from '../pipeline/loop.ts';
import { EXIT_CODES, type Flags, interruption, projectFrom } from './context.ts';
import { Progress } from './progress.ts';
import { type RunFlags, resultAsJson, watchRun } from './run.ts';
import { print, printJson } from './terminal.ts';

type OptimizeFlags = RunFlags &
  Omit<CampaignFlags, 'goal' | 'constraints'> & { constraint?: string[]; submit?: boolean };

export async function optimize(goal: string | undefined, flags: OptimizeFlags): Promise<number> {
  const campaignFlags = { ...flags, goal, constraints: flags.constraint };
  const project = projectFrom(flags, layersOf(campaignFlags));
  const signal = interruption();
  const options = { project, flags: campaignFlags, signal, restart: flags.restart };
  const result = (flags.submit && finishedBefore(options)) || (await watchCampaign(options, flags));
  const isDue = flags.submit && result.outcome === 'finished';
  const submission = isDue ? await submissionOf(project, result.campaign, result.archiveDir) : undefined;
  if (!submission) {
    const code = reportCampaign(result, flags);
    if (isDue && !flags.json) print('No experiment was kept, so there is nothing to submit.');
    return code;
  }
  if (!flags.json) print(`${summarize(result)}\n`);
  const run = { project, signal, merge: flags.merge, say: flags.say, ...submission };
  const submitted = await (flags.json ? runIssue(run) : watchRun(run, flags));
  if (flags.json) printJson({ ...campaignAsJson(result), submitted: resultAsJson(submitted) });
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
  const { harness, metric, direction, iterations, time } = flags;
  if (restart || (harness ?? metric ?? direction ?? iterations ?? time) !== undefined) return undefined;
  const archiveDir = campaignDir(project.logsDir, chooseName(project, flags));
  const campaign = readCampaign(archiveDir);
  return campaign.ending?.outcome === 'finished' ? { ...campaign.ending, campaign, archiveDir } : undefined;
}

function summarize({ outcome, note, campaign, archiveDir }: CampaignResult): string {
  const segment = outcome === 'refused' ? undefined : campaign.segments.at(-1);
  const parts = [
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
    experiments: segment?.experiments.length,
    kept: segment && keepsOf(segment).length,
    branch: campaign.opened?.branch,
    commit: segment?.best.commit,
    spending: totalByAgent(campaign.spending),
    archive: archiveDir,
  };
}
