// Measures a candidate against the best commit. The number is ours; nothing that an agent says enters here.
import path from 'node:path';
import { saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import type { Calibration, Measured, Objective, Outcome } from './events.ts';
import { type HarnessFile, withHarness } from './harness.ts';
import { Crash, type Harness, HarnessRunner } from './harness-runner.ts';
import { beats, type Comparison, type Side, seekGain, seekLoss } from './metric/compare.ts';
import { brokenConstraints } from './metric/constraints.ts';
import type { Reading } from './metric/reader.ts';
import { mediansOf, metricOf } from './metric/readings.ts';
import { otherResults } from './same-results.ts';
import type { Segment } from './state.ts';
import { describeChange, describeConfidence } from './views/figures.ts';

/** From a count this small, 0 is the next step and no surprise. */
const SMALL_COUNT = 10;

export interface Contest {
  objective: Objective;
  segment: Segment;
  /** A gain must keep the results of `reference`. */
  commits: Record<Side | 'reference', string>;
  /** The files of the harness, the holdout and the comparison. */
  files: HarnessFile[];
  logDir: string;
  seed: string;
}

/** `before` is all that the harness printed for the best commit. */
export type Assessment = Outcome & { before?: Measured };

/** What one harness says of the two sides. */
interface Contrast extends Comparison {
  measured: Measured;
  before: Measured | undefined;
  against: number;
}

/** The reason is for agents, so it holds nothing that the holdout printed. */
export async function measure(session: Session, contest: Contest): Promise<Assessment> {
  const { workspace } = session;
  const { objective, segment, commits, files, logDir } = contest;
  const [best, candidate] = await Promise.all([
    withHarness(workspace.store, commits.best, files),
    withHarness(workspace.store, commits.candidate, files),
  ]);
  const runner = new HarnessRunner(workspace, { revisions: { best, candidate }, logDir });
  const onHarness = await contrast(session, contest, runner, 'harness');
  if (onHarness instanceof Crash) return { status: 'crash', reason: onHarness.message, runs: runner.runs };
  const found = decide(contest, onHarness);
  const { compare: run } = objective;
  const unlike = found.status === 'keep' && run && (await otherResults(session, commits, { run, files, logDir }));
  if (unlike) return { ...found, status: 'checks_failed', reason: unlike, runs: runner.runs };
  if (found.status !== 'keep' || !objective.holdout || !segment.baseline.holdout)
    return { ...found, runs: runner.runs };

  const onHoldout = await contrast(session, contest, runner, 'holdout');
  const checked = { ...found, runs: runner.runs };
  if (onHoldout instanceof Crash) {
    saveHoldoutCrash(logDir, onHoldout);
    return {
      ...checked,
      status: 'crash',
      reason: `The holdout gave no number to believe. On the harness: ${found.reason}`,
    };
  }
  const holdout = { metric: onHoldout.measured.metric, against: onHoldout.against, confidence: onHoldout.confidence };
  if (!onHoldout.isShown) return { ...checked, holdout };
  const reason = `Overfitted: it is worse on the holdout. On the harness: ${found.reason}`;
  return { ...checked, holdout, status: 'discard', reason };
}

/** Why the holdout failed is for the user alone. Gives the file. */
export function saveHoldoutCrash(logDir: string, crash: Crash): string {
  const file = path.join(logDir, 'holdout-crash.log');
  saveRecord(file, `${crash.message}\n`);
  return file;
}

/** The harness is asked for a gain, and the holdout for a loss. */
async function contrast(
  session: Session,
  { objective, segment, commits, seed }: Contest,
  runner: HarnessRunner,
  role: Harness['role'],
): Promise<Contrast | Crash> {
  const { baseline, best, experiments } = segment;
  const isHoldout = role === 'holdout';
  const calibration = (isHoldout ? baseline.holdout : baseline) as Calibration;
  const { metricName, form, units = {} } = calibration;
  const harness = { role, command: objective[role] as string, wanted: { name: metricName, form } };
  const lastKnown = isHoldout ? (best.holdout ?? calibration.measured.metric) : best.measured.metric;
  const earlier = [calibration, ...experiments.map((experiment) => (isHoldout ? experiment.holdout : experiment))];
  const readings: Record<Side, Reading[]> = { best: [], candidate: [] };
  let lastSide: Side | undefined;
  const read = async (side: Side): Promise<number> => {
    lastSide = side;
    session.onActivity(`run ${runner.runs + 1}`);
    const reading = await runner.read(side, harness);
    readings[side].push(reading);
    const value = metricOf(reading, units);
    if (session.settings.optimize.allowZero || !isSuspect(baseline.direction, value, lastKnown)) return value;
    throw new Crash(`${metricName} is suddenly 0, which is suspect. If 0 is real, set optimize.allowZero.`);
  };
  try {
    const comparison = await (isHoldout ? seekLoss : seekGain)({
      ...objective,
      read,
      best: commits.best === best.commit ? lastKnown : await read('best'),
      isNoisy: earlier.some((found) => found?.confidence?.basis === 'pairs'),
      seed: `${seed} ${role}`,
    });
    const before = readings.best.length > 0 ? mediansOf(readings.best, units) : undefined;
    const measured = mediansOf(readings.candidate, units);
    return { ...comparison, measured, before, against: before?.metric ?? lastKnown };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    return lastSide === 'best' ? new Crash(`Without this change, not with it: ${error.message}`) : error;
  }
}

/** Scripts often print 0 when they fail to find their number, and that would be a perfect score. */
function isSuspect(direction: Objective['direction'], value: number, best: number): boolean {
  const isCountingDown = Number.isInteger(best) && Math.abs(best) <= SMALL_COUNT;
  return value === 0 && beats(direction, 0, best) && !isCountingDown;
}

function decide(
  { objective, segment: { baseline } }: Contest,
  { isShown, ...found }: Contrast,
): Omit<Assessment, 'runs'> {
  const { measured, against, confidence } = found;
  const figures = `${baseline.metricName} ${describeChange(against, measured.metric)}, ${describeConfidence(confidence)}`;
  if (!isShown) {
    const looksBetter = beats(baseline.direction, measured.metric, against);
    const reason = `${looksBetter ? 'No gain beyond the noise' : 'No gain'}: ${figures}.`;
    return { ...found, status: 'discard', reason, isThin: looksBetter || confidence.basis === 'single' };
  }
  const broken = brokenConstraints(objective.constraints, measured, baseline.measured);
  if (broken.length > 0) return { ...found, status: 'discard', reason: `${figures}, but ${broken.join('; ')}.` };
  return { ...found, status: 'keep', reason: `${figures}.` };
}
