// The pull request: what it says, and publishing it.

import { uniq } from 'es-toolkit';
import type { CommitMessage, Pull } from '../../forge/forge.ts';
import { describeSpending } from '../../journal/spending.ts';
import { findingsOf, formatScore } from '../../judge/score.ts';
import { ROOM_ON_A_FORGE, summaryAsMarkdown } from '../../judge/summary.ts';
import {
  bullets,
  defuse,
  folded,
  inline,
  paragraphs,
  quoted,
  readable,
  withoutCommands,
} from '../../support/markdown.ts';
import { clip, count, oneLine } from '../../support/text.ts';
import { visibleText } from '../issue/text.ts';
import { measurementOf } from '../measurement.ts';
import { partsOf } from '../reply.ts';
import { positionOf, type Run } from '../run.ts';
import type { Round, RunState } from '../state.ts';
import { sandboxWarningOf } from '../state.ts';
import { describeReview, MOST_ROUNDS, scoreTable } from '../views/log.ts';
import { summaryOf } from '../views/round-story.ts';
import { lastTitle, peopleIn, signOffsIn, titleOf } from './commits.ts';
import { asDescription } from './description.ts';
import { NO_TEXT, readPullText, writePullText } from './text.ts';

/** With `waitsBecause` it is a draft, for a person to finish. One that a person made a draft stays one. */
export async function savePull(run: Run, round: Round, waitsBecause?: string): Promise<Pull> {
  const { state, forge, branch, repository } = run;
  const latest = await forge.findPull(branch, repository.baseBranch);
  const open = latest?.state === 'open' ? latest : undefined;
  const found = open ? readPullText(open) : NO_TEXT;
  const isHeld = open !== undefined && isPersonsDraft(state, open);
  const waits = waitsBecause !== undefined;

  // Work that was adopted from another machine has its wording only in the pull request.
  const wording = {
    title: titleOf(run, lastTitle(roundsUpTo(state, round)) ?? found.title),
    description: descriptionOf(run, round) || found.description,
    evidence: paragraphs(issueLine(run, waits), withoutCommands(evidenceOf(run, round, waitsBecause))),
  };
  const text = writePullText(wording, found, waits && !isHeld);
  // Where a person has pointed our pull request stands.
  const { baseBranch } = open && open.number === state.pull?.number ? open : repository;
  const pull = await forge.savePull({ branch, baseBranch, ...text, draft: waits || isHeld });
  await run.record({ type: 'pull_saved', number: pull.number, url: pull.url, draft: !isHeld && (waits || pull.draft) });
  return pull;
}

/** The marker also counts beside a journal, which a kill may have kept from recording our draft. */
function isPersonsDraft(state: RunState, pull: Pull): boolean {
  const isRecorded = state.pull?.number === pull.number && state.pull.draft;
  return pull.draft && !isRecorded && !readPullText(pull).leftAsDraft;
}

/** The pull request's title and description as they are now: a person may have edited them during the checks. */
export async function mergeMessage(run: Run, saved: Pull): Promise<CommitMessage> {
  const { forge, workspace } = run;
  const pull = (await forge.pull(saved.number)) ?? saved;
  const { description } = readPullText(pull);
  const { base, work: commit } = positionOf(run);
  const people = await peopleIn(workspace.store, { base, commit });
  const trailers = [
    ...people.map(({ name, email }) => `Co-authored-by: ${name} <${email}>`),
    ...(await signOffsIn(workspace.store, { base, commit })),
  ];
  const body = paragraphs(
    clip(defuse(visibleText(description)), 20_000).trim(),
    defuse(measurementOf(run).join('\n')),
    issueLine(run, false),
    trailers.map((line) => oneLine(readable(line))).join('\n'),
  );
  const title = readable(pull.title);
  return { title: pull.number > 0 ? `${title} (#${pull.number})` : title, body: body.trim() };
}

function roundsUpTo({ rounds }: RunState, round: Round): Round[] {
  return rounds.filter(({ number }) => number <= round.number);
}

/** A campaign's own words stay, whatever an implementer adds. */
function descriptionOf({ state, options }: Run, round: Round): string {
  const descriptions = roundsUpTo(state, round).map(({ reply }) => partsOf(reply).description);
  const parts = [descriptions.findLast(Boolean) ?? '', partsOf(options.readyChange?.reply ?? '').description];
  return asDescription(paragraphs(...uniq(parts)));
}

function issueLine(run: Run, isUnfinished: boolean): string {
  if (!run.forge.numberOf(run.issue.id)) return `For issue ${inline(run.issue.id)}.`;
  return `${isUnfinished ? 'Part of' : 'Closes'} #${run.issue.id}`;
}

function evidenceOf(run: Run, round: Round, waitsBecause: string | undefined): string {
  const { state } = run;
  const findings = round.verdicts.slice(-1).flatMap(findingsOf);
  const reasons = [waitsBecause, ...state.feedback.map(({ text }) => text)];
  return paragraphs(
    '---',
    waitsBecause && `**Why it waits for a person**\n\n${quoted(reasons.join('\n'))}`,
    bullets(measurementOf(run)),
    inline(sandboxWarningOf(state)),
    summaryAsMarkdown(summaryOf(round), ROOM_ON_A_FORGE),
    folded(`The review (${count(findings.length, 'finding')})`, ...describeReview(round, ROOM_ON_A_FORGE)),
    folded(`Notes (${state.notes.length})`, bullets(state.notes, ROOM_ON_A_FORGE)),
    folded(standingOf(run, round), scoreTable(state.rounds, MOST_ROUNDS), bullets(describeSpending(state.spending))),
  );
}

function standingOf({ state, settings }: Run, { number, decision }: Round): string {
  const score = decision?.score === undefined ? 'not scored' : `score ${formatScore(decision.score)}`;

  return `autoresearch, round ${number} of ${state.rounds.length}: ${score} (threshold ${formatScore(settings.threshold)})`;
}
