// The text of string literals, apart from their quotes and the code inside them.

import type { TextEdit } from '../toolchains/syntax/text-edits.ts';
import type { Span, SyntaxNode } from '../toolchains/syntax/tree.ts';

const OPENING = /^(\w*)(#*)("""|'''|["'`])/;
/** Compilers check these against the arguments. A backslash at the end continues the line. */
const PLACEHOLDERS = /%(?:%|(?:\(\w+\)|\[\d+\])?[-+#\d.*]*[hlz]*[a-zA-Z]?)|\{\{|\}\}|\{[\w:?#.<>^$!*+ ]*\}|(?<!\\)\\$/g;

export function isInterpolation({ kind }: SyntaxNode): boolean {
  return kind === 'template_substitution' || kind === 'interpolation';
}

/** What stands before the quote, such as `r` or `b`. */
export function stringPrefix(literal: SyntaxNode): string {
  return OPENING.exec(literal.text)?.[1] ?? '';
}

/** The literal's own text, cut at line breaks and interpolations. */
export function stringPieces(literal: SyntaxNode): TextEdit[] {
  const [opening = '', , hashes = '', quote = ''] = OPENING.exec(literal.text) ?? [];
  const end = literal.end - hashes.length - quote.length;
  const stops: Span[] = [...literal.children.filter(isInterpolation), { start: end, end }];
  return stops.flatMap((stop, index) => {
    const from = stops[index - 1]?.end ?? literal.start + opening.length;
    const text = literal.text.slice(from - literal.start, stop.start - literal.start);
    return [...text.matchAll(/[^\r\n]+/g)].map((line) => ({
      start: from + line.index,
      end: from + line.index + line[0].length,
      text: line[0],
    }));
  });
}

export function otherStrings(literal: SyntaxNode): TextEdit[] {
  const pieces = stringPieces(literal);
  if (pieces.length === 0) {
    const start = literal.start + (OPENING.exec(literal.text)?.[0].length ?? 0);
    return literal.text.includes('\n') ? [] : [{ start, end: start, text: 'mutant' }];
  }
  return pieces
    .filter(({ text }) => pieces.length === 1 || text.trim() !== '')
    .map((piece) => ({ ...piece, text: `mutant${piece.text.match(PLACEHOLDERS)?.join('') ?? ''}` }));
}
