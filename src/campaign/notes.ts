// The ideas that agents leave for each other. They live in the journal, and are lent to each turn as a file.
import fs from 'node:fs';
import path from 'node:path';
import { difference } from 'es-toolkit';
import type { Checkout } from '../git/checkout.ts';
import { clip, readText } from '../support/text.ts';
import type { Campaign } from './campaign.ts';

export const NOTES_FILE = 'autoresearch-notes.md';
const LONGEST_NOTES = 8000;

export function lendNotes(checkout: Checkout, notes: string): void {
  // The project may have a link by this name.
  checkout.remove([NOTES_FILE]);
  fs.writeFileSync(path.join(checkout.dir, NOTES_FILE), notes && `${notes}\n`);
}

export async function collectNotes(campaign: Campaign, checkout: Checkout, lent: string): Promise<void> {
  const file = path.join(checkout.dir, NOTES_FILE);
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile())
    await saveNotes(campaign, mergeNotes(lent, readText(file).trim(), campaign.state.notes));
}

/** An agent's `edited` copy, with the lines that others have added or removed since it was `lent`. */
export function mergeNotes(lent: string, edited: string, current: string): string {
  const [before, ours, theirs] = [lent.split('\n'), edited.split('\n'), current.split('\n')];
  const removed = difference(before, theirs).filter(Boolean);
  return [...difference(ours, removed), ...difference(theirs, [...before, ...ours])].join('\n').trim();
}

export async function saveNotes({ state, record }: Campaign, notes: string): Promise<void> {
  const text = clip(notes.trim(), LONGEST_NOTES);
  if (text !== state.notes) await record({ type: 'notes_saved', text });
}
