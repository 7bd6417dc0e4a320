// Everything that can be known to fail is found here, before a turn is paid for.
import path from 'node:path';
import prettyMs from 'pretty-ms';
import type { CampaignArchive } from '../archive/campaign-archive.ts';
import { type Baseline, CAMPAIGN_JOURNAL } from '../archive/experiment-events.ts';
import { Refusal } from '../support/errors.ts';
import { digest, oneLine } from '../support/text.ts';
import { runBaseline } from '../workspace/gates.ts';
import { Workspace } from '../workspace/workspace.ts';
import { chooseBranch, fetchHead, latestWork, saveBranch } from './branch.ts';
import { BASELINE_RUNS, basisOf } from './compare.ts';
import { parseConstraint } from './constraints.ts';
import { type HarnessFile, storeHarness } from './harness.ts';
import { type CampaignOptions, type Lab, openLab, segmentOf, withHarness, workspaceName } from './lab.ts';
import { makePlan } from './plan.ts';
import type { Reading } from './printout.ts';
import { metricOf, summarize, unitsOf } from './readings.ts';
import { Crash, Rig } from './rig.ts';
import { checkScope } from './scope.ts';

const SLOW_HARNESS = 60_000;

/** Opens the campaign, new or not, and leaves it with a baseline that fits the plan. */
export async function start(options: CampaignOptions, archive: CampaignArchive): Promise<Lab> {
  const { plan, given } = makePlan(options.project, options.wishes, archive.campaign);
  if (options.restart) {
    await Workspace.remove(options.project, workspaceName(archive.name));
    archive.restart();
  }
  const lab = await openLab(options, archive, plan);
  const { workspace, campaign } = lab;
  const head = await fetchHead(lab);
  const harness = await storeHarness(workspace.store, options.project.root, plan.harness);
  const warnings = checkScope(plan, harness, await workspace.store.files(head, []));
  const branch = await chooseBranch(lab);
  await lab.record({ type: 'opened', format: CAMPAIGN_JOURNAL.version, name: archive.name, branch, plan, given });
  for (const text of [lab.unsandboxed, ...warnings]) if (text) await lab.record({ type: 'noted', text });

  const segment = campaign.segments.at(-1);
  const fingerprint = digest(JSON.stringify([plan.harness, harness, plan.direction]));
  const work = segment ? await latestWork(lab, segment) : head;
  const isSameMetric = (plan.metric ?? segment?.baseline.metricName) === segment?.baseline.metricName;
  const isSameHarness = segment?.baseline.fingerprint === fingerprint;
  if (isSameHarness && isSameMetric && work === segment.best.commit) {
    await workspace.findCommands(segment.baseline.commit);
    checkConstraints(lab, segment.baseline);
  } else {
    const commit = segment && !isSameHarness ? await bringInHead(lab, work, head, harness) : work;
    const baseline = await measureBaseline(lab, commit, harness);
    checkConstraints(lab, baseline);
    await lab.record({ ...baseline, fingerprint });
    if (segmentOf(lab).best.measured.metric === 0)
      await lab.record({ type: 'noted', text: 'The baseline is 0. Check that the harness measured something.' });
  }
  await saveBranch(lab);
  return lab;
}

/** A changed harness may need other files that the user has committed since the campaign began. */
async function bringInHead(lab: Lab, work: string, head: string, harness: HarnessFile[]): Promise<string> {
  const { store } = lab.workspace;
  if (await store.contains(work, head)) return work;
  if (await store.contains(head, work)) return head;
  const { commit, conflicts } = await store.merge(work, head, `Merge the commits up to ${head}`);
  if (conflicts.length === 0) return commit;
  const taken = harness.map((file) => file.path).join(', ') || 'nothing';
  const text = `Your new commits conflict with the kept experiments (${conflicts.join(', ')}), so of them ${taken} is used.`;
  await lab.record({ type: 'noted', text });
  return work;
}

async function measureBaseline(
  lab: Lab,
  commit: string,
  harnessFiles: HarnessFile[],
): Promise<Omit<Baseline, 'fingerprint'>> {
  const { workspace, plan, archive, campaign } = lab;
  const logDir = path.join(archive.dir, `baseline-${campaign.segments.length + 1}`);
  await noteUncommitted(lab, harnessFiles);
  await workspace.findCommands(commit);
  await lab.record({ type: 'waiting', what: 'the gates on the baseline' });
  await runBaseline(workspace, commit, logDir);
  await lab.record({ type: 'waiting', what: 'the harness on the baseline' });
  const revision = await withHarness(lab, commit, harnessFiles);
  const revisions = { best: revision, candidate: revision };
  const rig = new Rig(workspace, { command: plan.harness, wanted: { name: plan.metric }, revisions, logDir });
  try {
    const first = await rig.read('best');
    await noteFirstRun(lab, first, rig.duration);
    const readings = [first];
    while (readings.length < BASELINE_RUNS[plan.evidence]) readings.push(await rig.read('best'));
    const units = unitsOf(first);
    return {
      ...{ type: 'baselined', commit, harnessFiles, units, runs: rig.runs },
      ...{ metricName: first.name, form: first.form, direction: plan.direction },
      measured: summarize(readings, units),
      confidence: { basis: basisOf(readings.map((reading) => metricOf(reading, units))) },
    };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    throw new Refusal(
      `There is no baseline. ${error.message}`,
      `\`${plan.harness}\` must exit 0 and print a line such as METRIC ${plan.metric ?? 'time_ms'}=12.5, on a clean checkout.
Commit the files that it calls. List an ignored file that it needs under copy, and a variable under env.pass.`,
    );
  }
}

async function noteUncommitted(lab: Lab, harness: HarnessFile[]): Promise<void> {
  const git = lab.workspace.store.user.git.with({ GIT_OPTIONAL_LOCKS: '0' });
  const entries = await git.list(['status', '--porcelain', '-z', '--no-renames']);
  const files = entries
    .map((entry) => entry.slice('XY '.length))
    .filter((file) => !file.startsWith('.autoresearch/') && !harness.some((own) => own.path === file));
  const text = `Experiments start from what is committed, so they lack your changes to ${oneLine(files.join(', '), 300)}.`;
  if (files.length > 0) await lab.record({ type: 'noted', text });
}

async function noteFirstRun(lab: Lab, { name, isRepeated }: Reading, duration: number): Promise<void> {
  if (isRepeated)
    await lab.record({ type: 'noted', text: `The harness prints ${name} more than once; the last counts.` });
  const text = `One run of the harness takes ${prettyMs(duration)}, and a noisy metric needs about 11 for each experiment. --evidence short or single is cheaper, and less sure.`;
  if (duration > SLOW_HARNESS && lab.plan.evidence === 'default') await lab.record({ type: 'noted', text });
}

function checkConstraints({ plan }: Lab, { measured }: Pick<Baseline, 'measured'>): void {
  const known = Object.keys(measured.secondary);
  const unknown = plan.constraints.find((text) => !known.includes(parseConstraint(text).name));
  if (!unknown) return;
  throw new Refusal(
    `The constraint "${unknown}" names no secondary metric. The harness printed ${known.join(', ') || 'none'}.`,
    'Correct the name, or have the harness print it in the same form as the metric.',
  );
}
