import { stringify } from 'csv-stringify/sync';
import { oneLine } from './text.ts';

export type Row = Record<string, string | number | undefined>;

/** One line for each row, with no cell that a spreadsheet would run. Numbers stay numbers, negative ones too. */
export function tsv(columns: readonly string[], rows: Row[], options: { header: boolean }): string {
  return stringify(rows, {
    ...options,
    columns,
    delimiter: '\t',
    cast: { string: (text) => ({ value: oneLine(text), escape_formulas: true }) },
  });
}
