// What a campaign does next follows from its state, the time since this start, and how many agents are at work.
import { minBy } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import { count } from '../support/text.ts';
import type { CampaignEnding, Objective } from './events.ts';
import type { CampaignState, Pending } from './state.ts';

export type JudgingStep = 'screen' | 'assess' | 'conclude';
export type Limit = 'idle' | 'out_of_experiments' | 'out_of_time';

export type Move =
  | { step: JudgingStep; pending: Pending }
  | { step: 'experiment'; turns: number }
  | { step: 'await_turn' }
  | { end: Limit };

export type Limits = Pick<Objective, 'iterations' | 'time' | 'jobs'> & { maxIdle: number };

/**
 * An experiment that is under way is seen through, whatever the limits. Nothing is measured while an agent works, and
 * no turn starts while something waits to be measured, so our own load never falls on a timing.
 */
export function next(state: CampaignState, limits: Limits, elapsed: number, atWork: number = 0): Move {
  const { pending, segments, idleTurns } = state;
  const { iterations = Infinity, time = Infinity, jobs = 1, maxIdle } = limits;
  const unlessAtWork = (move: Move): Move => (atWork > 0 ? { step: 'await_turn' } : move);

  const assessed = pending.find(({ outcome }) => outcome);
  if (assessed) return { step: 'conclude', pending: assessed };
  const unscreened = pending.find(({ isScreened }) => !isScreened);
  if (unscreened) return { step: 'screen', pending: unscreened };
  const earliest = minBy(pending, ({ iteration }) => iteration);
  if (earliest) return unlessAtWork({ step: 'assess', pending: earliest });

  const left = iterations - (segments.at(-1)?.experiments.length ?? 0) - atWork;
  if (idleTurns >= maxIdle) return unlessAtWork({ end: 'idle' });
  if (left <= 0) return unlessAtWork({ end: 'out_of_experiments' });
  if (elapsed >= time) return unlessAtWork({ end: 'out_of_time' });
  return atWork < jobs ? { step: 'experiment', turns: Math.min(left, jobs - atWork) } : { step: 'await_turn' };
}

export function endingAt(
  limit: Limit,
  state: CampaignState,
  { iterations = 0, time = 0 }: Partial<Limits>,
): CampaignEnding {
  if (limit === 'idle') return { outcome: 'needs_human', note: describeIdleness(state), isIdle: true };
  const note =
    limit === 'out_of_experiments'
      ? `The limit of ${count(iterations, 'experiment')} is reached. Raise --iterations to go on.`
      : `The limit of ${prettyMs(time)} is reached. Run again to go on.`;
  return { outcome: 'finished', note };
}

function describeIdleness({ segments, idleTurns }: CampaignState): string {
  const experiments = segments.at(-1)?.experiments ?? [];
  const last = experiments.at(-1);
  const cause = experiments.some(({ status }) => status !== 'no_change')
    ? 'Earlier turns did, so the agents have most likely run out of ideas. Widen --scope or reword the goal, and run again; or send what is kept with --submit.'
    : 'No turn ever has, so most likely the agents may not write, or edit only files that git ignores. Read the transcripts, and run `autoresearch doctor`.';
  return `${count(idleTurns, 'turn')} in a row changed no file. ${cause}\nIn experiment ${last?.iteration}, ${last?.agent} said: ${last?.description}`;
}
