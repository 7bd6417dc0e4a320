// Measures a proposal against the best commit. The number is ours; nothing that the agent says enters here.
import type { Outcome, Proposal } from '../archive/experiment-events.ts';
import { describeChange, describeConfidence } from '../archive/experiments.ts';
import { beats, type Comparison, compare, type Side } from './compare.ts';
import { brokenConstraints } from './constraints.ts';
import { type Lab, segmentOf, withHarness } from './lab.ts';
import type { Reading } from './printout.ts';
import { metricOf, summarize } from './readings.ts';
import { Crash, Rig } from './rig.ts';

/** From a count this small, 0 is the next step and no surprise. */
const SMALL_COUNT = 10;

export async function measure(lab: Lab, { iteration, commit }: Proposal): Promise<Outcome> {
  const { plan, archive } = lab;
  const { baseline, best, experiments } = segmentOf(lab);
  const rig = new Rig(lab.workspace, {
    command: plan.harness,
    wanted: { name: baseline.metricName, form: baseline.form },
    revisions: { best: await withHarness(lab, best.commit), candidate: await withHarness(lab, commit) },
    logDir: archive.experimentDir(iteration),
  });
  const readings: Record<Side, Reading[]> = { best: [], candidate: [] };
  let lastSide: Side | undefined;
  const read = async (side: Side): Promise<number> => {
    lastSide = side;
    lab.onActivity(`run ${rig.runs + 1}`);
    const reading = await rig.read(side);
    readings[side].push(reading);
    return believed(lab, metricOf(reading, baseline.units ?? {}));
  };
  try {
    const isNoisy = [baseline, ...experiments].some(({ confidence }) => confidence?.basis === 'pairs');
    const seed = `${archive.name} ${iteration}`;
    const comparison = await compare({ ...plan, read, best: best.measured.metric, isNoisy, seed });
    return { ...decide(lab, comparison, readings), runs: rig.runs };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    const where = lastSide === 'best' ? 'On the best commit, not on this change: ' : '';
    return { status: 'crash', reason: where + error.message, runs: rig.runs };
  }
}

/** Scripts often print 0 when they fail to find their number, and that would be a perfect score. */
function believed(lab: Lab, value: number): number {
  const { baseline, best } = segmentOf(lab);
  const { metric } = best.measured;
  const isCountingDown = Number.isInteger(metric) && Math.abs(metric) <= SMALL_COUNT;
  const isSuspect = value === 0 && beats(baseline.direction, 0, metric) && !isCountingDown;
  if (!isSuspect || lab.settings.optimize.allowZero) return value;
  throw new Crash(`${baseline.metricName} is suddenly 0, which is suspect. If 0 is real, set optimize.allowZero.`);
}

function decide(
  lab: Lab,
  { isBetter, confidence }: Comparison,
  readings: Record<Side, Reading[]>,
): Omit<Outcome, 'runs'> {
  const { baseline, best } = segmentOf(lab);
  const units = baseline.units ?? {};
  const measured = summarize(readings.candidate, units);
  const against = (readings.best.length > 0 ? summarize(readings.best, units) : best.measured).metric;
  const figures = `${baseline.metricName} ${describeChange(against, measured.metric)}, ${describeConfidence(confidence)}`;
  const found = { measured, against, confidence };
  if (!isBetter) {
    const why = beats(baseline.direction, measured.metric, against) ? 'No gain beyond the noise' : 'No gain';
    return { ...found, status: 'discard', reason: `${why}: ${figures}.` };
  }
  const broken = brokenConstraints(lab.plan.constraints, measured, baseline.measured);
  if (broken.length > 0) return { ...found, status: 'discard', reason: `${figures}, but ${broken.join('; ')}.` };
  return { ...found, status: 'keep', reason: `${figures}.` };
}
