// What choosing the kind of idea by its payoff gains over taking turns: npx tsx bench/strategy.ts [campaigns]
// A seeded simulation. The choices are the product's own; whether an experiment is kept is a coin with its kind's rate.
import { mean, range } from 'es-toolkit';
import { markdownTable } from 'markdown-table';
import type { Assignment } from '../src/campaign/events.ts';
import { type CampaignState, type Experiment, foldCampaign, type Segment } from '../src/campaign/state.ts';
import { assign } from '../src/campaign/strategy.ts';
import { optimizeSchema } from '../src/config/optimize-schema.ts';
import { report } from './project.ts';
import { seeded } from './simulation.ts';

const CAMPAIGNS = Number(process.argv[2] ?? 1000);
const EXPERIMENTS = 100;
const KINDS = optimizeSchema.shape.kinds.parse(undefined);
/** How often an ordinary kind is kept. */
const RATES = [0.05, 0.1, 0.2];

type Policy = (state: CampaignState, underWay: Assignment[], seed: string) => Assignment;

const byPayoff: Policy = (state, underWay, seed) => assign(state, { kinds: KINDS, agents: ['a'], seed }, underWay);

const inTurns: Policy = ({ segments }, underWay) => {
  const done = (segments[0]?.experiments.length ?? 0) + underWay.length;
  return { iteration: done + 1, agent: 'a', kind: KINDS[done % KINDS.length] };
};

/** The mean number of keeps. One kind, another in each campaign, pays `factor` times as often as the rest. */
function keepsWith(policy: Policy, rate: number, factor: number, jobs: number): number {
  const random = seeded(1);
  const keepsIn = (campaign: number): number => {
    const experiments: Experiment[] = [];
    const state = { ...foldCampaign([]), segments: [{ experiments } as Segment] };
    const rateOf = (kind?: string): number => (kind === KINDS[campaign % KINDS.length] ? factor * rate : rate);
    while (experiments.length < EXPERIMENTS) {
      const underWay: Assignment[] = [];
      while (underWay.length < jobs) underWay.push(policy(state, underWay, String(campaign)));
      for (const assignment of underWay)
        experiments.push({
          ...assignment,
          status: random() < rateOf(assignment.kind) ? 'keep' : 'discard',
        } as Experiment);
    }
    return experiments.filter(({ status }) => status === 'keep').length;
  };
  return mean(range(CAMPAIGNS).map(keepsIn));
}

const cases = [...RATES.map((rate) => [rate, 3, 1]), [0.1, 1, 1], [0.1, 3, 4]].map(
  ([rate = 0, factor = 0, jobs = 0]) => {
    const [turns, payoff] = [keepsWith(inTurns, rate, factor, jobs), keepsWith(byPayoff, rate, factor, jobs)];
    return { rate, factor, jobs, turns, payoff, more: 100 * (payoff / turns - 1) };
  },
);
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const rows = cases.map(({ rate, factor, jobs, turns, payoff, more }) => [
  ...[percent(rate * factor), percent(rate), String(jobs)],
  ...[turns.toFixed(1), payoff.toFixed(1), `${more > 0 ? '+' : ''}${more.toFixed(1)}%`],
]);
const header = [
  'The best kind is kept',
  'The others are kept',
  '`-j`',
  'Keeps in turns',
  'Keeps by payoff',
  'Difference',
];
console.log(`${markdownTable([header, ...rows])}\n`);
for (const { rate, factor, more } of cases.filter(({ jobs }) => jobs === 1))
  report(`The percentage more keeps at ${percent(rate * factor)} against ${percent(rate)}`, more, {
    atLeast: factor > 1 ? 25 : -5,
  });
