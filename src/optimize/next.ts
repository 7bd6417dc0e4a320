// What a campaign does next follows from its state and the time alone.
import prettyMs from 'pretty-ms';
import { count } from '../support/text.ts';
import type { Objective } from './events.ts';
import type { CampaignState } from './state.ts';

export type CampaignStep = 'experiment' | 'assess' | 'conclude';
export type Limit = 'out_of_experiments' | 'out_of_time';

type Limits = Pick<Objective, 'iterations' | 'time'>;

/** An experiment that is under way is seen through, whatever the limits. */
export function next(
  { pending, segments, opened }: CampaignState,
  { iterations = Infinity, time = Infinity }: Limits,
  now: number,
): { step: CampaignStep } | { end: Limit } {
  if (pending) return { step: pending.outcome ? 'conclude' : 'assess' };
  if ((segments.at(-1)?.experiments.length ?? 0) >= iterations) return { end: 'out_of_experiments' };
  if (now - Date.parse(opened?.at ?? '') >= time) return { end: 'out_of_time' };
  return { step: 'experiment' };
}

export function describeLimit(limit: Limit, { iterations = 0, time = 0 }: Limits): string {
  return limit === 'out_of_experiments'
    ? `The limit of ${count(iterations, 'experiment')} is reached. Raise --iterations to go on.`
    : `The limit of ${prettyMs(time)} is reached. Run again to go on.`;
}
