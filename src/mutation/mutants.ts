// Finds the functions that a change touched in one file, and makes their changed lines wrong. It runs nothing.

import { clip } from '../support/text.ts';
import { LARGEST_PARSED, languageOf } from '../toolchains/file-kinds.ts';
import type { Language } from '../toolchains/syntax/language.ts';
import { applyEdits, lineFinder, wholeLines } from '../toolchains/syntax/text-edits.ts';
import { type SyntaxNode, syntaxErrors } from '../toolchains/syntax/tree.ts';
import { changedUnits } from './changed-lines.ts';
import { choose, type Mutation, mutationsOf } from './mutations.ts';
import { parse } from './parse.ts';
import { sourceOf, TOP_LEVEL, unitsOf } from './units.ts';

const LONGEST_SHOWN = 600;

export interface Mutant {
  /** In the new text, counted from 1. */
  line: number;
  kind: string;
  /** The affected whole lines, for a small diff. */
  before: string;
  after: string;
  /** The whole mutated file. */
  apply(): string;
}

export interface ChangedFunction {
  name: string;
  line: number;
  lastLine: number;
  /** Without comments, blank lines and the named functions inside it. */
  source: string;
  /** The most telling first. */
  mutants: Mutant[];
}

export type Analysis =
  | { state: 'parsed'; functions: ChangedFunction[] }
  | { state: 'unsupported'; language: string }
  | { state: 'not_code' }
  | { state: 'unparsable' };

export async function analyze(file: { path: string; before: string; after: string }): Promise<Analysis> {
  const language = languageOf(file);
  if (language === undefined) return { state: 'not_code' };
  if (typeof language === 'string') return { state: 'unsupported', language };
  if (Math.max(file.before.length, file.after.length) > LARGEST_PARSED) return { state: 'unparsable' };
  try {
    return await analyzeCode(file.before, file.after, language);
  } catch (error) {
    // Code that is nested thousands deep overflows the stack.
    if (error instanceof RangeError) return { state: 'unparsable' };
    throw error;
  }
}

async function analyzeCode(before: string, after: string, language: Language): Promise<Analysis> {
  const oldTree = await parse(language, before);
  const newTree = await parse(language, after);
  const changes = changedUnits(unitsOf(oldTree, before, language), unitsOf(newTree, after, language));
  const lineAt = lineFinder(after);

  // The grammar may not know the newest syntax. That does no harm in a part of the file that the change left alone.
  const errors = errorsIn(newTree, language);
  const changedLines = changes.flatMap(({ lines }) => [...lines]);
  const isChanged = ({ start, end }: SyntaxNode) =>
    changedLines.some((line) => line >= lineAt(start) && line <= lineAt(end));
  if (errors.length > errorsIn(oldTree, language).length || errors.some(isChanged)) return { state: 'unparsable' };

  const functions = changes.map((change) => ({
    name: change.unit.name,
    line:
      change.unit.name === TOP_LEVEL && change.lines.size > 0
        ? [...change.lines].reduce((a, b) => Math.min(a, b))
        : change.unit.line,
    lastLine:
      change.unit.name === TOP_LEVEL && change.lines.size > 0
        ? [...change.lines].reduce((a, b) => Math.max(a, b))
        : lineAt(Math.max(0, change.unit.span.end - 1)),
    source: sourceOf(change.unit, after),
    mutants: choose(mutationsOf(change, { text: after, language, lineAt })).map((mutation) =>
      mutantOf(mutation, after),
    ),
  }));
  return { state: 'parsed', functions: functions.sort((a, b) => a.line - b.line) };
}

function errorsIn(tree: SyntaxNode, { hasPreprocessor }: Language): SyntaxNode[] {
  return syntaxErrors(tree).filter(({ text }) => !hasPreprocessor || text.includes('\n'));
}

function mutantOf({ kind, line, edit }: Mutation, file: string): Mutant {
  const { start, end } = wholeLines(file, edit);
  const show = (text: string): string => clip(text.replace(/^\uFEFF|\r$/gm, ''), LONGEST_SHOWN);
  return {
    line,
    kind,
    before: show(file.slice(start, end)),
    after: show(file.slice(start, edit.start) + edit.text + file.slice(edit.end, end)),
    apply: () => applyEdits(file, [edit]),
  };
}
