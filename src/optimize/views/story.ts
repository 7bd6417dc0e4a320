import { narrateTurn } from '../../journal/story.ts';
import { count, firstLine, oneLine, short } from '../../support/text.ts';
import type { CampaignEvent } from '../events.ts';
import type { CampaignState, Segment } from '../state.ts';
import { describeChange, describeConfidence, formatMetric } from './figures.ts';

/** One event in a sentence, given the campaign just after it. Nothing for those that only mark time. */
export function narrateCampaign(event: CampaignEvent, campaign: CampaignState): string | undefined {
  const label = `Experiment ${campaign.iterations + 1}`;
  switch (event.type) {
    case 'opened':
      return `Campaign ${event.name}: ${oneLine(event.plan.goal, 200)} (on ${event.branch})`;
    case 'baselined': {
      const basis = `${count(event.runs, 'run')}, ${describeConfidence(event.confidence)}`;
      return `Baseline at ${short(event.commit)}: ${event.metricName} ${formatMetric(event.measured.metric)} (${basis})`;
    }
    case 'proposed':
      return `${label} by ${event.agent}: ${event.description}`;
    case 'judged':
      return `  ${event.status}: ${firstLine(event.reason, 300)}`;
    case 'attempt_failed':
      return `${label}: ${event.spent.agent} failed: ${oneLine(event.reason, 300)}`;
    case 'noted':
      return narrateTurn(event);
    default:
      return undefined;
  }
}

/** Such as `time_ms 100 → 70 (-30.0%), with 2 of 5 experiments kept`. */
export function describeSegment({ baseline, best, experiments }: Segment): string {
  const kept = experiments.filter(({ status }) => status === 'keep').length;
  const [from, to] = [baseline.measured.metric, best.measured.metric];
  const change = kept > 0 ? describeChange(from, to) : `stays at ${formatMetric(from)}`;
  return `${baseline.metricName} ${change}, with ${kept} of ${count(experiments.length, 'experiment')} kept`;
}
