import { narrateTurn } from '../../journal/story.ts';
import { count, firstLine, oneLine, short } from '../../support/text.ts';
import type { CampaignEvent } from '../events.ts';
import { type CampaignState, type Experiment, keepsOf, type Segment } from '../state.ts';
import { describeChange, describeConfidence, formatMetric } from './figures.ts';

const MOST_KEEPS_LISTED = 15;

/** One event in a sentence, given the campaign just after it. Nothing for those that only mark time. */
export function narrateCampaign(event: CampaignEvent, campaign: CampaignState): string | undefined {
  switch (event.type) {
    case 'opened':
      return `Campaign ${event.name}: ${oneLine(event.plan.goal, 200)} (on ${event.branch})`;
    case 'baselined': {
      const basis = `${count(event.runs, 'run')}, ${describeConfidence(event.confidence)}`;
      const holdout = event.holdout ? `, and ${formatMetric(event.holdout.measured.metric)} on the holdout` : '';
      return `Baseline at ${short(event.commit)}: ${event.metricName} ${formatMetric(event.measured.metric)}${holdout} (${basis})`;
    }
    case 'proposed':
      return `Experiment ${event.iteration} by ${event.agent}${event.kind ? ` (${event.kind})` : ''}: ${event.description}`;
    case 'judged': {
      const isOneOfSeveral = (campaign.opened?.plan.jobs ?? 1) > 1 || campaign.pending.length > 0;
      const { holdout } = event;
      const onHoldout = holdout ? ` On the holdout: ${describeChange(holdout.against, holdout.metric)}.` : '';
      return `  ${isOneOfSeveral ? `${event.iteration}. ` : ''}${event.status}: ${firstLine(event.reason, 300)}${onHoldout}`;
    }
    case 'attempt_failed':
      return `Experiment ${event.spent.round}: ${event.spent.agent} failed: ${oneLine(event.reason, 300)}`;
    case 'noted':
      return narrateTurn(event);
    default:
      return undefined;
  }
}

/** For people: with the holdout's figures. */
export function describeSegment(segment: Segment): string {
  const [from, to] = [segment.baseline.holdout?.measured.metric, segment.best.holdout];
  const holdout = from === undefined || to === undefined ? '' : `; the holdout ${describeMove(segment, from, to)}`;
  return describeGain(segment) + holdout;
}

/** Such as `time_ms 100 → 70 (-30.0%), with 2 of 5 experiments kept`. Agents may read it. */
export function describeGain(segment: Segment): string {
  const { baseline, best, experiments } = segment;
  const change = describeMove(segment, baseline.measured.metric, best.measured.metric);
  return `${baseline.metricName} ${change}, with ${keepsOf(segment).length} of ${count(experiments.length, 'experiment')} kept`;
}

/** A line for each of the first keeps. */
export function listKeeps(keeps: Experiment[], describe: (keep: Experiment) => string): string[] {
  const more = keeps.length - MOST_KEEPS_LISTED;
  return [...keeps.slice(0, MOST_KEEPS_LISTED).map(describe), ...(more > 0 ? [`And ${more} more.`] : [])];
}

function describeMove(segment: Segment, from: number, to: number): string {
  return keepsOf(segment).length > 0 ? describeChange(from, to) : `stays at ${formatMetric(from)}`;
}
