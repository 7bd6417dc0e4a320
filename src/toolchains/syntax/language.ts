import type { NodeTest } from './selectors.ts';
import type { Slots } from './slots.ts';
import type { TextEdit } from './text-edits.ts';
import type { SyntaxNode } from './tree.ts';

/** Most telling first. */
export const MUTANT_KINDS = [
  'negated condition',
  'swapped operator',
  'other return value',
  'dropped call',
  'other constant',
  'dropped statement',
  'skipped loop',
  'other string',
  'other value',
  'crash',
] as const;
export type MutantKind = (typeof MUTANT_KINDS)[number];

/** One way to make a node wrong. */
export interface Rewrite {
  kind: MutantKind;
  at: NodeTest;
  /** The node's new text, or several in order of merit. Nothing, where the rewrite does not fit after all. */
  to(node: SyntaxNode): string | string[] | undefined;
  /** It gives the opposite truth value. Two such rewrites of one node are the same mutant. */
  negates?: boolean;
  /** It changes a value's type, which even a hollow test may notice. A line with a finer mutant does without it. */
  blunt?: boolean;
  /** Whether it compiles depends on types that the syntax does not show. */
  mayNotCompile?: boolean;
  /** At the top level it would remove a definition, or be no statement. */
  onlyInFunctions?: boolean;
}

/**
 * Writes the code by which a file tells which of its branches run. Its one function takes a branch's number, and adds that
 * and the test under way to the file `reached`. It gives the number in the file `mutant`, and notes nothing unless that is 0.
 */
export interface Tracer {
  /** Defines the function, with those two files in `dir`. If `tracesLoading`, it also makes the call `onLoad`. */
  runtime(file: { name: string; dir: string; root: SyntaxNode; onLoad: string }): TextEdit[];
  tracesLoading?: boolean;
  /** How the function is named at this node, if not by its plain name. */
  pathTo?(name: string, node: SyntaxNode): string;
  /** What goes in front of a statement, if not the call and a semicolon. */
  before?(call: string, statement: SyntaxNode, file: string): string;
  /** What goes on either side of a value. */
  around?(call: string, value: SyntaxNode): [string, string];
  cannotTrace?: NodeTest;
  /** Whether a function's body can stand in it several times, once for each mutant. Without this, none can. */
  mayCopy?: NodeTest;
}

/** All that the generator knows about one language. */
export interface Language {
  grammar: string;
  /** Absent for a grammar that is built into the parser. */
  loadGrammar?(): Promise<{ default: unknown }>;
  /** Where tests may share a file with the code. */
  inlineTests?(root: SyntaxNode, file: string): Slots;
  /** Kinds of function, each with the field that holds its name. One with no name needs a binding to be a unit. */
  functions: Record<string, string>;
  /** Kinds that give a name to an anonymous function, each with the field that holds the name. */
  bindings: Record<string, string>;
  /** Classes and the like, each with the field that holds its name. Only their `body` is code. */
  scopes: Record<string, string>;
  /** What belongs to the one function or class inside it: `export`, decorators, the declaration of its binding. */
  wrappers: NodeTest;
  /** Nodes that only group others: adding or removing one is reformatting. */
  groups: NodeTest;
  strings: NodeTest;
  logging: NodeTest;
  /** Types, imports, directives and tests: no change to them counts. */
  ignored: NodeTest;
  /** Code in which a mutant would not compile, or would change nothing that a test can see. */
  neverMutated: NodeTest;
  rewrites: Rewrite[];
  /** The arms of an `if`, a `switch`, a `catch` or a conditional expression: a block, a case, a statement or a value. */
  arms: NodeTest;
  /** Blocks and cases. */
  holdsStatements: NodeTest;
  /** Statements that must stay first in their block. */
  preamble?: NodeTest;
  /** Knows a branch that no sensible test checks, by the words of its condition, a line break, and its own words. */
  excused: RegExp;
  tracer: Tracer;
  /** Macros make valid code look broken, so an error within one line is overlooked. */
  hasPreprocessor?: boolean;
}
