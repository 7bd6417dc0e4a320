// A journal on disk: one event a line.

import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { appendWhole } from '../support/disk.ts';
import { Refusal } from '../support/errors.ts';

export type Stamped<Event> = Event & { at: string };

/** A line as it was written. It is empty if it is not a JSON object. */
export type Stored = Record<string, unknown>;

const NEWLINE = 0x0a;

/** Every beginning of a journal is a whole one, which a journal with a hole in it is not. */
const REMEDY =
  'Repair the file, or remove that line and all after it to go on from there, or run again with --restart.';

export interface JournalFormat<Event, State = unknown> {
  /** The newest that this release reads. */
  version: number;
  /** Rewrites, in memory, the lines of earlier formats. One that it makes `null` says nothing any more. */
  migrate(lines: Stored[]): (Stored | null)[];
  schema: { parse(data: unknown): Event };
  fold(events: Stamped<Event>[]): State;
  apply(state: State, event: Stamped<Event>): void;
  /** Whether the event can come next. One that `apply` throws on cannot. */
  follows?(state: State, event: Stamped<Event>): boolean;
}

/** An event counts once its line is complete, so one that a crash tore is left out. */
export function readJournal<Event, State>(file: string, format: JournalFormat<Event, State>): Stamped<Event>[] {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  const state = format.fold([]);
  const stored = lines.map((line): Stored => Object(attempt(() => JSON.parse(line))[1]));
  return format.migrate(stored).flatMap((data, index) => {
    if (!data || !lines[index]?.trim()) return [];
    const place = `${file}:${index + 1}`;
    const event = parseEvent(data, format, place);
    const [isOutOfPlace] =
      format.follows?.(state, event) === false ? [true] : attempt(() => format.apply(state, event));
    if (isOutOfPlace)
      throw new Refusal(`${place} is damaged: it does not follow from the lines before it, so one is missing.`, REMEDY);
    return [event];
  });
}

function parseEvent<Event>(data: Stored, { version, schema }: JournalFormat<Event>, place: string): Stamped<Event> {
  if (Number(data.format) > version)
    throw new Refusal(`${place} was written by a newer autoresearch.`, 'Upgrade autoresearch to open it.');
  const [, event] = attempt(() => schema.parse(data));
  if (event && typeof data.at === 'string') return { ...event, at: data.at };
  throw new Refusal(`${place} is damaged.`, REMEDY);
}

/** Cuts off a torn last line, which the next event would otherwise be glued to. */
export function mendJournal(file: string): void {
  if (fs.existsSync(file)) fs.truncateSync(file, fs.readFileSync(file).lastIndexOf(NEWLINE) + 1);
}

/** Gives the event back as it was stored: checked, masked and stamped. */
export function appendEvent<Event>(file: string, { schema }: JournalFormat<Event>, event: Event): Stamped<Event> {
  const stamped = { at: new Date().toISOString(), ...schema.parse(event) };
  fs.mkdirSync(path.dirname(file), { recursive: true });
  appendWhole(file, linesOf([stamped]));
  return stamped;
}

export function linesOf(events: object[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}
