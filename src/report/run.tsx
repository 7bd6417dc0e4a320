import path from 'node:path';
import { capitalize } from 'es-toolkit';
import type { VNode } from 'preact';
import { roundDir } from '../journal/layout.ts';
import type { Recorded } from '../pipeline/events.ts';
import type { Round, RunState } from '../pipeline/state.ts';
import { narrate } from '../pipeline/views/story.ts';
import { formatScore } from '../verify/score.ts';
import { DIMENSIONS } from '../verify/verdict.ts';
import { Chart } from './chart.tsx';
import { Files, quoter } from './files.tsx';
import { Badge, Figures, LeftOut, shown, Table } from './parts.tsx';
import { RoundDetails } from './round.tsx';

const MOST_ROUNDS = 30;
const MOST_EVENTS = 500;

interface RunProps {
  state: RunState;
  events: Recorded[];
  dir: string;
  allowance: number;
}

export function RunPage({ state, events, dir, allowance }: RunProps): VNode {
  const { rounds, opened } = state;
  const quote = quoter(allowance);
  // A turn that gave up or failed made no round, but its transcript says why.
  const unfinished = quote(roundDir(dir, rounds.length + 1));
  const latestFirst = rounds.slice(-MOST_ROUNDS).reverse();
  const details = latestFirst.map((round, index) => (
    <RoundDetails round={round} files={quote(roundDir(dir, round.number))} isOpen={index === 0} />
  ));
  const baseline = quote(path.join(dir, 'baseline'));
  return (
    <>
      <Figures figures={[['Rounds', rounds.length]]} spending={state.spending} />
      {state.notes.slice(0, MOST_ROUNDS).map((note) => (
        <p class="remark">Note: {shown(note)}</p>
      ))}
      {opened && rounds.length > 0 && <Scores rounds={rounds} threshold={opened.threshold} />}
      <h2>Rounds</h2>
      {unfinished.length > 0 && (
        <details class="round" open={rounds.length === 0}>
          <summary>
            <strong>Round {rounds.length + 1}</strong> <Badge word="unfinished" />
          </summary>
          <Files files={unfinished} />
        </details>
      )}
      {details}
      <LeftOut of={rounds} limit={MOST_ROUNDS} noun="rounds" />
      {baseline.length > 0 && (
        <details class="round">
          <summary>
            <strong>Gates on the base</strong>
          </summary>
          <Files files={baseline} />
        </details>
      )}
      <Timeline events={events} />
    </>
  );
}

function Scores({ rounds, threshold }: { rounds: Round[]; threshold: number }): VNode {
  const points = rounds.map(({ number, decision }) => ({
    x: number,
    y: decision?.score,
    isMarked: decision?.outcome === 'passed',
    title: `Round ${number}: ${formatScore(decision?.score) || 'no score'}`,
  }));
  const rows = rounds.map(({ number, decision }) => [
    number,
    <Badge word={decision?.outcome ?? 'unfinished'} />,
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

function Timeline({ events }: { events: Recorded[] }): VNode {
  return (
    <details class="round">
      <summary>
        <strong>Timeline</strong> <span class="remark">in UTC</span>
      </summary>
      <LeftOut of={events} limit={MOST_EVENTS} noun="events" />
      <ol class="timeline">
        {events.slice(-MOST_EVENTS).map((event) => (
          <li>
            <time datetime={event.at}>{event.at.slice(11, 19)}</time>
            <span>{shown(narrate(event), 600)}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}
