// The measurement that a segment starts from.
import path from 'node:path';
import prettyMs from 'pretty-ms';
import { runBaseline } from '../project/baseline.ts';
import { Refusal } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import type { Campaign } from './campaign.ts';
import type { Baseline, Calibration } from './events.ts';
import { type HarnessFile, type HarnessFiles, withHarness } from './harness.ts';
import { Crash, type Harness, HarnessRunner } from './harness-runner.ts';
import { saveHoldoutCrash } from './measure.ts';
import { BASELINE_RUNS, basisOf } from './metric/compare.ts';
import type { Reading } from './metric/reader.ts';
import { mediansOf, metricOf, metricUnitsOf } from './metric/readings.ts';

const SLOW_HARNESS = 60_000;

export async function measureBaseline(
  campaign: Campaign,
  commit: string,
  files: HarnessFiles,
): Promise<Omit<Baseline, 'fingerprint'>> {
  const { workspace, objective, journal, state } = campaign;
  const logDir = path.join(journal.dir, `baseline-${state.segments.length + 1}`);
  const allFiles = Object.values(files).flat();
  await noteUncommitted(campaign, allFiles);
  await campaign.record({ type: 'waiting', what: 'the gates on the baseline' });
  for (const text of (await runBaseline(workspace, commit, logDir)).notes) await campaign.note(text);

  const revision = await withHarness(workspace.store, commit, allFiles);
  const runner = new HarnessRunner(workspace, { revisions: { best: revision, candidate: revision }, logDir });
  const calibrateOrRefuse = async (role: Harness['role'], command: string, name?: string): Promise<Calibration> => {
    try {
      return { ...(await calibrate(campaign, runner, { role, command, wanted: { name } })), harnessFiles: files[role] };
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      // In OpenCode, it is the agent that reads this.
      const cause =
        role === 'holdout' ? `The holdout gave no number; ${saveHoldoutCrash(logDir, error)} says why.` : error.message;
      throw new Refusal(
        `There is no baseline. ${cause}`,
        `\`${command}\` must exit 0 and print a line such as METRIC ${name ?? 'time_ms'}=12.5, on a clean checkout.
Commit the files that it calls. List an ignored file that it needs under copy, and a variable under env.pass.`,
      );
    }
  };
  const harness = await calibrateOrRefuse('harness', objective.harness, objective.metric);
  const isNamed = harness.form !== 'last_line' && harness.form !== 'lone_number';
  const holdout = objective.holdout
    ? await calibrateOrRefuse('holdout', objective.holdout, isNamed ? harness.metricName : objective.metric)
    : undefined;
  return { type: 'baselined', commit, direction: objective.direction, ...harness, holdout, runs: runner.runs };
}

async function calibrate(campaign: Campaign, runner: HarnessRunner, harness: Harness): Promise<Calibration> {
  await campaign.record({ type: 'waiting', what: `the ${harness.role} on the baseline` });
  const first = await runner.read('best', harness);
  await noteFirstRun(campaign, harness, first, runner.duration);
  const readings = [first];
  while (readings.length < BASELINE_RUNS[campaign.objective.evidence])
    readings.push(await runner.read('best', harness));
  const units = metricUnitsOf(first);
  return {
    metricName: first.name,
    form: first.form,
    units,
    measured: mediansOf(readings, units),
    confidence: { basis: basisOf(readings.map((reading) => metricOf(reading, units))) },
  };
}

async function noteUncommitted(campaign: Campaign, harness: HarnessFile[]): Promise<void> {
  const git = campaign.workspace.store.user.git.with({ GIT_OPTIONAL_LOCKS: '0' });
  const entries = await git.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  const files = entries
    .map((entry) => entry.slice('XY '.length))
    .filter((file) => !file.startsWith('.autoresearch/') && !harness.some(({ path }) => path === file));
  const text = `Experiments start from what is committed, so they lack your changes to ${oneLine(files.join(', '), 300)}.`;
  if (files.length > 0) await campaign.note(text);
}

async function noteFirstRun(campaign: Campaign, { role }: Harness, first: Reading, duration: number): Promise<void> {
  if (first.isRepeated) await campaign.note(`The ${role} prints ${first.name} more than once; the last counts.`);
  const text = `One run of the harness takes ${prettyMs(duration)}, and a noisy metric needs about 11 for each experiment. --evidence short or single is cheaper, and less sure.`;
  if (role === 'harness' && duration > SLOW_HARNESS && campaign.objective.evidence === 'default')
    await campaign.note(text);
}
