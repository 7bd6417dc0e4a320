// Issue text is untrusted: agents get what a person reading the issue would see, and nothing that hides from them.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { visit } from 'unist-util-visit';
import type { Issue } from '../forge/forge.ts';
import { clip } from '../support/text.ts';

const LONGEST_BODY = 500_000;
const LONGEST_DISCUSSION = 100_000;
/** These spell out invisible ASCII, which no code block needs. */
const TAG_CHARACTERS = /[\u{E0000}-\u{E0FFF}]/gu;
/** Joiners after a non-ASCII character are spelling in Persian, Indic scripts and emoji. */
const INVISIBLE = /(?!(?<=[^\p{ASCII}\p{DI}])(?:\u200C|\u200D|\uFE0F))(?![\t\n])[\p{DI}\p{Cc}]/gu;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const IMAGE = /!\[[^\]\n]*\][([]|<(?:img|video)\s|\/user-attachments\/assets\//i;

export interface IssueText {
  text: string;
  /** What agents and the log should know is missing from it. */
  caveats: string[];
}

export function issueText({ title, body, comments }: Issue): IssueText {
  const discussion = comments.map(({ author, body }) => `Comment by ${author}:\n\n${visibleText(body)}`).join('\n\n');
  const parts = [
    `# ${withoutInvisibles(title)}`,
    visibleText(clip(body, LONGEST_BODY)),
    clip(discussion, LONGEST_DISCUSSION),
  ];
  const text = parts.join('\n\n').trim();
  const wasCut = body.length > LONGEST_BODY || discussion.length > LONGEST_DISCUSSION;
  const caveats = [
    ...(IMAGE.test(text) ? ['The issue has screenshots or other images, and the agents did not see them.'] : []),
    ...(wasCut ? ['The issue is too long for a prompt, so part of its middle was cut.'] : []),
  ];
  return { text, caveats };
}

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, '');
}

export function visibleText(markdown: string): string {
  const source = markdown.replace(/\r\n?/g, '\n').replace(TAG_CHARACTERS, '');
  if (!/<!--|\]:/.test(source) && withoutInvisibles(source) === source) return source;
  const tree = fromMarkdown(source);
  const referenced = new Set<string>();
  visit(tree, (node) => {
    if (node.type === 'linkReference' || node.type === 'imageReference') referenced.add(node.identifier);
  });
  let text = '';
  let copiedTo = 0;
  visit(tree, (node) => {
    const isCode = node.type === 'code' || node.type === 'inlineCode';
    // `[//]: # (text)` is the other way to write a comment.
    const isUnusedDefinition = node.type === 'definition' && !referenced.has(node.identifier);
    if (!isCode && !isUnusedDefinition && node.type !== 'html') return;
    const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
    const own = source.slice(start, end);
    text += withoutInvisibles(source.slice(copiedTo, start));
    if (!isUnusedDefinition) text += isCode ? own : withoutInvisibles(own.replace(COMMENT, ''));
    copiedTo = end;
  });
  return text + withoutInvisibles(source.slice(copiedTo));
}
