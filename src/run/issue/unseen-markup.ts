// Alt text, link titles and HTML attributes are in a page's source, and its reader does not see them.

import { Parser } from 'htmlparser2';
import MarkdownIt, { type StateInline } from 'markdown-it';
import { applyEdits, type TextEdit } from '../../toolchains/syntax/text-edits.ts';

/** What markdown-it collects from a document's link definitions. */
export type Definitions = { references?: Record<string, { href: string; title: string }> };

type Search = Definitions & { source: string; edits: TextEdit[] };

/** An address is kept, as it is in a Markdown link. */
const ADDRESSES = ['src', 'href'];

/** A parser treats what follows these differently. A forge disarms them, so we parse them under another name. */
const SPECIAL_TAG = /<(?=script|style|title|textarea|xmp|iframe|noembed|noframes|plaintext|form|svg|math)./gi;
/** A browser hides these too, up to their first `>`. Comments are matched only to be passed over. */
const DECLARATION = /(<!--[\s\S]*?(?:-->|$))|<[?!][^>]*(?:>|$)/g;

const markdown = new MarkdownIt({ html: true });
// Tokens do not say where they were, so this rule looks ahead at each and leaves the parsing to the others.
markdown.inline.ruler.before('text', 'unseen', (state, isLookingAhead) => {
  const { pos: start, src, env } = state;
  const { source, edits } = env as Partial<Search>;
  if (isLookingAhead || src !== source || !/^(?:<|!?\[)/.test(src.slice(start, start + 2))) return false;
  // An earlier look ahead may have given up here, at the parser's limit of nesting.
  delete state.cache[start];
  markdown.inline.skipToken(state);
  const end = state.pos;
  state.pos = start;
  if (end > start + 1) edits?.push(...editsTo(state, start, end));
  return false;
});

/** `block` is one paragraph, heading or table row as written, inside `quotes` levels of `>`. */
export function withoutUnseenMarkup(block: string, quotes: number, definitions: Definitions): string {
  const search: Search = { ...definitions, source: blankQuoteMarks(block, quotes), edits: [] };
  markdown.inline.parse(search.source, markdown, search, []);
  return applyEdits(block, search.edits);
}

/** For the image, tag or link between these positions. */
function editsTo(state: StateInline, start: number, end: number): TextEdit[] {
  const { src, env } = state;
  const written = src.slice(start, end);
  if (written.startsWith('!')) {
    const image = markdown.parseInline(written, { references: env.references })[0]?.children?.[0];
    return [{ start, end, text: `![](${String(image?.attrGet('src') ?? '').replace(/[()]/g, '\\$&')})` }];
  }
  if (/^<[a-z][\w-]*\s/i.test(written)) return [{ start, end, text: withoutAttributes(written, 0) }];
  if (!/^\[.*["')]\s*\)$/s.test(written)) return [];
  const afterLabel = markdown.helpers.parseLinkLabel(state, start) + ']('.length;
  const address = afterLabel + src.slice(afterLabel, end).search(/\S/);
  const { ok, pos } = markdown.helpers.parseLinkDestination(src, address, end);
  return ok ? [{ start: pos, end, text: ')' }] : [];
}

export function withoutAttributes(block: string, quotes: number): string {
  const html = blankQuoteMarks(block, quotes).replace(SPECIAL_TAG, '<z').replaceAll('<![', '<!z');
  const edits: TextEdit[] = [];
  const nameAt = (start: number): string => /^<[^\s/>]*/.exec(block.slice(start, start + 100))?.[0] ?? '';
  const parser: Parser = new Parser({
    // Until its end is found, a tag hides all the rest.
    onopentagname() {
      const start = html.indexOf('<', parser.startIndex);
      edits.push({ start, end: html.length, text: `${nameAt(start)}>\n` });
    },
    onopentag(_name, attributes, isImplied) {
      const opened = edits.pop();
      if (!opened || isImplied || Object.keys(attributes).length === 0) return;
      const kept = ADDRESSES.filter((key) => /^[^\s"]+$/.test(attributes[key] ?? ''));
      const text = `${nameAt(opened.start)}${kept.map((key) => ` ${key}="${attributes[key]}"`).join('')}>`;
      edits.push({ start: opened.start, end: parser.endIndex + 1, text });
    },
  });
  parser.end(html);
  return applyEdits(block, edits)
    .replace(/(<\/[a-z][^\s<>]*)\s[^<>]*>/gi, '$1>')
    .replace(DECLARATION, '$1');
}

/** A definition's title is all that follows its address. */
export function withoutTitle(definition: string): string {
  return definition.replace(/(\]:[\s>]*(?:<[^>\n]*>|\S+))\s+\S[\s\S]*?(\n?)$/, '$1$2');
}

/** Keeps every position, so that a tag which spans the lines of a quotation does not end at their `>`. */
function blankQuoteMarks(block: string, quotes: number): string {
  return block.replace(new RegExp(`^(?:[ \\t]*>){0,${quotes}}`, 'gm'), (marks) => ' '.repeat(marks.length));
}
