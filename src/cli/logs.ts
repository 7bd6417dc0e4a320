import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Entry, filesIn, isLive, labelOf } from '../archive/catalog.ts';
import { describeSegment, narrateCampaign } from '../archive/experiment-story.ts';
import { applyToCampaign, foldCampaign } from '../archive/experiments.ts';
import { JOURNALS } from '../archive/formats.ts';
import { roundDir } from '../archive/layout.ts';
import { CONDITIONS, describeNote, type Reading, readArchive } from '../archive/overview.ts';
import { section, tellRound } from '../archive/round-story.ts';
import { describeSpending } from '../archive/spending.ts';
import { narrate } from '../archive/story.ts';
import { scoreRows } from '../archive/summary.ts';
import { Refusal } from '../support/errors.ts';
import { count, oneLine } from '../support/text.ts';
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
interface Step {
  event: { at: string };
  text: string | undefined;
}

export async function logs(issue: string, flags: LogsFlags): Promise<number> {
  if (flags.round !== undefined && flags.follow)
    throw new Refusal('--round shows what a round has left, and --follow what is to come.', 'Give one of them.');
  const entry = await chooseArchive(issue, projectFrom(flags));
  if (flags.follow) await follow(entry, flags);
  else if (flags.round !== undefined) showRound(await read(entry), flags.round, flags);
  else showStory(await read(entry), flags);
  return 0;
}

async function read(entry: Entry): Promise<Reading> {
  const reading = await readArchive(entry, JOURNALS);
  const { state, note } = reading.overview;
  if (state === 'unreadable') throw new Refusal(`The run of ${labelOf(entry)} cannot be read.`, note);
  return reading;
}

function stepsOf({ run, campaign }: Reading): Step[] {
  if (run) return run.events.map((event) => ({ event, text: narrate(event) }));
  const soFar = foldCampaign([]);
  return (campaign?.events ?? []).map((event) => {
    applyToCampaign(soFar, event);
    return { event, text: narrateCampaign(event, soFar) };
  });
}

function showStory(reading: Reading, { json }: Flags): void {
  const { overview, run, campaign } = reading;
  if (json) printJson({ ...overview, rounds: run?.state.rounds, events: (run ?? campaign)?.events });
  else print([...linesOf(stepsOf(reading)), closingOf(reading)].join('\n'));
}

/** Ends once no process holds the run, or nobody reads the output any more. */
async function follow(entry: Entry, { json }: Flags): Promise<void> {
  let told: Step[] = [];
  let hasReader = true;
  process.stdout.once('error', () => {
    hasReader = false;
  });
  while (hasReader) {
    // Asked before reading, so that the last reading has all that the run wrote.
    const wasLive = await isLive(entry);
    const reading = await read(entry);
    const steps = stepsOf(reading);
    if (steps[0]?.event.at !== told[0]?.event.at) told = []; // --restart began a new journal.
    if (json) for (const { event } of steps.slice(told.length)) printJson(event, 0);
    else for (const line of linesOf(steps).slice(linesOf(told).length)) print(line);
    told = steps;
    if (!wasLive) return json ? printJson({ type: 'overview', ...reading.overview }, 0) : print(closingOf(reading));
    await sleep(POLL_MILLISECONDS);
  }
}

function showRound({ overview, run }: Reading, argument: string, { json }: Flags): void {
  if (!run) throw new Refusal('A campaign has experiments, not rounds.', `Each has a folder in ${overview.dir}.`);
  const number = /^\d+$/.test(argument) ? Number(argument) : Number.NaN;
  const round = run.state.rounds.find((own) => own.number === number);
  const dir = roundDir(overview.dir, number);
  const files = filesIn(dir).map((file) => path.join(dir, file));
  if (!round && files.length === 0) {
    const begun = overview.round ?? 0;
    throw new Refusal(
      `The run of ${labelOf(overview)} has no round ${argument}: it has begun ${count(begun, 'round')}.`,
      begun > 0 ? `Give --round a number from 1 to ${begun}.` : 'Leave out --round to see how far it got.',
    );
  }
  const story = round ? tellRound(round) : `Round ${number}: the implementer's turn has not led to a commit.\n`;
  if (json) printJson({ number, ...round, files });
  else print(`${story}\n${section('Files', files)}`.trimEnd());
}

/** In local time, with the date where it changes. */
function linesOf(steps: Step[]): string[] {
  let day = '';
  return steps.flatMap(({ event, text }) => {
    if (!text) return [];
    const date = new Date(event.at);
    const heading = date.toDateString() === day ? [] : [date.toDateString()];
    day = date.toDateString();
    return [...heading, `${date.toTimeString().slice(0, 8)}  ${oneLine(text)}`];
  });
}

function closingOf({ overview, run, campaign }: Reading): string {
  const parts = [
    run?.state.rounds.length && table(scoreRows(run.state.rounds)),
    campaign?.state.segments.map(describeSegment).join('\n'),
    describeSpending((run ?? campaign)?.state.spending ?? []).join('\n'),
    section(CONDITIONS[overview.state], [describeNote(overview)]).trimEnd(),
    `Archive: ${overview.dir}`,
    run &&
      overview.round &&
      `\`autoresearch logs ${labelOf(overview)} --round ${overview.round}\` shows a round in full.`,
  ];
  return `\n${parts.filter(Boolean).join('\n\n')}`;
}
