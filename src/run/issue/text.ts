// Issue text is untrusted: agents get what a person reading the issue would see, and nothing that hides from them.
import MarkdownIt from 'markdown-it';
import type { Issue } from '../../forge/forge.ts';
import { clip, withoutInvisibles } from '../../support/text.ts';
import { type Definitions, withoutAttributes, withoutTitle, withoutUnseenMarkup } from './unseen-markup.ts';

export const LONGEST_BODY: number = 500_000;
const LONGEST_DISCUSSION = 100_000;
/** These spell out invisible ASCII, which no code block needs. */
const TAG_CHARACTERS = /[\u{E0000}-\u{E0FFF}]/gu;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** Within a paragraph, whichever starts first wins. */
const CODE_OR_COMMENT = /\\`|(?<!`)(`+)(?!`)[\s\S]{1,5000}?(?<!`)\1(?!`)|<!--[\s\S]*?(?:-->|$)/g;

export interface IssueText {
  text: string;
  /** What agents and the log should know is missing from it. */
  caveats: string[];
}

/** Without maintainers' comments, which a prompt shows apart from a stranger's text. */
export function issueText({ title, body, comments }: Pick<Issue, 'title' | 'body' | 'comments'>): IssueText {
  const discussion = comments
    .filter(({ isMaintainer }) => !isMaintainer)
    .map(({ author, body }) => `Comment by ${author}:\n\n${visibleText(body)}`)
    .join('\n\n');
  const parts = [
    `# ${withoutInvisibles(title)}`,
    visibleText(clip(body, LONGEST_BODY)),
    clip(discussion, LONGEST_DISCUSSION),
  ];
  const text = parts.join('\n\n').trim();
  const wasCut = body.length > LONGEST_BODY || discussion.length > LONGEST_DISCUSSION;
  const caveats = wasCut ? ['The issue is too long for a prompt, so part of its middle was cut.'] : [];
  return { text, caveats };
}

export function visibleText(markdown: string): string {
  const source = markdown.replace(/\r\n?/g, '\n').replace(TAG_CHARACTERS, '');
  const lines = source.split(/(?<=\n)/);
  // An image gets its address written out, and so needs no definition.
  const lowered = source.toLowerCase().replaceAll('![', '');
  const parser = new MarkdownIt({ html: true });
  parser.core.ruler.enableOnly('block');
  let text = '';
  let copiedTo = 0;
  let quotes = 0;
  const definitions: Definitions = {};
  for (const { type, map, meta, nesting } of parser.parse(source, definitions)) {
    if (type.startsWith('blockquote_')) quotes += nesting;
    if (
      !map ||
      map[0] < copiedTo ||
      !['fence', 'code_block', 'html_block', 'inline', 'tr_open', 'reference_definition'].includes(type)
    )
      continue;
    text += withoutInvisibles(lines.slice(copiedTo, map[0]).join(''));
    copiedTo = type === 'html_block' ? endOfHtml(lines, ...map) : map[1];
    const block = lines.slice(map[0], copiedTo).join('');
    if (type === 'fence' || type === 'code_block') text += block;
    else if (type === 'html_block') text += withoutInvisibles(withoutAttributes(block, quotes).replace(COMMENT, ''));
    else if (type !== 'reference_definition') text += visibleProse(withoutUnseenMarkup(block, quotes, definitions));
    // A definition that no link uses, as in `[//]: # (text)`, is the other way to write a comment.
    else if (
      lowered.split(`[${String(meta?.label).toLowerCase()}]`, 3).length > 2 &&
      !/^\W*\[[^\]]*\]:\s*(?:#|<>)\s/.test(block)
    )
      text += withoutInvisibles(withoutTitle(block));
  }
  return text + withoutInvisibles(lines.slice(copiedTo).join(''));
}

/** A blank line ends a block of HTML, but a browser hides all up to the end of a comment that the block left open. */
function endOfHtml(lines: string[], start: number, end: number): number {
  const block = lines.slice(start, end).join('');
  if (block.lastIndexOf('<!--') <= block.lastIndexOf('-->')) return end;
  return lines.findIndex((line, index) => index >= end && line.includes('-->')) + 1 || lines.length;
}

function visibleProse(block: string): string {
  let text = '';
  let copiedTo = 0;
  for (const { 0: found, index } of block.matchAll(CODE_OR_COMMENT)) {
    const isComment = found.startsWith('<!--');
    text += withoutInvisibles(block.slice(copiedTo, index));
    // In a paragraph, a comment that is never closed is shown as it is.
    if (!isComment || !found.endsWith('-->')) text += isComment ? withoutInvisibles(found) : found;
    copiedTo = index + found.length;
  }
  return text + withoutInvisibles(block.slice(copiedTo));
}

/** What people asked for, as agents read it. */
export function askingWordsOf(
  { title, body, comments }: Pick<Issue, 'title' | 'body' | 'comments'>,
  remarks: { body: string }[] = [],
): string[] {
  const byPeople = comments.filter(({ isOurs }) => !isOurs);
  return [withoutInvisibles(title), ...[{ body }, ...byPeople, ...remarks].map((text) => visibleText(text.body))];
}
