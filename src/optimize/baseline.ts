// The measurement that a segment starts from.
import path from 'node:path';
import prettyMs from 'pretty-ms';
import { Refusal } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { runBaseline } from '../verify/baseline.ts';
import { type Campaign, withHarness } from './campaign.ts';
import type { Baseline } from './events.ts';
import type { HarnessFile } from './harness.ts';
import { Crash, HarnessRunner } from './harness-runner.ts';
import { BASELINE_RUNS, basisOf } from './metric/compare.ts';
import type { Reading } from './metric/reader.ts';
import { metricOf, summarize, unitsOf } from './metric/readings.ts';

const SLOW_HARNESS = 60_000;

export async function measureBaseline(
  campaign: Campaign,
  commit: string,
  harnessFiles: HarnessFile[],
): Promise<Omit<Baseline, 'fingerprint'>> {
  const { workspace, objective, journal, state } = campaign;
  const logDir = path.join(journal.dir, `baseline-${state.segments.length + 1}`);
  await noteUncommitted(campaign, harnessFiles);
  await campaign.record({ type: 'waiting', what: 'the gates on the baseline' });
  for (const text of (await runBaseline(workspace, commit, logDir)).notes) await campaign.note(text);
  await campaign.record({ type: 'waiting', what: 'the harness on the baseline' });
  const revision = await withHarness(campaign, commit, harnessFiles);
  const revisions = { best: revision, candidate: revision };
  const wanted = { name: objective.metric };
  const runner = new HarnessRunner(workspace, { command: objective.harness, wanted, revisions, logDir });
  try {
    const first = await runner.read('best');
    await noteFirstRun(campaign, first, runner.duration);
    const readings = [first];
    while (readings.length < BASELINE_RUNS[objective.evidence]) readings.push(await runner.read('best'));
    const units = unitsOf(first);
    return {
      type: 'baselined',
      commit,
      harnessFiles,
      units,
      runs: runner.runs,
      metricName: first.name,
      form: first.form,
      direction: objective.direction,
      measured: summarize(readings, units),
      confidence: { basis: basisOf(readings.map((reading) => metricOf(reading, units))) },
    };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    throw new Refusal(
      `There is no baseline. ${error.message}`,
      `\`${objective.harness}\` must exit 0 and print a line such as METRIC ${objective.metric ?? 'time_ms'}=12.5, on a clean checkout.
Commit the files that it calls. List an ignored file that it needs under copy, and a variable under env.pass.`,
    );
  }
}

async function noteUncommitted(campaign: Campaign, harness: HarnessFile[]): Promise<void> {
  const git = campaign.workspace.store.user.git.with({ GIT_OPTIONAL_LOCKS: '0' });
  const entries = await git.list(['status', '--porcelain', '-z', '--no-renames']);
  const files = entries
    .map((entry) => entry.slice('XY '.length))
    .filter((file) => !file.startsWith('.autoresearch/') && !harness.some(({ path }) => path === file));
  const text = `Experiments start from what is committed, so they lack your changes to ${oneLine(files.join(', '), 300)}.`;
  if (files.length > 0) await campaign.note(text);
}

async function noteFirstRun(campaign: Campaign, { name, isRepeated }: Reading, duration: number): Promise<void> {
  if (isRepeated) await campaign.note(`The harness prints ${name} more than once; the last counts.`);
  const text = `One run of the harness takes ${prettyMs(duration)}, and a noisy metric needs about 11 for each experiment. --evidence short or single is cheaper, and less sure.`;
  if (duration > SLOW_HARNESS && campaign.objective.evidence === 'default') await campaign.note(text);
}
