// A journal on disk: one event a line.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { Refusal } from '../support/errors.ts';

export type Stamped<Event> = Event & { at: string };

const NEWLINE = 0x0a;

/** The newest format version that this release reads, and a schema that takes the events of every earlier one too. */
export interface JournalFormat<Event> {
  version: number;
  schema: { parse(data: unknown): Event };
}

/** An event counts once its line is complete, so one that a crash tore is left out. */
export function readJournal<Event>(file: string, format: JournalFormat<Event>): Stamped<Event>[] {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.flatMap((line, index) => (line.trim() ? [parseEvent(line, format, `${file}:${index + 1}`)] : []));
}

function parseEvent<Event>(line: string, { version, schema }: JournalFormat<Event>, place: string): Stamped<Event> {
  const [, data] = attempt((): { at?: unknown; format?: unknown } => JSON.parse(line));
  if (Number(data?.format) > version)
    throw new Refusal(`${place} was written by a newer autoresearch.`, 'Upgrade autoresearch to open it.');
  const [, event] = attempt(() => schema.parse(data));
  if (event && typeof data?.at === 'string') return { ...event, at: data.at };
  throw new Refusal(`${place} is damaged.`, 'Repair or remove that line, or run again with --restart.');
}

/** Cuts off a torn last line, which the next event would otherwise be glued to. */
export function mendJournal(file: string): void {
  if (fs.existsSync(file)) fs.truncateSync(file, fs.readFileSync(file).lastIndexOf(NEWLINE) + 1);
}

/** Gives the event back as it was stored: checked, masked and stamped. */
export function appendEvent<Event>(file: string, { schema }: JournalFormat<Event>, event: Event): Stamped<Event> {
  const stamped = { at: new Date().toISOString(), ...schema.parse(event) };
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `${JSON.stringify(stamped)}\n`, { flush: true });
  return stamped;
}
