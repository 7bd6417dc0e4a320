import { askThroughAcpx } from '../agents/acpx.ts';
import type { Ask } from '../agents/agent.ts';
import { Budget } from '../agents/budget.ts';
import type { TurnContext } from '../agents/turn.ts';
import type { CampaignArchive, CampaignListener } from '../archive/campaign-archive.ts';
import type { CampaignEvent, Plan } from '../archive/experiment-events.ts';
import type { Campaign, Segment } from '../archive/experiments.ts';
import type { Project } from '../config/project.ts';
import { type Rules, readRules } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import { Sandbox } from '../workspace/sandbox.ts';
import { UserGit } from '../workspace/user-git.ts';
import { type Revision, Workspace } from '../workspace/workspace.ts';
import type { HarnessFile } from './harness.ts';
import type { Wishes } from './plan.ts';

export interface CampaignOptions {
  project: Project;
  wishes: Wishes;
  signal: AbortSignal;
  restart?: boolean | undefined;
  ask?: Ask | undefined;
  onEvent?: CampaignListener | undefined;
  onActivity?: ((title: string) => void) | undefined;
}

/** What every step of a campaign works with. Only `campaign` changes, and only through `record`. */
export interface Lab extends TurnContext {
  readonly plan: Plan;
  readonly settings: Settings;
  readonly rules: Rules;
  readonly archive: CampaignArchive;
  readonly campaign: Campaign;
  /** Why there is no sandbox, if one was wanted. */
  readonly unsandboxed: string | undefined;
  record(event: CampaignEvent): Promise<void>;
}

export function workspaceName(campaignName: string): string {
  return `optimize-${campaignName}`;
}

export async function openLab(options: CampaignOptions, archive: CampaignArchive, plan: Plan): Promise<Lab> {
  const { project, signal } = options;
  const { settings, root } = project;
  const { campaign } = archive;
  const rules = readRules(root, [...settings.rotation, settings.roles.implementer ?? []].flat());
  const [user, { sandbox, unavailable }] = await Promise.all([UserGit.open(project), Sandbox.open(project)]);
  const name = workspaceName(archive.name);
  const workspace = await Workspace.open({ name, project, user, sandbox, signal, remote: async () => ({ url: root }) });
  const budget = new Budget({ ...settings.budget, time: plan.time ?? settings.budget.time });
  budget.spending.push(...campaign.spending);
  return {
    ...{ plan, settings, rules, archive, campaign, workspace, budget, unsandboxed: unavailable },
    ask: options.ask ?? askThroughAcpx,
    record: (event) => archive.record(event),
    onActivity: options.onActivity ?? (() => {}),
  };
}

export function segmentOf({ campaign }: Lab): Segment {
  return campaign.segments.at(-1) as Segment;
}

/** The commit with the segment's harness laid over it. A harness that the user has not committed stays off the branch. */
export async function withHarness(
  lab: Lab,
  commit: string,
  files: HarnessFile[] = segmentOf(lab).baseline.harnessFiles ?? [],
): Promise<Revision> {
  const laid = await lab.workspace.store.graft(
    commit,
    files.map((file) => [file.path, file]),
  );
  return { commit: laid, base: commit };
}
