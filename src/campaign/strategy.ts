// Which kind of idea to ask for, and of which agent: the one whose rate of keeps, blurred by seeded chance, is best.
// bench/strategy.ts measures what this gains over taking turns.
import { maxBy } from 'es-toolkit';
import { digest } from '../support/text.ts';
import type { Assignment } from './events.ts';
import { type CampaignState, type Experiment, experimentsOf } from './state.ts';

/** A kind of idea runs dry, and another becomes worth trying, so older experiments are forgotten. */
const MEMORY = 100;

/** How far chance may move a rate. More suits a search without end; a campaign has about a hundred experiments. */
const BLUR = 0.2;

export type Trait = 'kind' | 'agent';

type Attempt = Assignment & Partial<Pick<Experiment, 'status'>>;

export interface Choices {
  kinds: string[];
  agents: string[];
  /** With the same seed and the same history, the choice is the same. */
  seed: string;
}

/** How one kind of idea, or one agent, has done. */
export interface Tally {
  name: string;
  tried: number;
  kept: number;
}

export function talliesOf(experiments: Experiment[], trait: Trait): Tally[] {
  const names = new Set(experiments.flatMap((experiment) => experiment[trait] ?? []));
  return [...names].map((name) => tallyOf(experiments, trait, name)).sort((a, b) => b.kept - a.kept);
}

/** The next experiment, beside those that are `underWay`. One whose turn was cut off comes first, as it was. */
export function assign(state: CampaignState, { kinds, agents, seed }: Choices, underWay: Assignment[]): Assignment {
  const experiments = experimentsOf(state);
  const taken = new Set([...experiments, ...state.pending, ...underWay].map(({ iteration }) => iteration));
  let iteration = 1;
  while (taken.has(iteration)) iteration += 1;
  const earlier = state.assigned.find((assignment) => assignment.iteration === iteration);
  // Those under way count as tried and not kept, which spreads the turns that start together.
  const recent: Attempt[] = [...experiments.slice(-MEMORY), ...underWay];
  const choose = (trait: Trait, names: string[]): string | undefined =>
    names.find((name) => name === earlier?.[trait]) ??
    names.find((name) => !recent.some((other) => other[trait] === name)) ??
    mostPromising(recent, trait, names, `${seed} ${iteration} ${trait}`);
  return { iteration, agent: choose('agent', agents) as string, kind: choose('kind', leastBusy(kinds, underWay)) };
}

/** Two agents that are asked the same at the same time are likely to try the same. */
function leastBusy(kinds: string[], underWay: Assignment[]): string[] {
  const load = (name: string): number => underWay.filter(({ kind }) => kind === name).length;
  const least = Math.min(...kinds.map(load));
  return kinds.filter((name) => load(name) === least);
}

/** Each starts with one keep at the rate of all together. As in Thompson sampling, the less is known, the more blur. */
function mostPromising(experiments: Attempt[], trait: Trait, names: string[], seed: string): string | undefined {
  const triesPerKeep = (experiments.length + 1) / (keepsAmong(experiments) + 1);
  return maxBy(names, (name) => {
    const { tried, kept } = tallyOf(experiments, trait, name);
    const luck = uniform(`${seed} ${name}`);
    return ((kept + 1) / (tried + triesPerKeep)) * (luck / (1 - luck)) ** (BLUR / Math.sqrt(kept + 1));
  });
}

function tallyOf(experiments: Attempt[], trait: Trait, name: string): Tally {
  const own = experiments.filter((experiment) => experiment[trait] === name);
  return { name, tried: own.length, kept: keepsAmong(own) };
}

function keepsAmong(experiments: Attempt[]): number {
  return experiments.filter(({ status }) => status === 'keep').length;
}

/** Between 0 and 1, and neither. */
function uniform(seed: string): number {
  return (Number.parseInt(digest(seed).slice(0, 8), 16) + 0.5) / 2 ** 32;
}
