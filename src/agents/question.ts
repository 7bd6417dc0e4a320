import { mask } from '../support/mask.ts';
import { clip } from '../support/text.ts';

const MARKER = /^[ \t*_`>#]*NEEDS-HUMAN[*_`]*:[ \t*_]*/m;
const LONGEST_QUESTION = 6000;

export interface Question {
  question: string;
}

/** A line that starts with `NEEDS-HUMAN:`, and all after it but a verdict. */
export function questionIn(message: string): Question | undefined {
  const found = MARKER.exec(message);
  if (!found) return undefined;
  const rest = message.slice(found.index + found[0].length).replace(/(?:```\w*\s*)?\{\s*"reviewId"[\s\S]*/, '');
  return { question: clip(mask(rest.trim()), LONGEST_QUESTION) || 'no reason given' };
}
