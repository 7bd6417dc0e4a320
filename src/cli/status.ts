// Nothing imported here may load zod or yaml: either takes longer than Node's own start. bench/startup.ts measures it.
import { markdownTable } from 'markdown-table';
import prettyMs from 'pretty-ms';
import { labelOf, listArchives } from '../archive/catalog.ts';
import { FORMAT_VERSION, type JournalFormat } from '../archive/journal.ts';
import {
  CONDITIONS,
  describeNote,
  describeResult,
  needsPerson,
  type Overview,
  readArchives,
} from '../archive/overview.ts';
import { section } from '../archive/round-story.ts';
import { formatUsd } from '../archive/spending.ts';
import { findRoot, plainLogsDir } from '../config/root.ts';
import { rememberSecretsIn } from '../support/mask.ts';
import { clip, oneLine } from '../support/text.ts';
import type { Flags } from './context.ts';
import { print, printable, printJson } from './terminal.ts';

const COLUMNS: string[] = ['run', 'state', 'round', 'result', 'cost', 'updated', 'title'];

/** Each event passed its schema as it was written. One that is spoiled since fails to parse or to fold. */
const AS_WRITTEN: JournalFormat<never> = { version: FORMAT_VERSION, schema: { parse: (data) => data as never } };

export async function status(flags: Flags): Promise<number> {
  rememberSecretsIn(process.env);
  const logsDir =
    plainLogsDir(findRoot(flags.project ?? '.'), process.env) ??
    (await import('./context.ts')).projectFrom(flags).logsDir;
  const readings = await readArchives(listArchives(logsDir), { issue: AS_WRITTEN, optimize: AS_WRITTEN });
  const overviews = readings.map(({ overview }) => overview);
  if (flags.json) printJson(overviews);
  else if (overviews.length > 0) print(describeAll(overviews.reverse()));
  else print(`No runs in ${logsDir} yet.\nStart one with \`autoresearch 21\`, or see one with \`autoresearch demo\`.`);
  return 0;
}

/** The newest run and whatever is waiting come last, where a long list leaves them on screen. */
function describeAll(overviews: Overview[]): string {
  // The title is last and needs no padding, so nothing has to measure the width of its characters.
  const table = markdownTable([COLUMNS, ...overviews.map(rowOf)], { delimiterEnd: false });
  const notes = overviews
    .filter((own) => needsPerson(own) || own.state === 'running' || own.state === 'unreadable')
    .map((own) => section(`${labelOf(own)}: ${CONDITIONS[own.state]}`, [clip(printable(describeNote(own)), 600)]));
  return [`${table}\n`, ...notes, '`autoresearch logs <run>` tells the story of one.'].join('\n');
}

function rowOf(overview: Overview): string[] {
  const { state, shelved, round, usd, updatedAt, title } = overview;
  const age = Date.now() - Date.parse(updatedAt ?? '');
  return [
    oneLine(labelOf(overview)),
    `${CONDITIONS[state]}${shelved ? ' (set aside)' : ''}`,
    String(round ?? ''),
    describeResult(overview),
    formatUsd(usd),
    Number.isNaN(age) ? '' : `${prettyMs(Math.max(age, 1000), { compact: true })} ago`,
    oneLine(printable(title), 60),
  ];
}
