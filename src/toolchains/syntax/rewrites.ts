// The rewrites that several languages share. A language says where they apply.

import type { Rewrite } from './language.ts';
import { type NodeTest, type Selector, select } from './selectors.ts';
import type { SyntaxNode } from './tree.ts';

const bothWays = (...pairs: [string, string][]): [string, string][] =>
  pairs.flatMap(([a, b]) => [
    [a, b],
    [b, a],
  ]);

// `<` to `<=` would often be equivalent, so a comparison turns into its opposite.
const OPPOSITES = new Map(
  bothWays(['==', '!='], ['===', '!=='], ['<', '>='], ['>', '<='], ['is', 'is not'], ['in', 'not in']),
);
const OTHER_OPERATORS = new Map([
  ...bothWays(['&&', '||'], ['and', 'or'], ['+', '-'], ['<<', '>>'], ['&', '|'], ['++', '--']),
  ...bothWays(['+=', '-='], ['<<=', '>>='], ['&=', '|='], ['&&=', '||=']),
  ...Object.entries({
    '*': '+',
    '/': '*',
    '//': '*',
    '%': '*',
    '**': '*',
    '^': '&',
    '&^': '&',
    '>>>': '<<',
    '??': '&&',
  }),
  ...Object.entries({ '*=': '+=', '/=': '*=', '//=': '*=', '%=': '*=', '^=': '&=', '??=': '&&=' }),
]);
const NUMBER = /^(-?)(0x[\da-f_]+|0[bo][\d_]+|[\d_]*\.?[\d_]*(?:e[-+]?\d+)?)([a-z]\w*)?$/i;

export const LOG_LEVELS = 'log|trace|debug|verbose|info|notice|warn|warning|error|exception|critical';

export function withoutParentheses(node: SyntaxNode): SyntaxNode {
  const [inner] = node.parts;
  return node.kind === 'parenthesized_expression' && inner ? withoutParentheses(inner) : node;
}

export function isLiteral(node: SyntaxNode): boolean {
  return /^(?:-?[\d.][\w.]*|true|false|True|False|\w?"[^"\n]+"|\w?'[^'\n]+'|""|'')$/.test(node.text);
}

/** The node's text with one of its descendants replaced. */
export function replacing(node: SyntaxNode, part: SyntaxNode, text: string): string {
  return node.text.slice(0, part.start - node.start) + text + node.text.slice(part.end - node.start);
}

/** Keeps the parentheses that `if` and `while` require in some languages. */
function wrapCondition(node: SyntaxNode, prefix: string): string {
  return node.kind === 'parenthesized_expression' ? `(${prefix}${node.text})` : `${prefix}(${node.text})`;
}

export function negateConditions(not: string, ...at: Selector[]): Rewrite {
  const isCondition = select(...at);
  return {
    kind: 'negated condition',
    at: (node) => isCondition(node) || isClauseOnLaterLine(node, isCondition),
    to: (node) => wrapCondition(node, not),
    negates: true,
  };
}

/** A change may add one line to a long condition, and then the whole is not its own to negate. */
function isClauseOnLaterLine(clause: SyntaxNode, isCondition: NodeTest): boolean {
  // Comparisons and negations have opposites of their own.
  if (clause.isComment || !isLogical(clause.parent) || /binary|unary|_operator|parenthesized/.test(clause.kind))
    return false;
  let whole = clause;
  while (!isCondition(whole) && (isLogical(whole.parent) || whole.parent?.kind === 'parenthesized_expression'))
    whole = whole.parent as SyntaxNode;
  return isCondition(whole) && whole.text.slice(0, clause.start - whole.start).includes('\n');
}

function isLogical(node: SyntaxNode | undefined): boolean {
  return node?.children.some(({ kind }) => /^(?:&&|\|\||and|or)$/.test(kind)) ?? false;
}

export function dropNegations(...at: Selector[]): Rewrite {
  return { kind: 'negated condition', at: select(...at), to: (node) => node.parts[0]?.text, negates: true };
}

/** Negating a loop's condition would often hang, and a hang takes long to tell. */
export function falsifyLoopConditions(falseAnd: string, ...at: Selector[]): Rewrite {
  return { kind: 'skipped loop', at: select(...at), to: (node) => wrapCondition(node, falseAnd) };
}

export function leaveLoopBodies(exit: string, ...at: Selector[]): Rewrite {
  const to = ({ text }: SyntaxNode) => (text.startsWith('{') ? `{ ${exit}${text.slice(1)}` : undefined);
  return { kind: 'skipped loop', at: select(...at), to };
}

export function swapOperators(...selectors: Selector[]): Rewrite[] {
  const at = select(...selectors);
  const swap = (node: SyntaxNode, table: Map<string, string>): string | undefined => {
    const operator = node.children.find((child) => !child.isNamed && table.has(child.kind));
    // Only Python has `not in`.
    if (!operator || (operator.kind === 'in' && node.kind !== 'comparison_operator')) return undefined;
    if (/^[+*%]=?$/.test(operator.kind) && involvesString(node)) return undefined;
    // The spaces keep `a+-b` from turning into `a--b`.
    const isTight = /[-+*&|]/.test(node.text[operator.end - node.start] ?? '');
    return replacing(node, operator, `${table.get(operator.kind)}${isTight ? ' ' : ''}`);
  };
  return [
    { kind: 'swapped operator', at, to: (node) => swap(node, OPPOSITES), negates: true },
    { kind: 'swapped operator', at, to: (node) => swap(node, OTHER_OPERATORS) },
  ];
}

/** Arithmetic on text does not compile, or only crashes. */
function involvesString(node: SyntaxNode): boolean {
  return node.parts.some(
    (part) => part.kind.includes('string') || (/binary|expression_list/.test(part.kind) && involvesString(part)),
  );
}

export function otherNumbers(...at: Selector[]): Rewrite {
  return { kind: 'other constant', at: select(...at), to: otherNumber };
}

function otherNumber(node: SyntaxNode): string[] {
  const [, sign = '', digits = '', suffix = ''] = NUMBER.exec(node.text.trim()) ?? [];
  const value = Number(digits.replaceAll('_', ''));
  if (digits === '' || Number.isNaN(value)) return [];
  const isFloat = !/^0x/i.test(digits) && /[.e]/i.test(digits);
  const isDivisor = node.parent?.children.some(({ kind, end }) => /^(?:\/\/?|%)=?$/.test(kind) && end <= node.start);
  const others = [...(value === 0 || isDivisor ? [] : [0]), ...(value < 2 ** 31 - 1 ? [Math.floor(value) + 1] : [])];
  return others.map((other) => `${other === 0 ? '' : sign}${other}${isFloat ? '.0' : ''}${suffix}`);
}

export function flipBooleans(...at: Selector[]): Rewrite {
  const flipped = new Map(bothWays(['true', 'false'], ['True', 'False']));
  return { kind: 'other constant', at: select(...at), to: ({ text }) => flipped.get(text), negates: true };
}

export function otherCharacters(...at: Selector[]): Rewrite {
  const to = ({ text }: SyntaxNode) => text.replace(/'.*'/s, text.includes('~') ? "'^'" : "'~'");
  return { kind: 'other constant', at: select(...at), to };
}

/** For languages with C's `if`. The statement stays in place, so what it uses is still used. */
export function skipStatement(never: string): (statement: SyntaxNode) => string {
  return (statement) => {
    const { parent, text } = statement;
    const wouldTakeElse = parent?.field('consequence') === statement && parent.field('alternative');
    return wouldTakeElse ? `{ if (${never}) ${text} }` : `if (${never}) ${text}`;
  };
}

/** Passes a statement that consists of an expression of one of these kinds. */
export function consistsOf(...kinds: string[]): NodeTest {
  return (statement) => kinds.includes(statement.parts[0]?.kind ?? '');
}

/** Passes a statement in an `if` with no `else`. Typed languages let control go on from there. */
export function isGuarded(statement: SyntaxNode): boolean {
  let owner = statement.parent;
  while (owner && /^(?:block|statement_list)$/.test(owner.kind)) owner = owner.parent;
  return owner !== undefined && /^if_/.test(owner.kind) && !owner.field('alternative');
}
