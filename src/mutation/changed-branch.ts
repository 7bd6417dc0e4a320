// What the engine finds in one file.
import { clip } from '../support/text.ts';
import type { Language } from '../toolchains/syntax/language.ts';
import { applyEdits, type TextEdit, wholeLines } from '../toolchains/syntax/text-edits.ts';
import type { SyntaxNode } from '../toolchains/syntax/tree.ts';
import type { Body } from './branches.ts';

const LONGEST_SHOWN = 600;

export interface Analysis {
  text: string;
  /** Absent where the file was read as text. */
  parsed?: { root: SyntaxNode; language: Language };
  /** In the order of their lines. */
  branches: ChangedBranch[];
  /** What it does may change with no branch to show for it, as when a statement at its top level is removed. */
  changesElsewhere: boolean;
}

/** Lines are those of the new text, and count from 1. */
export interface ChangedBranch {
  /** Of its function. */
  name: string;
  /** Otherwise it is the function's own body. */
  isArm: boolean;
  line: number;
  /** Those of its own that the change touched. Empty where it only took lines out. */
  lines: number[];
  /** Its first line and its last. */
  span: [number, number];
  /** The line of the condition or the label that leads to it. */
  header: number;
  /** Its function, without comments, blank lines and the named functions inside it. */
  source: string;
  /** Tells it from the other branches of that function, whatever the comments and the layout. */
  place: number;
  /** Its own text, for a reader. */
  code: string;
  /** The nearest changed branch around it. */
  parent?: ChangedBranch | undefined;
  /** No sensible test checks it. */
  isExcused: boolean;
  /** Where its running can be noted. */
  body?: Body | 'top level' | undefined;
  /** The most telling first. */
  mutants: Mutant[];
}

export interface Mutant {
  line: number;
  kind: string;
  /** The affected whole lines, for a small diff. */
  before: string;
  after: string;
  edit: TextEdit;
  node?: SyntaxNode | undefined;
  mayNotCompile?: boolean | undefined;
  /** The whole mutated file. */
  apply(): string;
}

export function mutantOf(
  { kind, line, edit, node, mayNotCompile }: Omit<Mutant, 'before' | 'after' | 'apply'>,
  file: string,
): Mutant {
  const { start, end } = wholeLines(file, edit);
  const show = (text: string): string => clip(text.replace(/^\uFEFF|\r$/gm, ''), LONGEST_SHOWN);
  const before = show(file.slice(start, end));
  const after = show(file.slice(start, edit.start) + edit.text + file.slice(edit.end, end));
  return { line, kind, before, after, edit, node, mayNotCompile, apply: () => applyEdits(file, [edit]) };
}
