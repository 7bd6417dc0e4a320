import { omit, pick } from 'es-toolkit';
import type { Stamped } from '../journal/lines.ts';
import type { Spent } from '../journal/spending.ts';
import type {
  Assignment,
  Baseline,
  CampaignEnding,
  CampaignEvent,
  Measured,
  Objective,
  Outcome,
  Proposal,
  SavedFlags,
} from './events.ts';

export type Experiment = Stamped<Proposal & Outcome>;

/** An experiment whose turn is over, and that is not judged yet. */
export interface Pending extends Proposal {
  isScreened?: boolean;
  outcome?: Outcome;
  rebased?: string | undefined;
}

/** The experiments that share a harness, a holdout, a metric and a direction. */
export interface Segment {
  /** As the segment's last start had it. */
  objective: Objective;
  baseline: Stamped<Baseline>;
  /** In the order in which they were judged. */
  experiments: Experiment[];
  /** The last keep, or else the baseline. */
  best: { commit: string; measured: Measured; holdout?: number | undefined };
}

export interface CampaignState {
  opened?: Stamped<Extract<CampaignEvent, { type: 'opened' }>>;
  /** The flags of each start that was not refused, the latest last. */
  given: SavedFlags[];
  segments: Segment[];
  /** Experiments whose turn has begun or was cut off. */
  assigned: Assignment[];
  /** The agents that are at work, by experiment. */
  atWork: Record<number, string>;
  pending: Pending[];
  /** How many turns in a row have changed no file, in this start. */
  idleTurns: number;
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

/** Those that were judged, in all segments. */
export function experimentsOf({ segments }: CampaignState): Experiment[] {
  return segments.flatMap(({ experiments }) => experiments);
}

export function foldCampaign(events: Stamped<CampaignEvent>[]): CampaignState {
  const state: CampaignState = {
    given: [],
    segments: [],
    assigned: [],
    atWork: {},
    pending: [],
    idleTurns: 0,
    notes: '',
    spending: [],
  };
  for (const event of events) applyToCampaign(state, event);
  return state;
}

export function applyToCampaign(state: CampaignState, event: Stamped<CampaignEvent>): void {
  const segment = state.segments.at(-1) as Segment;
  const objective = state.opened?.plan as Objective;
  state.updatedAt = event.at;
  if ('spent' in event && event.spent) state.spending.push(event.spent);

  switch (event.type) {
    case 'opened':
      state.opened = event;
      state.given.push(event.given ?? {});
      state.ending = undefined;
      state.atWork = {};
      state.idleTurns = 0;
      // This start may have another scope, or other gates.
      state.pending = event.lostPending ? [] : state.pending.map((pending) => ({ ...pending, isScreened: false }));
      break;
    case 'baselined': {
      const best = { commit: event.commit, measured: event.measured, holdout: event.holdout?.measured.metric };
      state.segments.push({ objective, baseline: event, experiments: [], best });
      state.pending = [];
      break;
    }
    case 'assigned':
      state.assigned = [...without(state.assigned, event), pick(event, ['iteration', 'agent', 'kind'])];
      break;
    case 'turn_started':
      state.atWork[event.round] = event.agent;
      break;
    case 'proposed':
      state.assigned = without(state.assigned, event);
      state.atWork = omit(state.atWork, [event.iteration]);
      state.pending = [...without(state.pending, event), { ...event }];
      break;
    case 'screened':
      pendingOf(state, event).isScreened = true;
      break;
    case 'assessed':
      Object.assign(pendingOf(state, event), pick(event, ['outcome', 'rebased']));
      break;
    case 'judged': {
      const draft = pendingOf(state, event);
      const { commit = draft.commit, description = draft.description, status, measured, holdout } = event;
      segment.experiments.push({
        ...event,
        ...pick(draft, ['iteration', 'agent', 'kind', 'base']),
        commit,
        description,
      });
      segment.objective = objective;
      if (status === 'keep' && measured) segment.best = { commit, measured, holdout: holdout?.metric };
      state.pending = without(state.pending, draft);
      state.idleTurns = status === 'no_change' ? state.idleTurns + 1 : 0;
      break;
    }
    case 'notes_saved':
      state.notes = event.text;
      break;
    case 'ended':
      state.ending = pick(event, ['outcome', 'note', 'isIdle']);
      state.atWork = {};
      if (event.outcome === 'refused') state.given.pop();
      break;
  }
  if (event.type !== 'noted') state.waitingFor = event.type === 'waiting' ? event.what : describeAtWork(state);
}

function pendingOf({ pending }: CampaignState, { iteration }: { iteration: number }): Pending {
  return pending.find((candidate) => candidate.iteration === iteration) as Pending;
}

function without<Item extends Assignment>(items: Item[], { iteration }: Assignment): Item[] {
  return items.filter((item) => item.iteration !== iteration);
}

function describeAtWork({ atWork }: CampaignState): string | undefined {
  const turns = Object.entries(atWork).map(([iteration, agent]) => `${agent}, on experiment ${iteration}`);
  return turns.join('; ') || undefined;
}
