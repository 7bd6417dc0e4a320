// The ideas that agents leave for each other. They live in the journal, and are lent to each turn as a file.
import fs from 'node:fs';
import path from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { clip, readText } from '../support/text.ts';
import type { Campaign } from './campaign.ts';

export const NOTES_FILE = 'autoresearch-notes.md';
const LONGEST_NOTES = 8000;

export function lendNotes({ state }: Campaign, checkout: Checkout): void {
  // The project may have a link by this name.
  checkout.remove([NOTES_FILE]);
  fs.writeFileSync(path.join(checkout.dir, NOTES_FILE), state.notes && `${state.notes}\n`);
}

export async function collectNotes(campaign: Campaign, checkout: Checkout): Promise<void> {
  const file = path.join(checkout.dir, NOTES_FILE);
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) await saveNotes(campaign, readText(file));
}

export async function saveNotes({ state, record }: Campaign, notes: string): Promise<void> {
  const text = clip(notes.trim(), LONGEST_NOTES);
  if (text !== state.notes) await record({ type: 'notes_saved', text });
}
