// A campaign's results.tsv: a row for each baseline and each experiment.
import { groupBy } from 'es-toolkit';
import type { Confidence, Measured } from './experiment-events.ts';
import { type Campaign, describeConfidence, formatMetric } from './experiments.ts';
import { total } from './spending.ts';
import { type Row, tsv } from './tsv.ts';

const COLUMNS: string[] = [
  ...['iteration', 'commit', 'metric', 'status', 'description', 'confidence', 'against', 'runs', 'secondary'],
  ...['reason', 'segment', 'agent', 'tokens', 'cost_usd', 'timestamp'],
];

export function renderExperiments({ segments, spending }: Campaign): string {
  const spentOn = groupBy(spending, (spent) => spent.round);
  const rows = segments.flatMap(({ baseline, experiments }, index): Row[] => {
    const common = (own: { at: string; runs: number; measured?: Measured; confidence?: Confidence }): Row => ({
      metric: own.measured?.metric,
      secondary: describeSecondary(own.measured),
      confidence: own.confidence && describeConfidence(own.confidence),
      runs: own.runs,
      segment: index + 1,
      timestamp: own.at,
    });
    const description = `${baseline.metricName}, ${baseline.direction} is better`;
    return [
      { ...common(baseline), iteration: 0, commit: baseline.commit, status: 'baseline', description },
      ...experiments.map((experiment): Row => {
        const { iteration, status, description, against, agent } = experiment;
        const { tokens, usd } = total(spentOn[iteration] ?? []);
        // No other experiment's commit reaches the user's repository.
        const commit = status === 'keep' ? experiment.commit : undefined;
        const reason = experiment.reason.split('\n')[0];
        return {
          ...common(experiment),
          iteration,
          commit,
          status,
          description,
          against,
          reason,
          agent,
          tokens,
          cost_usd: usd,
        };
      }),
    ];
  });
  return tsv(COLUMNS, rows, { header: true });
}

export function describeSecondary(measured: Measured | undefined): string {
  const pairs = Object.entries(measured?.secondary ?? {});
  return pairs.map(([name, value]) => `${name}=${formatMetric(value)}`).join(' ');
}
