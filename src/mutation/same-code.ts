// Tells whether two versions of a file differ in nothing but comments and layout.

import { type FileChange, LARGEST_PARSED, languageOf } from '../toolchains/file-kinds.ts';
import type { Language } from '../toolchains/syntax/language.ts';
import { type SyntaxNode, syntaxErrors } from '../toolchains/syntax/tree.ts';
import { parse } from './parse.ts';

/** Comments that a compiler, a bundler or the system obeys. */
const DIRECTIVE = /^(?:\/\/(?:go:|export | \+build|\/ <reference)|#!|#.*coding[:=])|@jsx|__PURE__|webpack[A-Z]/;
/** With cgo, a comment holds C code. */
const CGO = /^import "C"/m;

/** Unlike the search for changed functions, this counts imports, types and logging. In doubt, the code differs. */
export async function isSameCode(file: FileChange): Promise<boolean> {
  const { before, after } = file;
  const language = languageOf(file);
  if (typeof language !== 'object' || CGO.test(after)) return false;
  if (Math.max(before.length, after.length) > LARGEST_PARSED) return false;
  try {
    const trees = [await parse(language, before), await parse(language, after)];
    if (trees.some((tree) => syntaxErrors(tree).length > 0)) return false;
    return new Set(trees.map((tree) => shapeOf(tree, language))).size === 1;
  } catch (error) {
    // Code that is nested thousands deep overflows the stack.
    if (error instanceof RangeError) return false;
    throw error;
  }
}

function shapeOf(node: SyntaxNode, language: Language): string {
  if (node.isComment) return DIRECTIVE.test(node.text) ? JSON.stringify(node.text) : '';
  if (language.grammar === 'python' && isDocstring(node)) return '';
  if (node.parent && (node.children.length === 0 || language.strings(node)))
    return node.isNamed || node.text.trim() ? JSON.stringify(node.text) : '';
  return `${node.kind}(${node.children.map((child) => shapeOf(child, language)).join('')})`;
}

function isDocstring({ kind, parts }: SyntaxNode): boolean {
  return (
    kind === 'expression_statement' &&
    parts.length === 1 &&
    /^[ru]?['"]/i.test(parts[0]?.text ?? '') &&
    parts[0]?.kind === 'string'
  );
}
