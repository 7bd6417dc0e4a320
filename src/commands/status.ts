import { markdownTable } from 'markdown-table';
import prettyMs from 'pretty-ms';
import { formatCost } from '../journal/spending.ts';
import { listArchives, shortNameOf } from '../report/catalog.ts';
import {
  describeCondition,
  describeNote,
  describeResult,
  needsPerson,
  type Overview,
  readArchives,
} from '../report/overview.ts';
import { clip, oneLine, section } from '../support/text.ts';
import { type Flags, projectFrom } from './context.ts';
import { print, printable, printJson } from './terminal.ts';

const COLUMNS: string[] = ['run', 'state', 'round', 'result', 'cost', 'updated', 'title'];

export async function status(flags: Flags): Promise<number> {
  const { logsDir } = projectFrom(flags);
  const overviews = readArchives(listArchives(logsDir)).map(({ overview }) => overview);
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
    .filter((run) => needsPerson(run) || run.state === 'running' || run.state === 'unreadable')
    .map((run) =>
      section(`${shortNameOf(run)}: ${describeCondition(run)}`, [
        clip(printable(describeNote(run)), run.question ? 8000 : 900),
      ]),
    );
  return [`${table}\n`, ...notes, '`autoresearch logs <run>` tells the story of one.'].join('\n');
}

function rowOf(overview: Overview): string[] {
  const { shelved, round, updatedAt, title } = overview;
  const age = Date.now() - Date.parse(updatedAt ?? '');
  return [
    oneLine(shortNameOf(overview)),
    `${describeCondition(overview)}${shelved ? ' (set aside)' : ''}`,
    String(round ?? ''),
    describeResult(overview),
    formatCost(overview),
    Number.isNaN(age) ? '' : `${prettyMs(Math.max(age, 1000), { compact: true })} ago`,
    oneLine(printable(title), 60),
  ];
}
