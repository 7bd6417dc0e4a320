import type { VNode } from 'preact';
import { type CampaignState, experimentsOf, keepsOf, type Segment } from '../optimize/state.ts';
import { describeChange, formatMetric } from '../optimize/views/figures.ts';
import { TALLY_COLUMNS, TRAITS, tallyRows } from '../optimize/views/tallies.ts';
import { firstLine, oneLine } from '../support/text.ts';
import { Chart, type Point } from './chart.tsx';
import { Badge, Figures, LeftOut, shown, Table } from './parts.tsx';

const MOST_SEGMENTS = 5;
const MOST_EXPERIMENTS = 1000;

export function CampaignPage({ campaign }: { campaign: CampaignState }): VNode {
  const { opened, segments, spending } = campaign;
  const kept = segments.flatMap(keepsOf);
  const latestFirst = segments.slice(-MOST_SEGMENTS).reverse();
  return (
    <>
      <Figures
        figures={Object.entries({ Experiments: experimentsOf(campaign).length, Kept: kept.length })}
        spending={spending}
      />
      {opened && (
        <p class="remark">
          Measured by <code>{shown(opened.plan.harness)}</code>. Kept experiments are commits on{' '}
          <code>{opened.branch}</code>.
        </p>
      )}
      <Tallies campaign={campaign} />
      {latestFirst.map((segment) => (
        <Experiments segment={segment} />
      ))}
      <LeftOut of={segments} limit={MOST_SEGMENTS} noun="baselines" />
    </>
  );
}

function Tallies({ campaign }: { campaign: CampaignState }): VNode | null {
  const numbers = TALLY_COLUMNS.map((column) => `>${column}`);
  const tables = TRAITS.flatMap(([trait, heading]) => {
    const rows = tallyRows(campaign, trait).map((cells) => cells.map((cell) => shown(oneLine(cell, 100))));
    return rows.length > 0 ? <Table label={`Record by ${trait}`} columns={[heading, ...numbers]} rows={rows} /> : [];
  });
  return tables.length > 0 ? (
    <section>
      <h2>What has paid</h2>
      {tables}
    </section>
  ) : null;
}

function Experiments({ segment: { baseline, experiments, best } }: { segment: Segment }): VNode {
  const [name, start] = [shown(baseline.metricName, 200), baseline.measured.metric];
  const latest = experiments.slice(-MOST_EXPERIMENTS);
  const earlierKeep = experiments.slice(0, -MOST_EXPERIMENTS).findLast(({ status }) => status === 'keep');
  const origin: Point = {
    x: Math.min(...latest.map(({ iteration }) => iteration), latest[0]?.iteration ?? 1) - 1,
    y: earlierKeep?.measured?.metric ?? start,
    isMarked: false,
    title: 'The starting point',
  };
  // In the order of judging, which with several agents at once is not always that of the numbers.
  const points = latest.map(({ iteration, measured, status, description }, index) => ({
    x: origin.x + 1 + index,
    y: measured?.metric,
    isMarked: status === 'keep',
    title: `${iteration}, ${status}: ${shown(oneLine(description, 100))}`,
  }));
  const rows = latest.toReversed().map(({ iteration, status, measured, holdout, agent, kind, description, reason }) => [
    iteration,
    <Badge word={status} />,
    measured && formatMetric(measured.metric),
    ...(baseline.holdout ? [holdout && formatMetric(holdout.metric)] : []),
    <span class="wide">
      {shown(oneLine(description, 300))}
      <br />
      <span class="remark">{shown(firstLine(reason, 300))}</span>
    </span>,
    kind && shown(oneLine(kind, 100)),
    agent,
  ]);
  const columns = [
    'No.',
    'Status',
    '>Metric',
    ...(baseline.holdout ? ['>Holdout'] : []),
    'Experiment',
    'Kind',
    'Agent',
  ];
  return (
    <section>
      <h2>
        {name}: {describeChange(start, best.measured.metric)} <span class="remark">{baseline.direction} is better</span>
      </h2>
      {baseline.holdout && best.holdout !== undefined && (
        <p class="remark">On the holdout: {describeChange(baseline.holdout.measured.metric, best.holdout)}</p>
      )}
      <Chart
        label={`${name} over the experiments, with keeps marked. The table below has the values.`}
        points={[origin, ...points]}
        line={bestSoFar(origin, points)}
        rule={{ y: start, label: `baseline ${formatMetric(start)}` }}
        legend={{ marked: 'kept', plain: 'not kept', missing: 'not measured' }}
      />
      <Table label="Experiments" columns={columns} rows={rows} />
      <LeftOut of={experiments} limit={MOST_EXPERIMENTS} noun="experiments" />
    </section>
  );
}

/** A staircase: level until a keep, and then straight to its value. */
function bestSoFar(origin: Point, points: Point[]): [number, number][] {
  let level = origin.y as number;
  const corners: [number, number][] = [[origin.x, level]];
  for (const { x, y = level } of points.filter(({ isMarked }) => isMarked)) {
    corners.push([x, level], [x, y]);
    level = y;
  }
  return [...corners, [points.at(-1)?.x ?? origin.x, level]];
}
