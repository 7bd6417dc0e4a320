// Measures a proposal against the best commit. The number is ours; nothing that the agent says enters here.
import { experimentDir } from '../journal/layout.ts';
import { type Campaign, segmentOf, withHarness } from './campaign.ts';
import type { Outcome, Proposal } from './events.ts';
import { Crash, HarnessRunner } from './harness-runner.ts';
import { beats, type Comparison, compare, type Side } from './metric/compare.ts';
import { brokenConstraints } from './metric/constraints.ts';
import type { Reading } from './metric/reader.ts';
import { metricOf, summarize } from './metric/readings.ts';
import { describeChange, describeConfidence } from './views/figures.ts';

/** From a count this small, 0 is the next step and no surprise. */
const SMALL_COUNT = 10;

type Readings = Record<Side, Reading[]>;

export async function measure(campaign: Campaign, { iteration, commit }: Proposal): Promise<Outcome> {
  const { objective, journal } = campaign;
  await campaign.record({ type: 'waiting', what: `the harness on experiment ${iteration}` });
  const { baseline, best, experiments } = segmentOf(campaign);
  const runner = new HarnessRunner(campaign.workspace, {
    command: objective.harness,
    wanted: { name: baseline.metricName, form: baseline.form },
    revisions: { best: await withHarness(campaign, best.commit), candidate: await withHarness(campaign, commit) },
    logDir: experimentDir(journal.dir, iteration),
  });
  const readings: Readings = { best: [], candidate: [] };
  let lastSide: Side | undefined;
  const read = async (side: Side): Promise<number> => {
    lastSide = side;
    campaign.onActivity(`run ${runner.runs + 1}`);
    const reading = await runner.read(side);
    readings[side].push(reading);
    return believed(campaign, metricOf(reading, baseline.units ?? {}));
  };
  try {
    const isNoisy = [baseline, ...experiments].some(({ confidence }) => confidence?.basis === 'pairs');
    const seed = `${campaign.name} ${iteration}`;
    const comparison = await compare({ ...objective, read, best: best.measured.metric, isNoisy, seed });
    return { ...decide(campaign, comparison, readings), runs: runner.runs };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    const where = lastSide === 'best' ? 'On the best commit, not on this change: ' : '';
    return { status: 'crash', reason: where + error.message, runs: runner.runs };
  }
}

/** Scripts often print 0 when they fail to find their number, and that would be a perfect score. */
function believed(campaign: Campaign, value: number): number {
  const { baseline, best } = segmentOf(campaign);
  const { metric } = best.measured;
  const isCountingDown = Number.isInteger(metric) && Math.abs(metric) <= SMALL_COUNT;
  const isSuspect = value === 0 && beats(baseline.direction, 0, metric) && !isCountingDown;
  if (!isSuspect || campaign.settings.optimize.allowZero) return value;
  throw new Crash(`${baseline.metricName} is suddenly 0, which is suspect. If 0 is real, set optimize.allowZero.`);
}

function decide(campaign: Campaign, { isBetter, confidence }: Comparison, readings: Readings): Omit<Outcome, 'runs'> {
  const { baseline, best } = segmentOf(campaign);
  const units = baseline.units ?? {};
  const measured = summarize(readings.candidate, units);
  const against = (readings.best.length > 0 ? summarize(readings.best, units) : best.measured).metric;
  const figures = `${baseline.metricName} ${describeChange(against, measured.metric)}, ${describeConfidence(confidence)}`;
  const found = { measured, against, confidence };
  if (!isBetter) {
    const why = beats(baseline.direction, measured.metric, against) ? 'No gain beyond the noise' : 'No gain';
    return { ...found, status: 'discard', reason: `${why}: ${figures}.` };
  }
  const broken = brokenConstraints(campaign.objective.constraints, measured, baseline.measured);
  if (broken.length > 0) return { ...found, status: 'discard', reason: `${figures}, but ${broken.join('; ')}.` };
  return { ...found, status: 'keep', reason: `${figures}.` };
}
