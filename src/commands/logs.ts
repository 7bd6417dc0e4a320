import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { omit } from 'es-toolkit';
import { applyToCampaign, foldCampaign } from '../campaign/state.ts';
import { describeSegment, narrateCampaign } from '../campaign/views/story.ts';
import { roundDir } from '../journal/layout.ts';
import { describeSpending } from '../journal/spending.ts';
import { resultsOf } from '../judge/dossier.ts';
import { summaryAsText } from '../judge/summary.ts';
import { type Entry, filesIn, isLive, shortNameOf } from '../report/catalog.ts';
import { type Archive, describeCondition, describeNote, readArchive } from '../report/overview.ts';
import type { Round } from '../run/state.ts';
import { scoreRows } from '../run/views/log.ts';
import { summaryOf, tellRound } from '../run/views/round-story.ts';
import { roundOnOffer, setbacksIn } from '../run/views/rounds.ts';
import { narrate } from '../run/views/story.ts';
import { Refusal } from '../support/errors.ts';
import { count, oneLine, section } from '../support/text.ts';
import { chooseArchive } from './choose-archive.ts';
import { type Flags, projectFrom } from './context.ts';
import { table } from './table.ts';
import { print, printJson } from './terminal.ts';

const POLL_MILLISECONDS = 250;

interface LogsFlags extends Flags {
  round?: string;
  follow?: boolean;
}

/** An event, and what there is to say about it. */
interface Told {
  event: { at: string };
  text: string | undefined;
}

export async function logs(issue: string, flags: LogsFlags): Promise<number> {
  if (flags.round !== undefined && flags.follow)
    throw new Refusal('--round shows what a round has left, and --follow what is to come.', 'Give one of them.');
  const entry = chooseArchive(issue, projectFrom(flags));
  if (flags.follow) await follow(entry, flags);
  else if (flags.round !== undefined) showRound(read(entry), flags.round, flags);
  else showStory(read(entry), flags);
  return 0;
}

function read(entry: Entry): Archive {
  const archive = readArchive(entry);
  const { state, note } = archive.overview;
  if (state === 'unreadable') throw new Refusal(`The run of ${shortNameOf(entry)} cannot be read.`, note);
  return archive;
}

function tell({ run, campaign }: Archive): Told[] {
  if (run) return run.events.map((event) => ({ event, text: narrate(event) }));
  const soFar = foldCampaign([]);
  return (campaign?.events ?? []).map((event) => {
    applyToCampaign(soFar, event);
    return { event, text: narrateCampaign(event, soFar) };
  });
}

function showStory(archive: Archive, { json }: Flags): void {
  const steps = tell(archive);
  const rounds = archive.run?.state.rounds.map(roundAsJson);
  if (json) printJson({ ...archive.overview, rounds, events: steps.map(({ event }) => event) });
  else print([...linesOf(steps), closingOf(archive)].join('\n'));
}

/** Ends once no process holds the run, or nobody reads the output any more. */
async function follow(entry: Entry, { json }: Flags): Promise<void> {
  let told: Told[] = [];
  let hasReader = true;
  process.stdout.once('error', () => {
    hasReader = false;
  });
  while (hasReader) {
    // Asked before reading, so that the last reading has all that the run wrote.
    const wasLive = isLive(entry);
    const archive = read(entry);
    const steps = tell(archive);
    if (steps[0]?.event.at !== told[0]?.event.at) told = []; // --restart began a new journal.
    if (json) for (const { event } of steps.slice(told.length)) printJson(event, 0);
    else for (const line of linesOf(steps).slice(linesOf(told).length)) print(line);
    told = steps;
    if (!wasLive) return json ? printJson({ type: 'overview', ...archive.overview }, 0) : print(closingOf(archive));
    await sleep(POLL_MILLISECONDS);
  }
}

function showRound({ overview, run }: Archive, argument: string, { json }: Flags): void {
  if (!run) throw new Refusal('A campaign has experiments, not rounds.', `Each has a folder in ${overview.dir}.`);
  const number = /^\d+$/.test(argument) ? Number(argument) : Number.NaN;
  const round = run.state.rounds.find((played) => played.number === number);
  const dir = roundDir(overview.dir, number);
  const files = filesIn(dir).map((file) => path.join(dir, file));
  if (!round && files.length === 0) {
    const begun = overview.round ?? 0;
    throw new Refusal(
      `The run of ${shortNameOf(overview)} has no round ${argument}: it has begun ${count(begun, 'round')}.`,
      begun > 0 ? `Give --round a number from 1 to ${begun}.` : 'Leave out --round to see how far it got.',
    );
  }
  const story = round ? tellRound(round) : `Round ${number}: the implementer's turn has not led to a commit.\n`;
  const setback = setbacksIn(run.events).get(number);
  if (json) printJson({ number, ...(round && roundAsJson(round)), files });
  else
    print(
      [story, setback && section(`Then sent back by ${setback.by}`, [setback.text]), section('Files', files)]
        .filter(Boolean)
        .join('\n')
        .trimEnd(),
    );
}

/** In local time, with the date where it changes. */
function linesOf(steps: Told[]): string[] {
  let day = '';
  return steps.flatMap(({ event, text }) => {
    if (!text) return [];
    const date = new Date(event.at);
    const heading = date.toDateString() === day ? [] : [date.toDateString()];
    day = date.toDateString();
    return [...heading, `${date.toTimeString().slice(0, 8)}  ${oneLine(text)}`];
  });
}

function closingOf({ overview, run, campaign }: Archive): string {
  const round = run && roundOnOffer(run.state, run.events);
  const summary = round && summaryAsText(summaryOf(round)).trimEnd();
  const parts = [
    run?.state.rounds.length && table(scoreRows(run.state.rounds)),
    summary && `Round ${round.number} in short\n\n${summary}`,
    campaign?.state.segments.map(describeSegment).join('\n'),
    describeSpending((run ?? campaign)?.state.spending ?? []).join('\n'),
    section(describeCondition(overview), [describeNote(overview)]).trimEnd(),
    `Archive: ${overview.dir}`,
    run &&
      overview.round &&
      `\`autoresearch logs ${shortNameOf(overview)} --round ${overview.round}\` shows a round in full.`,
  ];
  return `\n${parts.filter(Boolean).join('\n\n')}`;
}

function roundAsJson(round: Round): object {
  return { ...omit(round, ['screening', 'evidence']), results: resultsOf(round) };
}
