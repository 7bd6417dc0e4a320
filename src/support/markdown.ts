// Borrowed text, from an issue or an agent, in what we post and commit. Whatever is done to it can be seen.

import { takeWhile } from 'es-toolkit';
import { mask } from './mask.ts';
import { clip, oneLine, withoutInvisibles } from './text.ts';

const ISSUE = String.raw`(?:[\w.-]{1,100}/[\w.-]{1,100})?[#!]\d+|GH-\d+|https?://\S{1,300}?/(?:issues|pulls?)/\d+`;
const KEYWORD = '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)';
const BEFORE_CLOSED_ISSUE = new RegExp(String.raw`(?<![a-z\d])${KEYWORD}[\s:*_~]{1,100}(?=[[(<]?(?:${ISSUE}))`, 'gi');
const CI = String.raw`(?:ci|cd|actions|az\w*|travis\w*|appveyor|circle\w*|netlify|vercel|builds?|tests?|checks?)`;
const SKIPS_CI = new RegExp(String.raw`\[(\s*(?:(?:skip|no)[\s_-]*${CI}|${CI}[\s_-]*skip)\b[^[\]]{0,40})\]`, 'gi');
/** Forges, and our own local one, believe these trailers. */
const TRAILER = /^([ \t]*(?:skip-checks|co-authored-by|signed-off-by|tested-commit))[ \t]*:[ \t]*/gim;
/** A package, as in `fix(@acme/math)`, is neither. */
const CODE_OR_MENTION = /`[^`\n]+`|(?<![\w/])(@\w[\w-]*)(?![\w/-])/g;
/** Whichever starts first wins: code, what a forge would link, or markup. */
const SPECIAL =
  /(?<!`)((`+)(?!`)(?:(?!<!--).)+?(?<!`)\2(?!`))|((?:(?<![a-z\d])@\w|#\d|\bGH-\d)[\w/@#-]*)|[\\`*_[\]<>|&~$]/gi;

/** Without what a reader cannot see or must not see. In this order, so that no secret hides behind the former. */
export function readable(text: string): string {
  return mask(withoutInvisibles(text));
}

/** Rewords what a forge would obey in a commit, and so in a pull request, whose text may become one. */
export function withoutCommands(text: string): string {
  return text
    .replace(SKIPS_CI, '($1)')
    .replace(/\*{3}(NO_CI)\*{3}/gi, '($1)')
    .replace(TRAILER, '$1 ')
    .replace(BEFORE_CLOSED_ISSUE, '$&issue ');
}

/** For a title or a commit: it notifies nobody, closes nothing and leaves CI on. */
export function defuse(text: string): string {
  return withoutCommands(readable(text)).replace(CODE_OR_MENTION, (found, mention) =>
    mention ? `\`${found}\`` : found,
  );
}

/** One line of Markdown that shows exactly these characters, and code as code. Forges take nothing in code for a mention or a link. */
export function inline(text: string, limit?: number): string {
  let endOfCode = -1;
  return oneLine(readable(text.replace(/\s/g, ' ')), limit).replace(SPECIAL, (found, code, _, link, at) => {
    if (!code && !link) return `\\${found}`;
    // Two pieces of code that touch would be read as one run of backticks.
    const gap = at === endOfCode ? ' ' : '';
    endOfCode = at + found.length;
    return gap + (code ?? `\`${link}\``);
  });
}

/** In a table, a bar ends the cell even inside code. */
export function cell(text: string): string {
  return inline(text.includes('|') ? text.replaceAll('`', '') : text);
}

/** A code block that its content cannot close. */
export function fenced(text: string, language: string = ''): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function quoted(text: string): string {
  return fenced(clip(readable(text), 8000));
}

export function bullets(lines: string[], room: number = Infinity): string {
  return listWithin(
    lines.map((line) => `- ${inline(line)}`),
    room,
  );
}

/** As many whole items of a Markdown list as fit into `room` characters, and a last one that counts the rest. */
export function listWithin(items: string[], room: number): string {
  let used = 0;
  const fitting = takeWhile(items, (item, index) => {
    used += item.length;
    return used <= room || index === 0;
  });
  const more = items.length - fitting.length;
  return [...fitting, ...(more > 0 ? [`- And ${more} more, which the log has.`] : [])].join('\n');
}

/** `title` is our own text. Nothing if there is no content. */
export function folded(title: string, ...parts: (string | false | undefined)[]): string {
  return parts.some(Boolean) ? paragraphs(`<details><summary>${title}</summary>`, ...parts, '</details>') : '';
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return `${parts.flatMap((part) => (part ? part.trimEnd() : [])).join('\n\n')}\n`;
}
