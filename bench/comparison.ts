// What comparing 100,000 lines of output costs: npx tsx bench/comparison.ts
import { range } from 'es-toolkit';
import { describeDifferences } from '../src/comparison/samples.ts';
import { differencesBetween, SteadyOutput } from '../src/comparison/steady-output.ts';
import { linesOf } from '../src/comparison/traces.ts';
import { report, runEachAlone } from './project.ts';

const LINES = 100_000;

/** What one run prints for one input. */
const CASES: Record<string, (input: number, isNew: boolean, run: number) => string> = {
  'the same': (input) => `remainder(${input}, 7) = ${input % 7}\n`,
  'every line differs': (input, isNew) => `remainder(${input}, 7) = ${isNew ? -1 - (input % 7) : input % 7}\n`,
  'lines come and go': (input, isNew) => `${input % 7}\n`.repeat(isNew ? (input * input) % 3 : 1),
  'a time in each line, and a tenth differ': (input, isNew, run) =>
    `12:00:${run}.${input} remainder(${input}, 7) = ${isNew && input % 10 === 0 ? 9 : input % 7}\n`,
};

async function measure(name: string): Promise<void> {
  const [base, change] = [new SteadyOutput(), new SteadyOutput()];
  let seconds = 0;
  const timed = async (work: () => Promise<unknown>): Promise<void> => {
    const started = performance.now();
    await work();
    seconds += (performance.now() - started) / 1000;
  };
  for (const [run, side] of [change, base, base, change].entries()) {
    let output = '';
    // In pieces, as a pipe gives it.
    for (const first of range(0, LINES, 1000))
      output += range(first, first + 1000)
        .map((input) => CASES[name]?.(input, side === change, run))
        .join('');
    await timed(() => side.add(linesOf(output, 'stdout')));
    if (run === 1) await timed(() => differencesBetween(base, change));
  }
  await timed(async () => describeDifferences(await differencesBetween(base, change)));
  report(`${name}: seconds`, seconds, { atMost: 2 });
  report(`${name}: peak MB`, process.resourceUsage().maxRSS / 1024, { atMost: 200 });
}

const [name] = process.argv.slice(2);
if (name) await measure(name);
else await runEachAlone(import.meta.filename, Object.keys(CASES));
