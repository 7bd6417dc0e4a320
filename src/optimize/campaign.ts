import { Budget } from '../agents/budget.ts';
import type { Revision } from '../git/change.ts';
import { openSession, readSurroundings, type Session, type SessionOptions } from '../session/session.ts';
import type { CampaignEvent, Objective } from './events.ts';
import type { HarnessFile } from './harness.ts';
import type { CampaignJournal, CampaignListener } from './journal.ts';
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
  readonly journal: CampaignJournal;
  readonly state: CampaignState;
  /** What the user should know of this machine. */
  readonly notes: string[];
  record(event: CampaignEvent): Promise<void>;
}

export async function openCampaign(
  options: CampaignOptions,
  journal: CampaignJournal,
  objective: Objective,
): Promise<Campaign> {
  const limits = options.project.settings.budget;
  const budget = new Budget({ ...limits, time: objective.time ?? limits.time });
  const surroundings = await readSurroundings(options.project);
  return {
    ...(await openSession({ ...options, budget }, surroundings, journal)),
    name: journal.name.slice('optimize-'.length),
    objective,
    journal,
    state: journal.state,
    notes: surroundings.notes,
    record: (event) => journal.record(event),
  };
}

export function segmentOf({ state }: Campaign): Segment {
  return state.segments.at(-1) as Segment;
}

/** The commit with the segment's harness laid over it. A harness that the user has not committed stays off the branch. */
export async function withHarness(
  campaign: Campaign,
  commit: string,
  files: HarnessFile[] = segmentOf(campaign).baseline.harnessFiles ?? [],
): Promise<Revision> {
  const laid = await campaign.workspace.store.graft(commit, files, (file) => file);
  return { commit: laid, base: commit };
}
