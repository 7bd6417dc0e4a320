// How a round's score was computed, and how the score went from round to round.
import { capitalize, round as roundTo } from 'es-toolkit';
import type { VNode } from 'preact';
import { findingsOf, formatScore, type Scores } from '../judge/score.ts';
import { DIMENSIONS } from '../judge/verdict.ts';
import type { Round } from '../run/state.ts';
import { Chart, type Point } from './chart.tsx';
import { Table } from './parts.tsx';

export interface Scale {
  threshold: number;
  /** An older journal lacks them. */
  weights?: Scores | undefined;
}

export function Arithmetic({ round, scale: { threshold, weights } }: { round: Round; scale: Scale }): VNode | null {
  const { score, scores, outcome } = round.decision ?? {};
  if (score === undefined || !scores) return null;
  const findings = round.verdicts.slice(-1).flatMap(findingsOf);
  const rows = DIMENSIONS.map((dimension) => [
    capitalize(dimension),
    findings.find((finding) => finding.dimension === dimension)?.severity ?? 'none',
    formatScore(scores[dimension]),
    weights && `× ${weights[dimension]}%`,
    weights && `= ${formatScore(roundTo((scores[dimension] * weights[dimension]) / 100, 4))}`,
  ]);
  return (
    <section>
      <h4>The score</h4>
      <Table
        label={`The score of round ${round.number}`}
        columns={['Dimension', 'Worst finding', '>Points', '>Weight', '>Share']}
        rows={rows}
      />
      <p>
        The sum is <strong>{formatScore(score)}</strong>, which {score >= threshold ? 'reaches' : 'is below'} the
        threshold of {formatScore(threshold)}.{outcome === 'vetoed' && ' A veto stops a change whatever its score.'}
      </p>
    </section>
  );
}

export function Trend({ rounds, threshold }: { rounds: Round[]; threshold: number }): VNode {
  const points = rounds.map(
    ({ number, decision }): Point => ({
      x: number,
      y: decision?.score,
      style: decision?.outcome === 'passed' ? 'marked' : 'plain',
      title: `Round ${number}: ${formatScore(decision?.score) || 'no score'}`,
    }),
  );
  const rows = rounds.map(({ number, decision }) => [
    `Round ${number}`,
    decision?.outcome.replaceAll('_', ' '),
    <strong>{formatScore(decision?.score) || '–'}</strong>,
    ...DIMENSIONS.map((dimension) => formatScore(decision?.scores?.[dimension])),
  ]);
  return (
    <section>
      <h2>Score by round</h2>
      <Chart
        label={`The score by round, against the threshold of ${formatScore(threshold)}. The table below has the values.`}
        points={points}
        line={points.flatMap(({ x, y }): [number, number][] => (y === undefined ? [] : [[x, y]]))}
        rule={{ y: threshold, label: `threshold ${formatScore(threshold)}` }}
        spans={[6, 10]}
        legend={{ marked: 'passed', plain: 'did not pass', missing: 'no review' }}
      />
      <Table
        label="Scores by round and dimension"
        columns={['Round', 'Outcome', '>Score', ...DIMENSIONS.map((dimension) => `>${capitalize(dimension)}`)]}
        rows={rows}
      />
    </section>
  );
}
