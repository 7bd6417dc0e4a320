// A campaign's results.tsv: a row for each baseline and each experiment.
import { groupBy, pick } from 'es-toolkit';
import { total } from '../../journal/spending.ts';
import { type Row, type TableKind, updateTable } from '../../journal/table.ts';
import { firstLine } from '../../support/text.ts';
import type { Confidence, Measured } from '../events.ts';
import type { CampaignState } from '../state.ts';
import { describeConfidence, describeSecondary } from './figures.ts';

const HEADER =
  'iteration commit metric status description confidence against runs secondary reason segment agent tokens cost_usd timestamp kind holdout';

const EXPERIMENTS: TableKind = {
  columns: HEADER.split(' '),
  keyOf: ({ iteration }) => String(Number.parseInt(iteration ?? '', 10)),
  matches: [(ours, saved) => Number.parseInt(saved.segment ?? ours.segment ?? '', 10) === Number(ours.segment)],
};

export function syncExperiments(file: string, { segments, spending }: CampaignState): void {
  const spentOn = groupBy(spending, (spent) => spent.round);
  const rows = segments.flatMap(({ baseline, experiments }, index): Row[] => {
    const common = (row: { at: string; runs: number; measured?: Measured; confidence?: Confidence }): Row => ({
      metric: row.measured?.metric,
      secondary: describeSecondary(row.measured),
      confidence: row.confidence && describeConfidence(row.confidence),
      runs: row.runs,
      segment: index + 1,
      timestamp: row.at,
    });
    const description = `${baseline.metricName}, ${baseline.direction} is better`;
    return [
      {
        ...common(baseline),
        iteration: 0,
        commit: baseline.commit,
        status: 'baseline',
        description,
        holdout: baseline.holdout?.measured.metric,
      },
      ...experiments.map((experiment): Row => {
        const { tokens, usd } = total(spentOn[experiment.iteration] ?? []);
        // No other experiment's commit reaches the user's repository.
        const commit = experiment.status === 'keep' ? experiment.commit : undefined;
        const told = pick(experiment, ['iteration', 'status', 'description', 'against', 'agent', 'kind']);
        const [reason, holdout] = [firstLine(experiment.reason), experiment.holdout?.metric];
        return { ...common(experiment), ...told, commit, reason, holdout, tokens, cost_usd: usd };
      }),
    ];
  });
  updateTable(file, EXPERIMENTS, rows);
}
