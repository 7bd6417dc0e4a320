import { partition } from 'es-toolkit';
import type { ComponentChildren, VNode } from 'preact';
import { type CampaignState, type Experiment, experimentsOf, keepsOf, type Segment } from '../campaign/state.ts';
import { describeChange, formatMetric } from '../campaign/views/figures.ts';
import { TALLY_COLUMNS, TRAITS, tallyRows } from '../campaign/views/tallies.ts';
import { experimentDir } from '../journal/layout.ts';
import { firstLine, oneLine } from '../support/text.ts';
import { Chart, type Point } from './chart.tsx';
import { ExperimentDetails } from './experiment.tsx';
import { quoter } from './files.tsx';
import type { Overview } from './overview.ts';
import { Badge, Figures, LeftOut, shown, Table } from './parts.tsx';

const MOST_SEGMENTS = 5;
const MOST_EXPERIMENTS = 1000;
const MOST_OPENED = 200;

interface CampaignProps {
  campaign: CampaignState;
  overview: Pick<Overview, 'name' | 'dir' | 'round'>;
  allowance: number;
}

export function CampaignPage({ campaign, overview, allowance }: CampaignProps): VNode {
  const { opened, segments, spending } = campaign;
  const kept = segments.flatMap(keepsOf);
  const latestFirst = segments.slice(-MOST_SEGMENTS).reverse();
  const listAddress = `${overview.name}/experiments`;
  // The keeps come first, so that they are the last to be cut.
  const inFull = partition(experimentsOf(campaign).reverse(), ({ status }) => status === 'keep')
    .flat()
    .slice(0, MOST_OPENED);
  const addresses = new Map(inFull.map((one) => [one, `${overview.name}/experiment-${one.iteration}`]));
  const quote = quoter(allowance);
  return (
    <>
      <Figures figures={Object.entries({ Experiments: overview.round ?? 0, Kept: kept.length })} spending={spending} />
      {opened && (
        <p class="remark">
          Measured by <code>{shown(opened.plan.harness)}</code>. Kept experiments are commits on{' '}
          <code>{opened.branch}</code>.
        </p>
      )}
      <Tallies campaign={campaign} />
      <div id={listAddress}>
        {latestFirst.map((segment) => (
          <Experiments segment={segment} addresses={addresses} />
        ))}
      </div>
      {[...addresses].map(([experiment, address]) => (
        <ExperimentDetails
          {...{ experiment, address, listAddress }}
          files={quote(experimentDir(overview.dir, experiment.iteration))}
        />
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

function Experiments({ segment, addresses }: { segment: Segment; addresses: Map<Experiment, string> }): VNode {
  const { baseline, experiments, best } = segment;
  const [name, start] = [shown(baseline.metricName, 200), baseline.measured.metric];
  const latest = experiments.slice(-MOST_EXPERIMENTS);
  const earlierKeep = experiments.slice(0, -MOST_EXPERIMENTS).findLast(({ status }) => status === 'keep');
  const origin: Point = {
    x: Math.min(...latest.map(({ iteration }) => iteration), latest[0]?.iteration ?? 1) - 1,
    y: earlierKeep?.measured?.metric ?? start,
    style: 'origin',
    title: earlierKeep ? 'The best before these experiments' : 'The baseline',
  };
  // In the order of judging, which with several agents at once is not always that of the numbers.
  const points = latest.map(
    ({ iteration, measured, status, description }, index): Point => ({
      x: origin.x + 1 + index,
      y: measured?.metric,
      style: status === 'keep' ? 'marked' : 'plain',
      title: `${iteration}, ${status}: ${shown(oneLine(description, 100))}`,
    }),
  );
  const rows = latest.toReversed().map((one) => rowOf(one, addresses.get(one), baseline.holdout !== undefined));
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
        rule={{ y: start, label: `level of the baseline, ${formatMetric(start)}` }}
        legend={{
          origin: earlierKeep ? 'best before' : 'baseline',
          marked: 'kept',
          plain: 'not kept',
          missing: 'not measured',
        }}
      />
      <Table label="Experiments" columns={columns} rows={rows} />
      <LeftOut of={experiments} limit={MOST_EXPERIMENTS} noun="experiments" />
    </section>
  );
}

function rowOf(experiment: Experiment, address: string | undefined, hasHoldout: boolean): ComponentChildren[] {
  const { iteration, status, measured, holdout, agent, kind, description, reason } = experiment;
  const title = shown(oneLine(description, 300));
  return [
    iteration,
    <Badge word={status} />,
    measured && formatMetric(measured.metric),
    ...(hasHoldout ? [holdout && formatMetric(holdout.metric)] : []),
    <span class="wide">
      {address ? <a href={`#${address}`}>{title}</a> : title}
      <br />
      <span class="remark">{shown(firstLine(reason, 300))}</span>
    </span>,
    kind && shown(oneLine(kind, 100)),
    agent,
  ];
}

/** A staircase: level until a keep, and then straight to its value. */
function bestSoFar(origin: Point, points: Point[]): [number, number][] {
  let level = origin.y as number;
  const corners: [number, number][] = [[origin.x, level]];
  for (const { x, y = level } of points.filter(({ style }) => style === 'marked')) {
    corners.push([x, level], [x, y]);
    level = y;
  }
  return [...corners, [points.at(-1)?.x ?? origin.x, level]];
}
