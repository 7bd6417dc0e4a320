// For a run that needs a person: why, what is still open, and the command that goes on.

import type { VNode } from 'preact';
import { quote } from 'shell-quote';
import { commandFor } from '../run/views/command.ts';
import { openPointsOf, roundOnOffer, setbacksIn } from '../run/views/rounds.ts';
import { firstLine } from '../support/text.ts';
import type { Archive, Overview } from './overview.ts';
import { noteOf, shown } from './parts.tsx';
import { addressOf } from './round.tsx';

const MOST_POINTS = 5;

export function WhatToDo({ archive: { overview, run }, isLinked }: { archive: Archive; isLinked: boolean }): VNode {
  const round = run && (roundOnOffer(run.state, run.events) ?? run.state.rounds.at(-1));
  const setback = round && setbacksIn(run.events).get(round.number);
  const points = [
    ...(setback ? [`Sent back by ${setback.by}: ${firstLine(setback.text, 400)}`] : []),
    ...(round ? openPointsOf(round) : []),
  ];
  const name = `round ${round?.number}`;
  return (
    <div class="to-do">
      <p class="note">{noteOf({ ...overview, nextStep: undefined })}</p>
      {round && points.length > 0 && (
        <>
          <h4>Open in {isLinked ? <a href={`#${addressOf(overview, round.number)}`}>{name}</a> : name}</h4>
          <ul class="points">
            {points.slice(0, MOST_POINTS).map((point) => (
              <li>{shown(point)}</li>
            ))}
            {points.length > MOST_POINTS && <li class="remark">And {points.length - MOST_POINTS} more.</li>}
          </ul>
        </>
      )}
      <p>
        <code class="command">{shown(commandToCopy(overview))}</code>
      </p>
      {overview.nextStep && <p class="remark">{withCode(shown(overview.nextStep))}</p>}
    </div>
  );
}

/** Our own sentences put commands between backticks. */
function withCode(text: string): (string | VNode)[] {
  return text.split('`').map((part, index) => (index % 2 ? <code>{part}</code> : part));
}

function commandToCopy({ kind, id, url, state, question }: Overview): string {
  const command =
    kind === 'optimize'
      ? quote(['autoresearch', 'optimize', '--name', id])
      : commandFor({ id, file: url?.startsWith('/') ? url : undefined });
  if (question) return `${command} --say "your answer"`;
  return state === 'unreadable' ? `${command} --restart` : command;
}
