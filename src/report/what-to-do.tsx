// For a run or campaign that stands still: why, what is still open, and the commands that go on.

import type { ComponentChildren, VNode } from 'preact';
import { quote } from 'shell-quote';
import { keepsOf } from '../campaign/state.ts';
import { isAcceptable } from '../run/offer.ts';
import { commandFor } from '../run/views/command.ts';
import { openPointsIn, roundOnOffer } from '../run/views/rounds.ts';
import { someOf } from '../support/text.ts';
import { type Archive, needsPerson, type Overview } from './overview.ts';
import { noteOf, Prose, shown } from './parts.tsx';
import { addressOf } from './round.tsx';

const MOST_POINTS = 8;
const MORE_EXPERIMENTS = 10;

export function WhatToDo({ archive }: { archive: Archive }): VNode {
  const { overview, run } = archive;
  const command = commandToCopy(archive);
  // The hand-off's own list of doubts is shown below, with its command.
  const note = noteOf({ ...overview, nextStep: undefined }).replace(/^(Round \d+ is the best so far.*)[\s\S]*/m, '$1');
  return (
    <div class={command ? 'to-do' : undefined}>
      <p class="note">
        <Prose text={note} limit={Infinity} />
      </p>
      {run && command && <Rounds {...run} overview={overview} command={command} />}
      {!run && <Campaign archive={archive} />}
      {command && overview.nextStep && (
        <p class="remark">
          <Prose text={overview.nextStep} />
        </p>
      )}
    </div>
  );
}

function Rounds(props: NonNullable<Archive['run']> & { overview: Overview; command: string }): VNode {
  const { state, events, overview, command } = props;
  const { round, points } = openPointsIn(state, events);
  const offered = isAcceptable(state.offer) && !overview.question ? roundOnOffer(state, events) : undefined;
  const doubts = state.offer?.doubts.map(({ text }) => text) ?? [];
  const link = (number: number): VNode => <a href={`#${addressOf(overview, number)}`}>round {number}</a>;
  return (
    <>
      <Choice command={command} points={points}>
        {round && points.length > 0 && <>goes on from {link(round.number)}, where this is open:</>}
      </Choice>
      {offered && (
        <Choice command={`${command} --accept`} points={offered === round ? [] : doubts}>
          accepts the doubts of {link(offered.number)}.
        </Choice>
      )}
    </>
  );
}

function Campaign({ archive }: { archive: Archive }): VNode | null {
  const { overview, campaign } = archive;
  const command = commandToCopy(archive);
  if (overview.state !== 'finished' || overview.shelved) return command ? <Choice command={command} /> : null;
  const limit = (campaign?.state.segments.at(-1)?.experiments.length ?? 0) + MORE_EXPERIMENTS;
  return (
    <>
      {command && <Choice command={command}>sends what was kept through review, to a pull request.</Choice>}
      <Choice command={`${campaignCommand(overview)} --iterations ${limit}`}>
        {`goes on, with ${MORE_EXPERIMENTS} more experiments.`}
      </Choice>
    </>
  );
}

function Choice(props: { command: string; points?: string[]; children?: ComponentChildren }): VNode {
  const { command, points = [], children } = props;
  return (
    <>
      <p>
        <code class="command">{shown(command)}</code> {children}
      </p>
      <ul class="points">
        {someOf(points, MOST_POINTS).map((point) => (
          <li>
            <Prose text={point} />
          </li>
        ))}
      </ul>
    </>
  );
}

/** The one that is most likely wanted next, if any is. */
export function commandToCopy({ overview, campaign }: Archive): string | undefined {
  const { kind, id, url, state, question, shelved } = overview;
  const hasKeeps = campaign?.state.segments.some((segment) => keepsOf(segment).length > 0);
  if (state === 'finished' && hasKeeps && !shelved) return `${campaignCommand(overview)} --submit`;
  if (!needsPerson(overview)) return undefined;
  const command =
    kind === 'optimize' ? campaignCommand(overview) : commandFor({ id, file: url?.startsWith('/') ? url : undefined });
  if (question) return `${command} --say "your answer"`;
  return state === 'unreadable' ? `${command} --restart` : command;
}

function campaignCommand({ id }: Overview): string {
  return quote(['autoresearch', 'optimize', '--name', id]);
}
