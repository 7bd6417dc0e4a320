// A table of results, which follows from journals, and which people open and save with a spreadsheet.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { attempt, groupBy, intersection, pullAt, range, snakeCase, zipObject } from 'es-toolkit';
import { replaceWhole } from '../support/disk.ts';
import { mask } from '../support/mask.ts';
import { oneLine } from '../support/text.ts';

export type Row = Record<string, string | number | undefined>;
/** A row as the file has it. A column that the file lacks is undefined. */
export type Cells = Record<string, string | undefined>;

export interface TableKind {
  columns: string[];
  /** From cells that no spreadsheet changes. Only rows with the same key are compared. */
  keyOf(row: Cells): string;
  /** The ways to know one of our rows again, the surest first. */
  matches: ((ours: Cells, saved: Cells) => boolean)[];
}

/**
 * Brings the file's rows up to date and adds those that it lacks, as UTF-8 with our columns first. Whatever else it has
 * stays: other rows, other columns, and text in a cell that we leave empty.
 */
export function updateTable(file: string, { columns, keyOf, matches }: TableKind, rows: Row[]): void {
  const ours = rows.map((row) => columns.map((column) => cellOf(row[column])));
  const bytes = fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  const [header = columns, ...saved] = read(file, bytes, [columns, ...ours]);
  const own = columns.map((column) => header.map(snakeCase).indexOf(column));
  const width = saved.reduce((widest, { length }) => Math.max(widest, length), header.length);
  const order = [...own, ...range(width).filter((index) => !own.includes(index))];
  const table = saved.map((cells) => order.map((index) => (index < 0 ? undefined : (cells[index] ?? ''))));

  const named = (cells: (string | undefined)[]): Cells => zipObject(columns, cells);
  const unclaimed = groupBy(
    table.map((cells) => ({ cells, row: named(cells) })),
    ({ row }) => keyOf(row),
  );
  let missing = ours;
  for (const isSame of matches)
    missing = missing.filter((cells) => {
      const row = named(cells);
      const alike = unclaimed[keyOf(row)] ?? [];
      const at = alike.findIndex((other) => isSame(row, other.row));
      const [found] = at < 0 ? [] : pullAt(alike, [at]);
      for (const [index, cell] of cells.entries()) if (found && cell) found.cells[index] = cell;
      return !found;
    });
  const heading = order.map((index, place) => columns[place] ?? header[index]);
  const whole = [heading, ...table, ...missing].map((cells) => order.map((_, place) => cells[place] ?? ''));
  const text = stringify(whole, { delimiter: '\t' });
  if (!bytes.equals(Buffer.from(text))) replaceWhole(file, text);
}

/** One line, which no spreadsheet would run. Numbers stay numbers, negative ones too. */
function cellOf(value: Row[string]): string {
  return typeof value === 'string' ? oneLine(mask(value)).replace(/^[=+\-@＝＋－＠]/, "'$&") : String(value ?? '');
}

/** The header first. A file that is no table is kept under another name. */
function read(file: string, bytes: Buffer, ours: string[][]): string[][] {
  const [columns = []] = ours;
  const ourLines = ours.map((cells) => stringify([cells], { delimiter: '\t' }).replace(/\n$/, ''));
  const whole = new Set(ourLines);
  // A file that was cut short has the start of a row, which can end inside a character.
  const isTorn = (line: string): boolean =>
    !whole.has(line) && ourLines.some((own) => own.startsWith(line.replace(/\ufffd+$/, '')));
  const text = legacyHookDecode(bytes, isUtf8(bytes.subarray(0, bytes.lastIndexOf('\n'))) ? 'utf-8' : 'windows-1252');
  const lines = text.split(/\r\n?|\n/).filter((line) => line === '' || !isTorn(line));
  const isHeader = (cells: string[]): boolean => intersection(columns, cells.map(snakeCase)).length > 2;
  const delimiter = ['\t', ',', ';'].find((mark) =>
    lines.some((line) => isHeader(line.replaceAll('"', '').split(mark))),
  );
  const options = {
    delimiter: delimiter ?? '\t',
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
  };
  const [, records] = attempt(() => parse(lines.join('\n'), options));
  if (!records || text.includes('\0')) {
    fs.renameSync(file, `${file}.unreadable-${Date.now()}`);
    return [];
  }
  const header = records.find(isHeader) ?? columns;
  return [header, ...records.filter((cells) => cells !== header && cells.join('').trim())];
}
