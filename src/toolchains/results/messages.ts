import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../support/text.ts';

const LONGEST_MESSAGE = 2000;
/** More than is shown, because stack frames are dropped later. */
const LONGEST_HELD = 4 * LONGEST_MESSAGE;
const FRAMES_SHOWN = 5;
const FRAME = /^\s+at \S/;
const FOREIGN_FRAME =
  /node:|node_modules\/|\(<anonymous>\)|\/rustc\/|at (?:app\/\/)?(?:java\.base|jdk\.|(?:worker\.)?org\.(?:junit|gradle|apache\.maven))/;

/** A copy. A piece of a string keeps the whole in memory, and ours are pieces of large chunks. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}

/** Adds to a message that is being collected, unless it is long enough. */
export function extend(message: string | undefined = '', text: string): string {
  return message.length < LONGEST_HELD ? message + detach(text.slice(0, LONGEST_HELD)) : message;
}

/** Without colour, the checkout's path, and the stack frames of runners and libraries. */
export function tidy(message: string, checkoutDir: string): string {
  let frames = 0;
  const lines = stripVTControlCharacters(message)
    .replaceAll(`file://${checkoutDir}/`, '')
    .replaceAll(`${checkoutDir}/`, '')
    .split('\n')
    .filter((line) => !FRAME.test(line) || (!FOREIGN_FRAME.test(line) && ++frames <= FRAMES_SHOWN));
  return clip(lines.join('\n').trim(), LONGEST_MESSAGE);
}
