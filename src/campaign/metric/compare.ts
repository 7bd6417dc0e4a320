// Whether a candidate beats the best so far. Only ranks are used, so no estimate of the noise is needed, outliers count
// for little, and zero or negative metrics work. bench/noise.ts measures how often this is wrong.
import { sumBy } from 'es-toolkit';
import { digest } from '../../support/text.ts';
import type { Confidence, Objective } from '../events.ts';

export type Side = 'best' | 'candidate';

interface Preset {
  mostPairs: number;
  keepAt: number;
  /** The z at or under which a candidate is given up, rising from the third pair to the last. */
  giveUpAt: [number, number];
}

const PRESETS: Record<Exclude<Objective['evidence'], 'single'>, Preset> = {
  long: { mostPairs: 40, keepAt: 3, giveUpAt: [-0.7, 2.5] },
  default: { mostPairs: 20, keepAt: 3, giveUpAt: [-0.3, 2.5] },
  short: { mostPairs: 7, keepAt: 2.3, giveUpAt: [0.3, 2] },
};

/** Missing a loss costs more than finding one that is not there, so it takes less to show one, and is sought longer. */
const SEEKING_LOSS: Preset = { mostPairs: 20, keepAt: 2.5, giveUpAt: [-0.7, 2] };

export const BASELINE_RUNS: Record<Objective['evidence'], number> = { long: 5, default: 5, short: 3, single: 1 };

export interface Matchup extends Pick<Objective, 'direction' | 'evidence'> {
  /** One run of the harness. */
  read(side: Side): Promise<number>;
  /** The best's metric, as last measured. */
  best: number;
  /** The metric has failed to repeat at some time. */
  isNoisy: boolean;
  /** Fixes the order of the runs within each pair. */
  seed: string;
}

export interface Comparison {
  /** What was sought, a gain or a loss, is there beyond the noise. */
  isShown: boolean;
  confidence: Confidence;
}

export function basisOf(baselineReadings: number[]): Confidence['basis'] {
  if (baselineReadings.length === 1) return 'single';
  return new Set(baselineReadings).size === 1 ? 'exact' : 'pairs';
}

export function beats(direction: Objective['direction'], value: number, other: number): boolean {
  return direction === 'lower' ? value < other : value > other;
}

export function seekGain(matchup: Matchup): Promise<Comparison> {
  return matchup.evidence === 'single' ? compareOnce(matchup) : compare(matchup, PRESETS[matchup.evidence]);
}

/** What a holdout is asked. Its z keeps the usual sign: below 0 is against the candidate. */
export async function seekLoss(matchup: Matchup): Promise<Comparison> {
  const reversed: Matchup = { ...matchup, direction: matchup.direction === 'lower' ? 'higher' : 'lower' };
  const { isShown, confidence } = await (matchup.evidence === 'single'
    ? compareOnce(reversed)
    : compare(reversed, SEEKING_LOSS));
  return { isShown, confidence: { ...confidence, z: confidence.z && -confidence.z } };
}

async function compareOnce({ direction, read, best }: Matchup): Promise<Comparison> {
  return { isShown: beats(direction, await read('candidate'), best), confidence: { basis: 'single' } };
}

async function compare(matchup: Matchup, preset: Preset): Promise<Comparison> {
  return (matchup.isNoisy ? undefined : await compareExactly(matchup)) ?? compareInPairs(matchup, preset);
}

/** Gives nothing if a reading fails to repeat. */
async function compareExactly({ direction, read, best }: Matchup): Promise<Comparison | undefined> {
  const candidate = await read('candidate');
  const isBetter = beats(direction, candidate, best);
  const expected = { best, candidate };
  const repeats: Side[] = isBetter ? ['best', 'candidate', 'best', 'candidate'] : ['candidate'];
  for (const side of candidate === best ? [] : repeats) {
    if ((await read(side)) !== expected[side]) return undefined;
  }
  return { isShown: isBetter, confidence: { basis: 'exact' } };
}

/** No earlier reading is used: the best's may have been lucky, and the machine may have drifted since. */
async function compareInPairs(matchup: Matchup, preset: Preset): Promise<Comparison> {
  const readings: Record<Side, number[]> = { best: [], candidate: [] };
  const coins = Buffer.from(digest(matchup.seed) + digest(`${matchup.seed}.`), 'hex');
  for (let pairs = 1; ; pairs += 1) {
    const order: Side[] = coins.readUInt8(pairs) % 2 ? ['best', 'candidate'] : ['candidate', 'best'];
    for (const side of order) readings[side].push(await matchup.read(side));
    const z = rankStatistic(matchup.direction, readings);
    const isShown = z >= preset.keepAt;
    if (isShown || isHopeless(z, pairs, preset))
      return { isShown, confidence: { basis: 'pairs', pairs, z, short: preset === PRESETS.short || undefined } };
  }
}

/** Mann-Whitney: how many standard deviations the candidate's wins lie above chance. */
function rankStatistic(direction: Objective['direction'], { best, candidate }: Record<Side, number[]>): number {
  const points = (value: number, other: number): number =>
    value === other ? 0.5 : Number(beats(direction, value, other));
  const wins = sumBy(candidate, (value) => sumBy(best, (other) => points(value, other)));
  const n = best.length;
  return (wins - (n * n) / 2) / Math.sqrt((n * n * (2 * n + 1)) / 12);
}

function isHopeless(z: number, pairs: number, { mostPairs, giveUpAt: [first, last] }: Preset): boolean {
  if (pairs < 3) return pairs === 2 && z < 0;
  return pairs === mostPairs || z <= first + ((last - first) * (pairs - 3)) / (mostPairs - 3);
}
