// A run's page: what was asked, each round with its change and its evidence, and then the figures.
import fs from 'node:fs';
import path from 'node:path';
import { range, uniq } from 'es-toolkit';
import type { VNode } from 'preact';
import { issueFile, roundDir } from '../journal/layout.ts';
import { resultsOf } from '../judge/dossier.ts';
import { formatScore } from '../judge/score.ts';
import type { Recorded } from '../run/events.ts';
import { isAcceptable } from '../run/offer.ts';
import { notesOf, type RunState } from '../run/state.ts';
import { type Exchange, openPointsIn, questionsIn, roundOnOffer, setbacksIn } from '../run/views/rounds.ts';
import { narrate } from '../run/views/story.ts';
import { someOf } from '../support/text.ts';
import { readExcerpt } from './catalog.ts';
import { Files, quoter } from './files.tsx';
import { needsPerson, type Overview } from './overview.ts';
import { Badge, Figures, Fold, LeftOut, Prose, shown } from './parts.tsx';
import { illustrator } from './pictures.tsx';
import { addressOf, annotationsOf, RoundDetails } from './round.tsx';
import { Trend } from './score.tsx';

const MOST_ROUNDS = 30;
const MOST_EVENTS = 500;
const LONGEST_ISSUE = 20_000;

interface RunProps {
  state: RunState;
  events: Recorded[];
  overview: Overview;
  allowance: number;
}

export function RunPage(props: RunProps): VNode {
  const { state, events, overview, allowance } = props;
  const baseline = quoter(allowance / 10)(path.join(overview.dir, 'baseline'));
  return (
    <>
      <Issue file={issueFile(overview.dir)} />
      {questionsIn(events).map((exchange) => (
        <Question {...exchange} />
      ))}
      <Rounds {...props} />
      <h2>The whole run</h2>
      <Figures figures={[['Rounds', overview.round ?? 0]]} spending={state.spending} />
      {someOf(notesOf(state), MOST_ROUNDS).map((note) => (
        <p class="remark">
          <Prose text={note} />
        </p>
      ))}
      {state.opened && state.rounds.length > 1 && <Trend rounds={state.rounds} threshold={state.opened.threshold} />}
      <Files files={baseline} folder="baseline/" />
      <Timeline events={events} />
    </>
  );
}

function Issue({ file }: { file: string }): VNode | null {
  if (!fs.existsSync(file)) return null;
  // Its first line is the title, which heads the page.
  const text = readExcerpt(file, LONGEST_ISSUE).replace(/^# .*/, '').trim();
  return (
    <Fold name="issue" title="The issue, as the agents read it" isOpen>
      <p class="note issue" tabindex={0}>
        <Prose text={text || 'It has only a title.'} limit={Infinity} />
      </p>
    </Fold>
  );
}

function Question({ round, agent, role, text, answers, isEdited }: Exchange): VNode {
  const said = [
    ...answers.map(({ author, body }) => `${author} answered: ${body}`),
    ...(isEdited ? ['The issue was then edited, or its author commented.'] : []),
  ];
  return (
    <section class="summary word">
      <h4>
        In round {round}, the {role} {agent} asked
      </h4>
      {[text, ...(said.length > 0 ? said : ['Nobody has answered.'])].map((words) => (
        <p class="note">
          <Prose text={words} limit={8000} />
        </p>
      ))}
    </section>
  );
}

function Rounds({ state, events, overview, allowance }: RunProps): VNode | null {
  const { rounds } = state;
  const [setbacks, questions] = [setbacksIn(events), questionsIn(events)];
  // A turn that asked or failed made no round, but its transcript says why.
  const numbers = range(1, Math.max(overview.round ?? 0, rounds.length) + 1);
  const goesOn = needsPerson(overview) && !isAcceptable(state.offer) && openPointsIn(state, events).round;
  const first = (goesOn || roundOnOffer(state, events))?.number ?? numbers.length;
  const [quote, illustrate] = [quoter(allowance), illustrator(allowance)];
  const parts = uniq([first, ...numbers.slice(-MOST_ROUNDS).reverse()].filter(Boolean))
    .map((number) => {
      const [round, dir] = [rounds.find((played) => played.number === number), roundDir(overview.dir, number)];
      const pictures = illustrate(dir, round ? resultsOf(round).flatMap((result) => result.pictures) : []);
      const files = quote(dir, round && annotationsOf(round));
      return { number, round, setback: setbacks.get(number), pictures, files };
    })
    .sort((a, b) => a.number - b.number);
  if (parts.length === 0) return null;
  const scaleAt = (time = ''): RunState['opened'] =>
    events.flatMap((event) => (event.type === 'opened' && event.at <= time ? event : [])).at(-1) ?? state.opened;
  return (
    <section class="rounds">
      <nav class="tabs" aria-label="Rounds">
        {parts.map(({ number, round, setback }) => {
          const hasAsked = questions.some((question) => question.round === number);
          const { outcome = hasAsked ? '' : 'unfinished', score } = round?.decision ?? {};
          return (
            <a href={`#${addressOf(overview, number)}`}>
              <strong>Round {number}</strong> {hasAsked && <Badge word="question">asked a question</Badge>}{' '}
              {outcome && <Badge word={outcome} />} {formatScore(score)}{' '}
              {setback && <Badge word="sent_back">{`sent back by ${setback.by}`}</Badge>}
            </a>
          );
        })}
      </nav>
      <LeftOut of={numbers} limit={parts.length} noun="rounds" />
      {parts.map(({ number, round, ...rest }) => (
        <section id={addressOf(overview, number)} class={number === first ? 'part first' : 'part'} tabindex={-1}>
          {round ? <RoundDetails {...rest} round={round} scale={scaleAt(round.decidedAt)} /> : <Files {...rest} />}
        </section>
      ))}
    </section>
  );
}

function Timeline({ events }: { events: Recorded[] }): VNode {
  return (
    <Fold name="timeline" title="Timeline, in UTC">
      <LeftOut of={events} limit={MOST_EVENTS} noun="events" />
      <ol class="timeline">
        {events.slice(-MOST_EVENTS).map((event) => (
          <li>
            <time datetime={event.at}>{event.at.slice(11, 19)}</time>
            <span>{shown(narrate(event), 600)}</span>
          </li>
        ))}
      </ol>
    </Fold>
  );
}
