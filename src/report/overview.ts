// Where each run and campaign stands, as `status`, `logs` and the report tell it.

import { maxBy, omit } from 'es-toolkit';
import type { CampaignEnding, CampaignEvent } from '../campaign/events.ts';
import { CAMPAIGN_JOURNAL } from '../campaign/journal.ts';
import { type CampaignState, foldCampaign } from '../campaign/state.ts';
import { describeChange } from '../campaign/views/figures.ts';
import { journalFile } from '../journal/layout.ts';
import { readJournal, type Stamped } from '../journal/lines.ts';
import { type Total, total } from '../journal/spending.ts';
import { ENDINGS } from '../journal/story.ts';
import { formatScore } from '../judge/score.ts';
import type { Ending, Recorded, RunEvent } from '../run/events.ts';
import { fold } from '../run/fold.ts';
import { RUN_JOURNAL } from '../run/journal.ts';
import type { RunState } from '../run/state.ts';
import { isVetoedAtHighScore, roundOnOffer } from '../run/views/rounds.ts';
import { explain } from '../support/errors.ts';
import { type Entry, isLive } from './catalog.ts';

export type Condition = Ending['outcome'] | CampaignEnding['outcome'] | 'running' | 'idle' | 'killed' | 'unreadable';

const CONDITIONS: Record<Condition, string> = {
  ...ENDINGS,
  running: 'Running',
  idle: 'Idle',
  killed: 'Killed',
  unreadable: 'Unreadable',
};

export interface Overview extends Entry, Omit<Total, 'seconds'> {
  state: Condition;
  /** What a running one waits for; otherwise why it ended. */
  note: string;
  /** What an agent asked, while it waits for the answer. */
  question?: string | undefined;
  /** What a person can type to go on. */
  nextStep?: string | undefined;
  title: string;
  /** The issue's address, or its file. */
  url?: string | undefined;
  /** The latest round or experiment to have begun. */
  round?: number | undefined;
  /** Of the round that was handed to a person, or else of the last one to be reviewed. */
  score?: number | undefined;
  /** That score would have been enough. */
  isVetoed?: boolean | undefined;
  metric?: { name: string; baseline: number; best: number } | undefined;
  pullRequest?: string | undefined;
  /** What the base's checks made of its merge. */
  afterMerge?: 'green' | 'unknown' | 'red' | 'reverted' | undefined;
  updatedAt?: string | undefined;
}

/** An archive, read. It has a run or a campaign unless it is unreadable. */
export interface Archive {
  overview: Overview;
  run?: { state: RunState; events: Recorded[] };
  campaign?: { state: CampaignState; events: Stamped<CampaignEvent>[] };
}

/** Newest first. One bad journal does not hide the others. */
export function readArchives(entries: Entry[]): Archive[] {
  const timeOf = ({ overview }: Archive): number => Date.parse(overview.updatedAt ?? '') || 0;
  return entries.map(readArchive).sort((a, b) => timeOf(b) - timeOf(a));
}

/** Whether it will stay as it is until a person does something. */
export function needsPerson({ state, shelved }: Overview): boolean {
  return !shelved && !['merged', 'dismissed', 'finished', 'running', 'idle'].includes(state);
}

export function describeCondition({ state, question, afterMerge }: Overview): string {
  if (state === 'needs_human' && afterMerge === 'red') return 'Broke the base';
  if (state === 'needs_human' && afterMerge === 'reverted') return 'Reverted';
  return question ? 'Waits for an answer' : CONDITIONS[state];
}

export function describeNote({ state, note, nextStep }: Overview): string {
  if (state !== 'running') return nextStep ? `${note}\n${nextStep}` : note;
  return note ? `Waiting for ${note}.` : 'Between two steps.';
}

/** A run's score, or how far a campaign has moved its metric. */
export function describeResult({ score, isVetoed, metric }: Overview): string {
  return metric ? describeChange(metric.baseline, metric.best) : `${formatScore(score)}${isVetoed ? ', vetoed' : ''}`;
}

export function readArchive(entry: Entry): Archive {
  const read = entry.kind === 'issue' ? readRun : readCampaign;
  try {
    const first = read(entry);
    if (first.overview.state !== 'running' || isLive(entry)) return first;
    // It may have ended well between reading it and asking.
    const second = read(entry);
    if (second.overview.state !== 'running') return second;
    return { ...second, overview: withoutProcess(second.overview) };
  } catch (error) {
    return { overview: { ...entry, state: 'unreadable', note: explain(error), title: '' } };
  }
}

function withoutProcess(overview: Overview): Overview {
  // An agent's own session starts a process for each step of a campaign, and leaves none between them.
  if (overview.kind === 'optimize' && !overview.note)
    return { ...overview, state: 'idle', note: 'No step is under way, and it has not been ended.' };
  const when = overview.note && `, while waiting for ${overview.note}`;
  const remedy = overview.shelved ? '' : '\nRun the same command again to carry on.';
  return { ...overview, state: 'killed', note: `Its process ended without warning${when}.${remedy}` };
}

function readRun(entry: Entry): Archive {
  const events = readJournal(journalFile(entry.dir), RUN_JOURNAL);
  const state = fold(events);
  const offered = roundOnOffer(state, events);
  const overview: Overview = {
    ...commonTo(entry, state, events),
    title: state.opened?.issue.title.trim() ?? '',
    url: state.opened?.issue.url,
    question: state.ending?.outcome === 'needs_human' ? state.question?.text : undefined,
    nextStep: state.ending?.nextStep,
    score: offered?.decision?.score,
    isVetoed: (offered && isVetoedAtHighScore(offered, state)) || undefined,
    afterMerge: state.revert?.mergeCommit ? 'reverted' : state.watch?.state,
    pullRequest: state.pull?.number ? state.pull.url : undefined,
  };
  return { overview, run: { state, events } };
}

function readCampaign(entry: Entry): Archive {
  const events = readJournal(journalFile(entry.dir), CAMPAIGN_JOURNAL);
  const campaign = foldCampaign(events);
  const segment = campaign.segments.at(-1);
  const overview: Overview = {
    ...commonTo(entry, campaign, events),
    title: campaign.opened?.plan.goal.trim() ?? '',
    metric: segment && {
      name: segment.baseline.metricName,
      baseline: segment.baseline.measured.metric,
      best: segment.best.measured.metric,
    },
  };
  return { overview, campaign: { state: campaign, events } };
}

function commonTo(
  entry: Entry,
  { ending, waitingFor, spending }: RunState | CampaignState,
  events: Stamped<RunEvent | CampaignEvent>[],
): Omit<Overview, 'title'> {
  const rounds = events.flatMap((event) =>
    'round' in event ? event.round : 'iteration' in event ? event.iteration : [],
  );
  return {
    ...entry,
    state: ending?.outcome ?? 'running',
    note: (ending?.note ?? waitingFor ?? '').trim(),
    round: maxBy(rounds, Number),
    ...omit(total(spending), ['seconds']),
    updatedAt: events.at(-1)?.at,
  };
}
