import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Entry, filesIn, isLive, labelOf } from '../archive/catalog.ts';
import type { Recorded } from '../archive/events.ts';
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

type RunReading = Required<Pick<Reading, 'overview' | 'run'>>;

export async function logs(issue: string, flags: LogsFlags): Promise<number> {
  if (flags.round !== undefined && flags.follow)
    throw new Refusal('--round shows what a round has left, and --follow what is to come.', 'Give one of them.');
  const entry = await chooseArchive(issue, projectFrom(flags));
  if (flags.follow) await follow(entry, flags);
  else if (flags.round !== undefined) showRound(await read(entry), flags.round, flags);
  else showStory(await read(entry), flags);
  return 0;
}

async function read(entry: Entry): Promise<RunReading> {
  if (entry.kind === 'optimize') {
    throw new Refusal(
      `${entry.name} is a campaign of optimize, not a run on an issue.`,
      `\`autoresearch report ${entry.name}\` charts it, and ${path.join(entry.dir, 'results.tsv')} lists its experiments.`,
    );
  }
  const { overview, run } = await readArchive(entry, JOURNALS);
  if (!run) throw new Refusal(`The run of ${labelOf(entry)} cannot be read.`, overview.note);
  return { overview, run };
}

function showStory(reading: RunReading, { json }: Flags): void {
  const { overview, run } = reading;
  if (json) printJson({ ...overview, rounds: run.state.rounds, events: run.events });
  else print([...run.events.map(lineOf), closingOf(reading)].join('\n'));
}

/** Ends once no process holds the run, or nobody reads the output any more. */
async function follow(entry: Entry, { json }: Flags): Promise<void> {
  let told: Recorded[] = [];
  let hasReader = true;
  process.stdout.once('error', () => {
    hasReader = false;
  });
  while (hasReader) {
    // Asked before reading, so that the last reading has all that the run wrote.
    const wasLive = await isLive(entry);
    const reading = await read(entry);
    const { events } = reading.run;
    const isRestarted = events[0]?.at !== told[0]?.at;
    for (let index = isRestarted ? 0 : told.length; index < events.length; index += 1) {
      if (json) printJson(events[index], 0);
      else print(lineOf(events[index] as Recorded, index, events));
    }
    told = events;
    if (!wasLive) return json ? printJson({ type: 'overview', ...reading.overview }, 0) : print(closingOf(reading));
    await sleep(POLL_MILLISECONDS);
  }
}

function showRound({ overview, run }: RunReading, argument: string, { json }: Flags): void {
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
function lineOf(event: Recorded, index: number, events: Recorded[]): string {
  const date = new Date(event.at);
  const isNewDay = date.toDateString() !== new Date(events[index - 1]?.at ?? 0).toDateString();
  return `${isNewDay ? `${date.toDateString()}\n` : ''}${date.toTimeString().slice(0, 8)}  ${oneLine(narrate(event))}`;
}

function closingOf({ overview, run: { state } }: RunReading): string {
  const parts = [
    state.rounds.length > 0 && table(scoreRows(state.rounds)),
    describeSpending(state.spending).join('\n'),
    section(CONDITIONS[overview.state], [describeNote(overview)]).trimEnd(),
    `Archive: ${overview.dir}`,
    overview.round && `\`autoresearch logs ${labelOf(overview)} --round ${overview.round}\` shows a round in full.`,
  ];
  return `\n${parts.filter(Boolean).join('\n\n')}`;
}
