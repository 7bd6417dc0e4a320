import { stripVTControlCharacters } from 'node:util';
import { mask } from '../support/mask.ts';

/** Text from issues, agents and gates can neither leak a secret nor steer the terminal. */
export function printable(text: string): string {
  return mask(stripVTControlCharacters(text)).replace(/(?![\t\n])\p{Cc}/gu, '');
}

export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${printable(text)}\n`);
}

/** With `indent` 0, the value takes one line. */
export function printJson(value: unknown, indent: number = 2): void {
  const json = JSON.stringify(value, (_, field) => (typeof field === 'string' ? mask(field) : field), indent);
  // JSON leaves these control characters as they are, and terminals obey them.
  process.stdout.write(`${json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)}\n`);
}
