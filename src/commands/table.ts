import { markdownTable } from 'markdown-table';
import stringWidth from 'string-width';

/** The first row is the header. Measuring width is slow, so it is kept for text that is not ASCII. */
export function table(rows: string[][]): string {
  return markdownTable(rows, { stringLength: (text) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text)) });
}
