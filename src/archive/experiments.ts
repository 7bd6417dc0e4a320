// A campaign is all the experiments under one name, across restarts. Its state is its journal, folded.
import path from 'node:path';
import type {
  Baseline,
  CampaignEnding,
  CampaignEvent,
  Confidence,
  Given,
  Measured,
  Outcome,
  Proposal,
} from './experiment-events.ts';
import type { Stamped } from './journal.ts';
import type { Spent } from './spending.ts';

export type Experiment = Stamped<Proposal & Outcome>;

/** The experiments that share a harness, a metric and a direction. */
export interface Segment {
  baseline: Stamped<Baseline>;
  experiments: Experiment[];
  /** The last keep, or else the baseline. */
  best: { commit: string; measured: Measured };
}

export interface Campaign {
  opened?: Stamped<Extract<CampaignEvent, { type: 'opened' }>>;
  /** The flags of each start that was not refused, the latest last. */
  given: Given[];
  segments: Segment[];
  /** Experiments judged, in all segments. */
  iterations: number;
  /** Its turn is over, and it is not judged yet. */
  pending?: (Proposal & { outcome?: Outcome }) | undefined;
  /** The ideas that agents leave for each other. */
  notes: string;
  spending: Spent[];
  updatedAt?: string;
  waitingFor?: string | undefined;
  /** Absent while it is under way, and after it was killed. */
  ending?: CampaignEnding | undefined;
}

export function campaignDir(logsDir: string, name: string): string {
  return path.join(logsDir, `optimize-${name}`);
}

export function foldCampaign(events: Stamped<CampaignEvent>[]): Campaign {
  const campaign: Campaign = { given: [], segments: [], iterations: 0, notes: '', spending: [] };
  for (const event of events) applyToCampaign(campaign, event);
  return campaign;
}

export function applyToCampaign(campaign: Campaign, event: Stamped<CampaignEvent>): void {
  campaign.updatedAt = event.at;
  if ('spent' in event && event.spent) campaign.spending.push(event.spent);
  if (event.type !== 'noted') campaign.waitingFor = waitingFor(event);

  switch (event.type) {
    case 'opened':
      campaign.opened = event;
      campaign.given.push(event.given ?? {});
      campaign.ending = undefined;
      break;
    case 'baselined':
      campaign.segments.push({ baseline: event, experiments: [], best: event });
      campaign.pending = undefined;
      break;
    case 'proposed':
      campaign.pending = event;
      break;
    case 'assessed':
      campaign.pending = { ...(campaign.pending as Proposal), outcome: event.outcome };
      break;
    case 'judged': {
      const segment = campaign.segments.at(-1) as Segment;
      const { iteration, agent, ...draft } = campaign.pending as Proposal;
      const { commit = draft.commit, description = draft.description } = event;
      segment.experiments.push({ ...event, iteration, agent, commit, description });
      if (event.status === 'keep' && event.measured) segment.best = { commit, measured: event.measured };
      campaign.iterations = iteration;
      campaign.pending = undefined;
      break;
    }
    case 'notes_saved':
      campaign.notes = event.text;
      break;
    case 'ended':
      campaign.ending = { outcome: event.outcome, note: event.note };
      if (event.outcome === 'refused') campaign.given.pop();
      break;
  }
}

/** Six significant digits, but every digit of a whole part. */
export function formatMetric(value: number): string {
  return String(Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));
}

/** Such as `100 → 70 (-30.0%)`. */
export function describeChange(from: number, to: number): string {
  const percent = (100 * (to - from)) / Math.abs(from);
  const relative = Number.isFinite(percent) ? ` (${percent > 0 ? '+' : ''}${percent.toFixed(1)}%)` : '';
  return `${formatMetric(from)} → ${formatMetric(to)}${relative}`;
}

export function describeConfidence({ basis, pairs, z, short }: Confidence): string {
  if (basis !== 'pairs') return basis === 'exact' ? 'exact' : 'single reading, unconfirmed';
  return z === undefined ? 'noisy' : `z=${z.toFixed(2)} over ${pairs} pairs${short ? ', short preset' : ''}`;
}

function waitingFor(event: CampaignEvent): string | undefined {
  if (event.type === 'waiting') return event.what;
  return event.type === 'turn_started' ? `${event.agent}, on experiment ${event.round}` : undefined;
}
