// The places in a source file where tests are or could be.
import type { TextEdit } from './text-edits.ts';
import type { Span } from './tree.ts';

/** Among a module's items, or in an item's documentation. */
export interface Slot {
  /** Each with the text that it stands for in the other file. */
  tests: TextEdit[];
  /** What of the tests counts as a difference. */
  essence: string;
  /** What stands in for a test that goes. */
  blank?: string;
  /** Puts a test where this slot has none left to replace. */
  add(test: string): TextEdit;
}

/** Keyed by the path of the item, which is how the two sides are matched. */
export type Slots = Map<string, Slot>;

export const insertion = (start: number, text: string): TextEdit => ({ start, end: start, text });
export const excerpt = (file: string, { start, end }: Span): TextEdit => ({ start, end, text: file.slice(start, end) });

/** Conditional compilation and property setters repeat a name. */
export function setUnique(slots: Slots, key: string, slot: Slot): void {
  if (slots.has(key)) setUnique(slots, `${key}'`, slot);
  else slots.set(key, slot);
}
