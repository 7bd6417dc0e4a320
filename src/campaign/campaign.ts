import { Budget } from '../agents/budget.ts';
import { openSession, readSurroundings, type Session, type SessionOptions } from '../session/session.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AgentView } from './agent-view.ts';
import type { CampaignEvent, Objective } from './events.ts';
import type { HarnessFile } from './harness.ts';
import type { CampaignJournal, CampaignListener } from './journal.ts';
import type { Limits } from './next.ts';
import type { CampaignFlags } from './objective.ts';
import type { CampaignState, Segment } from './state.ts';

export interface CampaignOptions extends SessionOptions {
  flags: CampaignFlags;
  onEvent?: CampaignListener | undefined;
}

/** What every step of a campaign works with. Only `state` changes, and only through `record`. */
export interface Campaign extends Session {
  readonly name: string;
  readonly objective: Objective;
  readonly limits: Limits;
  readonly view: AgentView;
  readonly journal: CampaignJournal;
  readonly state: CampaignState;
  /** What the user should know of this machine. */
  readonly notes: string[];
  record(event: CampaignEvent): Promise<void>;
}

/** `keepsEdits` is for an agent that is in the middle of its work, as between two of OpenCode's tool calls. */
export async function openCampaign(
  options: CampaignOptions,
  journal: CampaignJournal,
  objective: Objective,
  { keepsEdits = false } = {},
): Promise<Campaign> {
  const { settings } = options.project;
  const budget = new Budget({ ...settings.budget, time: objective.time ?? settings.budget.time });
  const surroundings = await readSurroundings(options.project);
  const session = await openSession({ ...options, budget }, surroundings, journal);
  const workspace = session.workspace.with({ trusts: () => false });
  return {
    ...session,
    workspace,
    name: journal.name.slice('optimize-'.length),
    objective,
    limits: { ...objective, maxIdle: settings.optimize.maxIdle },
    view: await AgentView.open(workspace, objective, !keepsEdits),
    journal,
    state: journal.state,
    notes: surroundings.notes,
    record: (event) => journal.record(event),
  };
}

/** Once the project is read. */
export function withWorkspace(campaign: Campaign, workspace: Workspace): Campaign {
  return { ...campaign, workspace, view: campaign.view.of(workspace) };
}

export function segmentOf({ state }: Campaign): Segment {
  return state.segments.at(-1) as Segment;
}

/** The files of the harness and of the holdout, as they were at the baseline, and those of the comparison. */
export function measuringFilesOf(campaign: Campaign): HarnessFile[] {
  const { harnessFiles = [], holdout } = segmentOf(campaign).baseline;
  return [...harnessFiles, ...(holdout?.harnessFiles ?? []), ...(campaign.state.opened?.comparingFiles ?? [])];
}
