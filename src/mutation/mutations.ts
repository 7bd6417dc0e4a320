// Lists the ways to make a unit's changed lines wrong, and chooses the few that are worth a test run.

import { type Language, MUTANT_KINDS, type Rewrite } from '../toolchains/syntax/language.ts';
import { withoutParentheses } from '../toolchains/syntax/rewrites.ts';
import { narrow, type TextEdit } from '../toolchains/syntax/text-edits.ts';
import type { SyntaxNode } from '../toolchains/syntax/tree.ts';
import { otherStrings } from './strings.ts';
import type { Unit } from './units.ts';

const MOST_MUTANTS = 8;

export interface Mutation extends Pick<Rewrite, 'kind' | 'blunt' | 'mayNotCompile'> {
  edit: TextEdit;
  /** What it makes wrong. */
  node: SyntaxNode;
  line: number;
  onlyInFunctions?: boolean | undefined;
  /** Its rewrite has a better one for the same node. */
  isSecondChoice?: boolean;
}

export interface ParsedFile {
  text: string;
  lines: string[];
  language: Language;
  lineAt(offset: number): number;
}

export function mutationsOf(unit: Unit, lines: Set<number>, { text, language, lineAt }: ParsedFile): Mutation[] {
  const untouched = new Set(unit.tokens.map(({ line }) => line).filter((line) => !lines.has(line)));
  const negated = new Set<SyntaxNode>();
  const mutations = new Map<string, Mutation>();

  function offer(wide: TextEdit, traits: Omit<Mutation, 'edit' | 'line'>): boolean {
    const edit = narrow(text, wide);
    const line = lineAt(edit.start);
    if (!lines.has(line) || (edit.start === edit.end && edit.text === '')) return false;
    for (let later = lineAt(edit.end); later > line; later--) if (untouched.has(later)) return false;
    const key = JSON.stringify(edit);
    if (!mutations.has(key)) mutations.set(key, { ...traits, edit, line });
    return true;
  }

  for (const node of lines.size > 0 ? unit.nodes : []) {
    if (language.strings(node)) for (const edit of otherStrings(node)) offer(edit, { kind: 'other string', node });
    for (const { at, to, negates, kind, blunt, mayNotCompile, onlyInFunctions } of language.rewrites) {
      if (!at(node) || (negates && negated.has(withoutParentheses(node)))) continue;
      for (const [index, replacement] of [to(node) ?? []].flat().entries()) {
        const edit = { start: node.start, end: node.end, text: replacement };
        const isOffered = offer(edit, { kind, node, blunt, mayNotCompile, onlyInFunctions, isSecondChoice: index > 0 });
        if (isOffered && negates) negated.add(withoutParentheses(node));
      }
    }
  }
  return [...mutations.values()];
}

/** The most telling first, varied in kind and spread over the lines. */
export function choose(mutations: Mutation[]): Mutation[] {
  const remaining = new Set(withoutEasyOnes(mutations));
  const chosen: Mutation[] = [];
  const cost = ({ kind, line, blunt, mayNotCompile, isSecondChoice }: Mutation): number => {
    const nearest = Math.min(...chosen.map((other) => Math.abs(other.line - line)));
    const repeats =
      chosen.filter((other) => other.kind === kind).length + chosen.filter((other) => other.line === line).length;
    const flaws = [blunt, mayNotCompile, isSecondChoice].filter(Boolean).length;
    return (kind === 'crash' ? 1000 : MUTANT_KINDS.indexOf(kind)) + 6 * repeats + 3 * flaws + 1 / (1 + nearest);
  };
  while (chosen.length < MOST_MUTANTS && remaining.size > 0) {
    const best = [...remaining].reduce((a, b) => (cost(b) < cost(a) ? b : a));
    remaining.delete(best);
    chosen.push(best);
    if (best.kind === 'crash') break;
  }
  return chosen;
}

/** One caught mutant clears a branch, so those that any test would catch are kept for want of better ones. */
function withoutEasyOnes(mutations: Mutation[]): Mutation[] {
  const hasSureOne = mutations.some(({ kind, mayNotCompile }) => kind !== 'crash' && !mayNotCompile);
  const fine = mutations.filter(({ kind }) => kind === 'negated condition' || kind === 'swapped operator');
  const linesWithFineOne = new Set(fine.map(({ line }) => line));
  return mutations.filter(({ kind, blunt, line }) =>
    kind === 'crash' ? !hasSureOne : !(blunt && linesWithFineOne.has(line)),
  );
}
