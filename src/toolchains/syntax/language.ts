import type { NodeTest } from './selectors.ts';
import type { Slots } from './slots.ts';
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
  /** Macros make valid code look broken, so an error within one line is overlooked. */
  hasPreprocessor?: boolean;
}
