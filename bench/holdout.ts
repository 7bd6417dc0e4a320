// How often the holdout's comparison is wrong, under synthetic noise: npx tsx bench/holdout.ts [changes]
// Every change is taken to have shown a gain on the harness, so the holdout alone decides.
import { markdownTable } from 'markdown-table';
import { BASELINE_RUNS, basisOf, type Side, seekLoss } from '../src/campaign/metric/compare.ts';
import { report } from './project.ts';
import { NOISES, type Noise, SIGMA, seeded } from './simulation.ts';

const CHANGES = Number(process.argv[2] ?? 10_000);
/** What a change does on the holdout, in sigmas. */
const GAINS = [-3, -1, 0, 3];

async function simulate(noise: Noise, gain: number): Promise<{ kept: number; runs: number }> {
  const random = seeded(1);
  let [kept, runs] = [0, 0];
  for (let change = 0; change < CHANGES; change += 1) {
    const holdout = noise(random);
    const cost = 100 * (1 + random());
    const baseline = Array.from({ length: BASELINE_RUNS.default }, () => holdout(cost));
    const read = async (side: Side): Promise<number> => {
      runs += 1;
      return holdout(side === 'best' ? cost : cost * Math.exp(-gain * SIGMA));
    };
    const [best, isNoisy] = [baseline[0] as number, basisOf(baseline) === 'pairs'];
    const loss = await seekLoss({ direction: 'lower', evidence: 'default', read, best, isNoisy, seed: String(change) });
    kept += Number(!loss.isShown);
  }
  return { kept: (100 * kept) / CHANGES, runs: runs / CHANGES };
}

const rows = [['Noise', '3σ losses kept', '1σ losses kept', 'No effect, kept', '3σ gains kept', 'Runs for a 3σ gain']];
let worst = 0;
for (const [name, noise] of Object.entries(NOISES)) {
  const results = [];
  for (const gain of GAINS) results.push(await simulate(noise, gain));
  rows.push([name, ...results.map(({ kept }) => `${kept.toFixed(2)}%`), results.at(-1)?.runs.toFixed(1) ?? '']);
  worst = Math.max(worst, results[0]?.kept ?? 100);
}
console.log(`${markdownTable(rows)}\n`);
report('The percentage of 3σ losses kept, under the worst noise', worst, { atMost: 5 });
