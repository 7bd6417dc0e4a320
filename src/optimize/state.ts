import type { Stamped } from '../journal/lines.ts';
import type { Spent } from '../journal/spending.ts';
import type { Baseline, CampaignEnding, CampaignEvent, Measured, Outcome, Proposal, SavedFlags } from './events.ts';

export type Experiment = Stamped<Proposal & Outcome>;

/** The experiments that share a harness, a metric and a direction. */
export interface Segment {
  baseline: Stamped<Baseline>;
  experiments: Experiment[];
  /** The last keep, or else the baseline. */
  best: { commit: string; measured: Measured };
}

export interface CampaignState {
  opened?: Stamped<Extract<CampaignEvent, { type: 'opened' }>>;
  /** The flags of each start that was not refused, the latest last. */
  given: SavedFlags[];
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

export function keepsOf({ experiments }: Segment): Experiment[] {
  return experiments.filter(({ status }) => status === 'keep');
}

export function foldCampaign(events: Stamped<CampaignEvent>[]): CampaignState {
  const state: CampaignState = { given: [], segments: [], iterations: 0, notes: '', spending: [] };
  for (const event of events) applyToCampaign(state, event);
  return state;
}

export function applyToCampaign(state: CampaignState, event: Stamped<CampaignEvent>): void {
  state.updatedAt = event.at;
  if ('spent' in event && event.spent) state.spending.push(event.spent);
  if (event.type !== 'noted') state.waitingFor = waitingFor(event);

  switch (event.type) {
    case 'opened':
      state.opened = event;
      state.given.push(event.given ?? {});
      state.ending = undefined;
      if (event.lostPending) state.pending = undefined;
      break;
    case 'baselined':
      state.segments.push({ baseline: event, experiments: [], best: event });
      state.pending = undefined;
      break;
    case 'proposed':
      state.pending = event;
      break;
    case 'assessed':
      state.pending = { ...(state.pending as Proposal), outcome: event.outcome };
      break;
    case 'judged': {
      const segment = state.segments.at(-1) as Segment;
      const { iteration, agent, ...draft } = state.pending as Proposal;
      const { commit = draft.commit, description = draft.description } = event;
      segment.experiments.push({ ...event, iteration, agent, commit, description });
      if (event.status === 'keep' && event.measured) segment.best = { commit, measured: event.measured };
      state.iterations = iteration;
      state.pending = undefined;
      break;
    }
    case 'notes_saved':
      state.notes = event.text;
      break;
    case 'ended':
      state.ending = { outcome: event.outcome, note: event.note };
      if (event.outcome === 'refused') state.given.pop();
      break;
  }
}

function waitingFor(event: CampaignEvent): string | undefined {
  if (event.type === 'waiting') return event.what;
  return event.type === 'turn_started' ? `${event.agent}, on experiment ${event.round}` : undefined;
}
