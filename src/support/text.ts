import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Joiners after a non-ASCII character are spelling in Persian, Indic scripts and emoji. */
const INVISIBLE = /(?!(?<=[^\p{ASCII}\p{DI}])(?:\u200C|\u200D|\uFE0F))(?![\t\n])[\p{DI}\p{Cc}]/gu;

/** Reads a file that a person saved: UTF-8 or UTF-16, with any line endings. */
export function readText(file: string): string {
  return legacyHookDecode(fs.readFileSync(file), 'utf-8').replace(/\r\n?/g, '\n');
}

export function readTextIfAny(file: string): string | undefined {
  return fs.existsSync(file) ? readText(file) : undefined;
}

/** Fits text into `limit` characters by cutting its middle, and says so where it cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = Math.max(0, Math.floor((limit - 50) / 2));
  const note = `\n[… ${text.length - 2 * kept} characters cut …]\n`;
  // Buffer replaces the half of a surrogate pair that a cut may leave.
  return Buffer.from(text.slice(0, kept) + note + text.slice(text.length - kept)).toString();
}

export function oneLine(text: string, limit: number = 1000): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length <= limit ? line : `${Buffer.from(line.slice(0, limit - 1))}…`;
}

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, '');
}

export function count(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** Such as `a, b and 3 more`. */
export function listSome(items: string[], most: number): string {
  const more = items.length - most;
  return `${items.slice(0, most).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

/** The first lines, and one that counts the rest. */
export function someOf(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `And ${lines.length - most} more.`] : lines;
}

export function firstLine(text: string, limit?: number): string {
  return oneLine(text.split('\n')[0] ?? '', limit);
}

export function short(commit: string): string {
  return commit.slice(0, 8);
}

/** Borrowed text is indented, so that none of it can pass for a heading. */
export function section(heading: string, items: string[]): string {
  const body = items.join('\n').trim();
  return body && `${heading}\n${body.replace(/^/gm, '  ')}\n`;
}
