// Divides a function, or a file's top level, into the parts that run as one: its body, and each arm inside it.
import type { Language } from '../toolchains/syntax/language.ts';
import type { Span, SyntaxNode } from '../toolchains/syntax/tree.ts';
import type { Token, Unit } from './units.ts';

/** In characters. An excuse may depend on what the condition tests the result of. */
const LEAD_IN = 100;
const LEAVES = /^(?:return|throw|raise|continue|break|goto|panic|bail)\b/;

/** Statements, or one value. */
export interface Body extends Span {
  nodes: SyntaxNode[];
  /** A `lone` statement stands where a block could. */
  form: 'statements' | 'lone' | 'value';
}

export interface Branch extends Span {
  /** Absent for the top level, and for a function that has none. */
  body: Body | undefined;
  parent: Branch | undefined;
  children: Branch[];
  /** Where the condition or the label that leads to it begins. */
  header: number;
  isExcused: boolean;
}

/** Gives the whole unit's, with the others below it. */
export function branchesOf(unit: Unit, language: Language): Branch {
  const isExcused = (body: Span, header: number = body.start): boolean =>
    language.excused.test(
      `${wordsIn(unit.tokens, { start: header - LEAD_IN, end: body.start })}\n${wordsIn(unit.tokens, body)}`,
    );
  const bodies = unit.nodes.flatMap((node): { body: Body; header: number; isExcused: boolean }[] => {
    const isInnerFunction = node.parent !== unit.definition && isBodyOfFunction(node, language);
    const arm = language.arms(node) || isInnerFunction ? bodyOf(node, language) : undefined;
    if (!arm) return [];
    const header = (node.kind.match(/case|default|group/) ? node : (node.parent ?? node)).start;
    if (isExcused(arm, header)) return [{ body: arm, header, isExcused: true }];
    const rest = restAfter(node, arm, language);
    return [
      { body: arm, header, isExcused: false },
      ...(rest ? [{ body: rest, header, isExcused: isExcused(rest) }] : []),
    ];
  });

  const ownBody = unit.definition?.field('body');
  const body = ownBody && bodyOf(ownBody, language);
  const { start, end } = unit.span;
  const root: Branch = {
    start,
    end,
    body,
    parent: undefined,
    children: [],
    header: start,
    isExcused: body ? isExcused(body) : false,
  };
  for (const arm of bodies.sort((a, b) => a.body.start - b.body.start || b.body.end - a.body.end)) {
    const parent = branchAt(root, arm.body);
    parent.children.push({ ...arm, start: arm.body.start, end: arm.body.end, parent, children: [] });
  }
  return root;
}

/** The innermost that holds all of the span. */
export function branchAt(root: Branch, span: Span): Branch {
  const child = root.children.findLast(({ start, end }) => start <= span.start && span.end <= end);
  return child ? branchAt(child, span) : root;
}

export function bodyOf(node: SyntaxNode, language: Language): Body | undefined {
  if (!language.holdsStatements(node))
    return { start: node.start, end: node.end, nodes: [node], form: /_statement$/.test(node.kind) ? 'lone' : 'value' };
  const opening = node.children.findLastIndex(({ kind }) => kind === ':' || kind === '{');
  const statements = node.parts
    .filter(({ start }) => start >= (node.children[opening]?.end ?? 0))
    .flatMap((part) => (part.kind === 'statement_list' ? part.parts : part));
  const first = statements.findIndex((statement) => !language.preamble?.(statement));
  return first < 0 ? undefined : spanning(statements.slice(first));
}

function isBodyOfFunction(node: SyntaxNode, { functions }: Language): boolean {
  return node.parent !== undefined && node.parent.kind in functions && node.parent.field('body') === node;
}

/** What follows an `if` whose arm leaves is its other arm, though no `else` says so. */
function restAfter(node: SyntaxNode, arm: Body, language: Language): Body | undefined {
  const choice = node.parent;
  if (!choice?.kind.startsWith('if_') || choice.field('alternative') || !LEAVES.test(arm.nodes.at(-1)?.text ?? ''))
    return undefined;
  const statement = choice.parent?.kind === 'expression_statement' ? choice.parent : choice;
  const list = statement.parent;
  if (!list || !(language.holdsStatements(list) || list.kind === 'statement_list')) return undefined;
  return spanning(list.parts.slice(list.parts.indexOf(statement) + 1));
}

function spanning(nodes: SyntaxNode[]): Body | undefined {
  const [first, last] = [nodes[0], nodes.at(-1)];
  return first && last && { start: first.start, end: last.end, nodes, form: 'statements' };
}

/** Only a short branch can be excused, so the rest of a long one is not read. */
function wordsIn(tokens: Token[], { start, end }: Span): string {
  if (end - start > 1000) return '';
  return tokens.flatMap((token) => (token.start >= start && token.start < end ? token.text : [])).join(' ');
}
