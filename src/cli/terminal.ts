import { stripVTControlCharacters } from 'node:util';
import { mask } from '../support/mask.ts';

/** Text from issues, agents and gates can neither leak a secret nor steer the terminal. */
export function printable(text: string): string {
  return mask(stripVTControlCharacters(text)).replace(/(?![\t\n])\p{Cc}/gu, '');
}

export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, (_, own) => (typeof own === 'string' ? mask(own) : own), 2)}\n`);
}
