// How often the comparison in src/campaign/metric/compare.ts is wrong, under synthetic noise: npx tsx bench/noise.ts [campaigns]
// It exits 1 if the default preset misses a target.
import { markdownTable } from 'markdown-table';
import type { Objective } from '../src/campaign/events.ts';
import { BASELINE_RUNS, basisOf, type Side, seekGain } from '../src/campaign/metric/compare.ts';
import { NOISES, type Noise, SIGMA, seeded } from './simulation.ts';

const CAMPAIGNS = Number(process.argv[2] ?? 2000);
const CANDIDATES = 30;
/** Changes are this many sigmas. */
const SIZES = [1, 3, 5];

interface Figures {
  /** The percentage kept of the candidates with this gain, in sigmas. `loss` is all regressions. */
  kept(gain: number | 'loss'): number;
  runs: number;
}

async function simulate(noise: Noise, evidence: Objective['evidence']): Promise<Figures> {
  const random = seeded(1);
  const tally = new Map<number | 'loss', { tried: number; kept: number }>();
  let runs = 0;
  for (let campaign = 0; campaign < CAMPAIGNS; campaign += 1) {
    const harness = noise(random);
    const costs: Record<Side, number> = { best: 100 * (1 + random()), candidate: 0 };
    const last: Record<Side, number> = { best: 0, candidate: 0 };
    const run = (side: Side): number => {
      runs += 1;
      last[side] = harness(costs[side]);
      return last[side];
    };
    let isNoisy = basisOf(Array.from({ length: BASELINE_RUNS[evidence] }, () => run('best'))) === 'pairs';
    let best = last.best;
    for (let candidate = 0; candidate < CANDIDATES; candidate += 1) {
      // 45% do nothing, 30% are worse and 25% are better.
      const [kind, size] = [random(), SIZES[Math.floor(random() * SIZES.length)] as number];
      const gain = kind < 0.45 ? 0 : kind < 0.75 ? -size : size;
      costs.candidate = costs.best * Math.exp(-gain * SIGMA);
      const read = async (side: Side): Promise<number> => run(side);
      const seed = `${campaign} ${candidate}`;
      const { isShown: isBetter, confidence } = await seekGain({
        direction: 'lower',
        evidence,
        read,
        best,
        isNoisy,
        seed,
      });
      isNoisy ||= confidence.basis === 'pairs';
      if (isBetter) [costs.best, best] = [costs.candidate, last.candidate];
      const key = gain < 0 ? 'loss' : gain;
      const { tried, kept } = tally.get(key) ?? { tried: 0, kept: 0 };
      tally.set(key, { tried: tried + 1, kept: kept + Number(isBetter) });
    }
  }
  return {
    kept: (gain) => (100 * (tally.get(gain)?.kept ?? Number.NaN)) / (tally.get(gain)?.tried ?? Number.NaN),
    runs: runs / (CAMPAIGNS * CANDIDATES),
  };
}

function meetsTargets(noise: string, { kept, runs }: Figures): boolean {
  if (noise === 'none') return kept(0) + kept('loss') === 0 && SIZES.every((size) => kept(size) === 100) && runs <= 3;
  return kept(0) <= 1 && kept(3) >= (noise === 'outliers' ? 94 : 99) && runs <= 12;
}

const rows = [
  ['Noise', 'Evidence', 'No-ops kept', 'Losses kept', ...SIZES.map((size) => `${size}σ gains kept`), 'Runs'],
];
const missed: string[] = [];
for (const [name, noise] of Object.entries(NOISES)) {
  for (const evidence of name === 'plain'
    ? (['long', 'default', 'short', 'single'] as const)
    : (['default', 'single'] as const)) {
    const figures = await simulate(noise, evidence);
    const shares = ([0, 'loss', ...SIZES] as const).map((gain) => `${figures.kept(gain).toFixed(2)}%`);
    rows.push([name, evidence, ...shares, figures.runs.toFixed(1)]);
    if (evidence === 'default' && !meetsTargets(name, figures)) missed.push(name);
  }
}
console.log(markdownTable(rows));
console.log(
  missed.length > 0 ? `\nThe default preset misses a target under: ${missed.join(', ')}` : '\nEvery target is met.',
);
process.exitCode = missed.length > 0 ? 1 : 0;
