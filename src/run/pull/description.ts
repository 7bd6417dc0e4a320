// An implementer's description keeps its Markdown, but notifies nobody, hides nothing and cannot swallow what follows.

import MarkdownIt from 'markdown-it';
import { quoted, readable, withoutCommands } from '../../support/markdown.ts';
import { visibleText } from '../issue/text.ts';

const MENTION = /(?<![a-z\d])@\w/i;
/** Whichever starts first wins: code, an address, a mention, or what opens HTML or an image. */
const SPECIAL = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|<?https?:\/\/\S+|(?<![a-z\d])(@\w[\w/-]*)|(<(?=[a-z/!?])|!(?=\[))/gi;
const LAST_LINE = 'end';

export function asDescription(borrowed: string): string {
  const text = withoutCommands(readable(visibleText(borrowed))).trim();
  const code = new MarkdownIt().parse(text, {}).filter(({ type }) => type === 'fence' || type === 'code_block');
  const isCode = (line: number): boolean => code.some(({ map }) => map && map[0] <= line && line < map[1]);
  const tamed = text
    .split('\n')
    .map((line, index) => (isCode(index) ? line : tame(line)))
    .join('\n');
  // Markdown has more ways to spell a mention than a pattern knows, so a parser has the last word.
  return isHarmless(tamed) ? tamed : quoted(text);
}

function tame(line: string): string {
  return line.replace(SPECIAL, (found, _, mention, opener) => {
    if (mention) return `\`${mention}\``;
    return opener ? `\\${opener}` : found;
  });
}

function isHarmless(markdown: string): boolean {
  const blocks = new MarkdownIt({ html: true }).parse(`${markdown}\n\n${LAST_LINE}`, {});
  const tokens = blocks.flatMap((block) => block.children ?? block);
  const isHarmful = ({ type, content }: (typeof tokens)[number]): boolean =>
    /^(?:html|image)/.test(type) ||
    (type === 'text' && MENTION.test(content.replace(/\bhttps?:\/\/[\w.-]+\/\S*/g, '')));
  return blocks.at(-2)?.content === LAST_LINE && !tokens.some(isHarmful);
}
