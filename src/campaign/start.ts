import path from 'node:path';
import { readProject } from '../project/read.ts';
import { startAfresh } from '../session/session.ts';
import { Refusal } from '../support/errors.ts';
import { digest } from '../support/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { measureBaseline } from './baseline.ts';
import { chooseCampaignBranch, fetchHead, latestWork, saveBranch } from './branch.ts';
import { type Campaign, type CampaignOptions, openCampaign, segmentOf, withWorkspace } from './campaign.ts';
import type { Baseline, Objective } from './events.ts';
import { type HarnessFile, type HarnessFiles, storeHarnesses } from './harness.ts';
import { CAMPAIGN_JOURNAL, type CampaignJournal, readStarts } from './journal.ts';
import { parseConstraint } from './metric/constraints.ts';
import { chooseObjective } from './objective.ts';
import { requireResults } from './same-results.ts';
import { checkHiding, checkScope } from './scope.ts';

/** Opens the campaign, new or not, and leaves it with a baseline that fits the objective. */
export async function start(options: CampaignOptions, journal: CampaignJournal): Promise<Campaign> {
  const { objective, given } = chooseObjective(options.project, options.flags, readStarts(journal.dir).given.at(-1));
  if (options.restart) await startAfresh(options.project, journal);
  const campaign = await openCampaign(options, journal, objective);
  const { name, workspace, state } = campaign;
  const head = await fetchHead(campaign);
  const files = await storeHarnesses(workspace.store, options.project.root, objective);
  const harness = Object.values(files).flat();
  const committed = await workspace.store.files(head);
  const warnings = [
    ...checkScope(objective, harness, [...committed, ...harness.map((file) => file.path), ...campaign.settings.copy]),
    ...checkHiding(objective, files, committed, workspace.isSandboxed),
  ];
  const branch = await chooseCampaignBranch(campaign);
  const lostPending = (await Promise.all(state.pending.map(({ commit }) => workspace.store.has(commit)))).includes(
    false,
  );
  const format = CAMPAIGN_JOURNAL.version;
  const comparingFiles = files.compare;
  await campaign.record({ type: 'opened', format, name, branch, plan: objective, given, comparingFiles, lostPending });
  for (const text of [...campaign.notes, ...warnings]) await campaign.note(text);

  const segment = state.segments.at(-1);
  const fingerprint = fingerprintOf(objective, files);
  const work = segment ? await latestWork(campaign, segment) : head;
  const isSameMetric = (objective.metric ?? segment?.baseline.metricName) === segment?.baseline.metricName;
  const isSameHarness = segment?.baseline.fingerprint === fingerprint;
  const hasBaseline = isSameHarness && isSameMetric && work === segment.best.commit;
  const commit = hasBaseline
    ? segment.baseline.commit
    : segment && !isSameHarness
      ? await bringInHead(campaign, work, head, harness)
      : work;
  const ready = withWorkspace(campaign, await checkProject(campaign, commit, head));
  if (objective.compare)
    await requireResults(ready, commit, {
      run: objective.compare,
      files: harness,
      logDir: path.join(journal.dir, 'baseline'),
    });
  const baseline = hasBaseline ? undefined : await measureBaseline(ready, commit, files);
  checkConstraints(ready, baseline ?? segmentOf(ready).baseline);
  if (baseline) await ready.record({ ...baseline, fingerprint });
  if (baseline?.measured.metric === 0)
    await ready.note('The baseline is 0. Check that the harness measured something.');
  await saveBranch(ready);
  return ready;
}

function fingerprintOf({ harness, holdout, direction }: Objective, files: HarnessFiles): string {
  return digest(JSON.stringify([harness, files.harness, direction, ...(holdout ? [holdout, files.holdout] : [])]));
}

/** A campaign merges nothing by itself, so it may go without tests if the user says so, or if it began without. */
async function checkProject(
  { workspace, objective, settings, state, journal, note, record }: Campaign,
  commit: string,
  head: string,
): Promise<Workspace> {
  const needsTests = settings.gates.test !== '' && state.segments.length === 0;
  const onWait = (what: string): unknown => record({ type: 'waiting', what });
  await workspace.store.proveSigning(commit);
  const trusting = workspace.with({ trusts: (base) => base === head });
  const read = await readProject(trusting, commit, path.join(journal.dir, 'baseline'), { needsTests, onWait });
  for (const text of read.notes) await note(text);
  if (!read.workspace.hasTests && !objective.compare)
    await note('There is no test command, so nothing checks that a gain keeps the results.');
  return read.workspace;
}

/** A changed harness may need other files that the user has committed since the campaign began. */
async function bringInHead(campaign: Campaign, work: string, head: string, harness: HarnessFile[]): Promise<string> {
  const { store } = campaign.workspace;
  if (await store.contains(work, head)) return work;
  if (await store.contains(head, work)) return head;
  const { commit, conflicts } = await store.merge(work, head, `Merge the commits up to ${head}`);
  if (conflicts.length === 0) return commit;
  const taken = harness.map((file) => file.path).join(', ') || 'nothing';
  const text = `Your new commits conflict with the kept experiments (${conflicts.join(', ')}), so of them ${taken} is used.`;
  await campaign.note(text);
  return work;
}

function checkConstraints({ objective }: Campaign, { measured }: Pick<Baseline, 'measured'>): void {
  const known = Object.keys(measured.secondary);
  const unknown = objective.constraints.find((text) => !known.includes(parseConstraint(text).name));
  if (!unknown) return;
  throw new Refusal(
    `The constraint "${unknown}" names no secondary metric. The harness printed ${known.join(', ') || 'none'}.`,
    'Correct the name, or have the harness print it in the same form as the metric.',
  );
}
