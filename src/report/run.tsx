import path from 'node:path';
import { capitalize, range, uniq } from 'es-toolkit';
import type { VNode } from 'preact';
import { roundDir } from '../journal/layout.ts';
import { resultsOf } from '../judge/dossier.ts';
import { formatScore } from '../judge/score.ts';
import { DIMENSIONS } from '../judge/verdict.ts';
import type { Recorded } from '../run/events.ts';
import type { Round, RunState } from '../run/state.ts';
import { notesOf } from '../run/state.ts';
import { summaryOf } from '../run/views/round-story.ts';
import { roundOnOffer, type Setback, setbacksIn } from '../run/views/rounds.ts';
import { narrate } from '../run/views/story.ts';
import { Chart, type Point } from './chart.tsx';
import { Files, quoter } from './files.tsx';
import type { Overview } from './overview.ts';
import { Figures, LeftOut, shown, Table } from './parts.tsx';
import { illustrator } from './pictures.tsx';
import { addressOf, Byline, marksOf, Outcome, RoundDetails } from './round.tsx';
import { Summary } from './summary.tsx';

const MOST_ROUNDS = 30;
const MOST_EVENTS = 500;

interface RunProps {
  state: RunState;
  events: Recorded[];
  overview: Overview;
  allowance: number;
}

export function RunPage({ state, events, overview, allowance }: RunProps): VNode {
  const { rounds, opened } = state;
  const setbacks = setbacksIn(events);
  const offered = roundOnOffer(state, events);
  // A turn that gave up or failed made no round, but its transcript says why.
  const numbers = range(1, Math.max(overview.round ?? 0, rounds.length) + 1);
  const first = offered?.number ?? numbers.length;
  const [quote, illustrate] = [quoter(allowance), illustrator(allowance)];
  const sections = uniq([first, ...numbers.slice(-MOST_ROUNDS).reverse()].filter(Boolean)).map((number) => {
    const round = rounds.find((played) => played.number === number);
    return {
      number,
      round,
      setback: setbacks.get(number),
      pictures: illustrate(
        roundDir(overview.dir, number),
        round ? resultsOf(round).flatMap(({ pictures }) => pictures) : [],
      ),
      files: quote(roundDir(overview.dir, number), round && marksOf(round)),
    };
  });
  const baseline = quote(path.join(overview.dir, 'baseline'));
  return (
    <>
      {offered && (
        <section>
          <h2>
            {state.mergeCommit ? 'Why it merged' : 'The evidence'} <span class="remark">in round {offered.number}</span>
          </h2>
          <Summary groups={summaryOf(offered)} />
        </section>
      )}
      <Figures figures={[['Rounds', numbers.length]]} spending={state.spending} />
      {notesOf(state)
        .slice(0, MOST_ROUNDS)
        .map((note) => (
          <p class="remark">Note: {shown(note)}</p>
        ))}
      {opened && rounds.length > 0 && (
        <Scores {...{ numbers, rounds, setbacks, overview }} threshold={opened.threshold} />
      )}
      <h2>Rounds</h2>
      <div class="rounds">
        {sections
          .sort((a, b) => b.number - a.number)
          .map(({ number, round, setback, files, pictures }) => (
            <section id={addressOf(overview, number)} class={number === first ? 'round first' : 'round'}>
              <h3>
                <a href={`#${addressOf(overview, number)}`}>Round {number}</a>{' '}
                <Outcome round={round} setback={setback} /> {round && <Byline round={round} />}
              </h3>
              <div>{round ? <RoundDetails {...{ round, setback, files, pictures }} /> : <Files files={files} />}</div>
            </section>
          ))}
      </div>
      <LeftOut of={numbers} limit={sections.length} noun="rounds" />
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

interface ScoresProps {
  numbers: number[];
  rounds: Round[];
  setbacks: Map<number, Setback>;
  overview: Overview;
  threshold: number;
}

function Scores({ numbers, rounds, setbacks, overview, threshold }: ScoresProps): VNode {
  const points = rounds.map(
    ({ number, decision }): Point => ({
      x: number,
      y: decision?.score,
      style: decision?.outcome === 'passed' ? 'marked' : 'plain',
      title: `Round ${number}: ${formatScore(decision?.score) || 'no score'}`,
    }),
  );
  const rows = numbers.map((number) => {
    const round = rounds.find((played) => played.number === number);
    const { score, scores } = round?.decision ?? {};
    return [
      number > numbers.length - MOST_ROUNDS ? (
        <a href={`#${addressOf(overview, number)}`}>Round {number}</a>
      ) : (
        `Round ${number}`
      ),
      <Outcome round={round} setback={setbacks.get(number)} />,
      <strong>{formatScore(score) || '–'}</strong>,
      ...DIMENSIONS.map((dimension) => formatScore(scores?.[dimension])),
    ];
  });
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
