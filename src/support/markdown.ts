import { mask } from './mask.ts';
import { clip, oneLine } from './text.ts';

const WORD_JOINER = '\u2060';

/** Breaks mentions and issue references invisibly, so that borrowed text notifies nobody and closes nothing. */
export function defuse(text: string): string {
  return mask(text).replace(/@(?=\w)|(?:#|\bGH-|\/issues\/|\/pulls?\/)(?=\d)/gi, `$&${WORD_JOINER}`);
}

/** Text from an issue or an agent, as one line of Markdown that shows exactly those characters. */
export function inline(text: string, limit?: number): string {
  return oneLine(defuse(text), limit).replace(/[\\`*_[\]<>|&~$]/g, '\\$&');
}

/** A code block that its content cannot close. */
export function fenced(text: string, language: string = ''): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function quoted(text: string): string {
  return fenced(clip(defuse(text), 8000));
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${inline(line)}`).join('\n');
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return `${parts.flatMap((part) => (part ? part.trimEnd() : [])).join('\n\n')}\n`;
}
