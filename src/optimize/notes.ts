// The ideas that agents leave for each other. They live in the journal, and are lent to each turn as a file.
import fs from 'node:fs';
import path from 'node:path';
import { clip, readText } from '../support/text.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { Lab } from './lab.ts';

export const NOTES_FILE = 'autoresearch-notes.md';
const LONGEST_NOTES = 8000;

export function lendNotes({ campaign }: Lab, checkout: Checkout): void {
  // The project may have a link by this name.
  checkout.remove([NOTES_FILE]);
  fs.writeFileSync(path.join(checkout.dir, NOTES_FILE), campaign.notes && `${campaign.notes}\n`);
}

export async function collectNotes(lab: Lab, checkout: Checkout): Promise<void> {
  const file = path.join(checkout.dir, NOTES_FILE);
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) await saveNotes(lab, readText(file));
}

export async function saveNotes({ campaign, record }: Pick<Lab, 'campaign' | 'record'>, notes: string): Promise<void> {
  const text = clip(notes.trim(), LONGEST_NOTES);
  if (text !== campaign.notes) await record({ type: 'notes_saved', text });
}
