// Divides a file into its named functions and its top level, and reduces each to the code that counts.
import type { Language } from '../toolchains/syntax/language.ts';
import { applyEdits, lineFinder } from '../toolchains/syntax/text-edits.ts';
import type { Span, SyntaxNode } from '../toolchains/syntax/tree.ts';
import { isInterpolation, stringPieces, stringPrefix } from './strings.ts';

export const TOP_LEVEL = 'the top level';
/** Formatters add and remove these. What they mean shows in the depth of the other tokens. */
const PUNCTUATION = /^[;,(){}\s\0]*$/;

export const STATES_VERSION =
  /(?:^|[^a-z])(?<!(?:min|max|api|required|supported|schema|protocol)_)version_*["']?(?:: ?[&\w' ]+| \w+)?\s*(?:[:=(]|:=)\s*["'`]v?\d+\.\d+[\w.+-]*["'`]\W*$/i;

export interface Token {
  text: string;
  start: number;
  line: number;
  depth: number;
}

export interface Unit {
  name: string;
  span: Span;
  /** The function itself. The top level has none. */
  definition?: SyntaxNode;
  line: number;
  tokens: Token[];
  /** The nodes that may be mutated, each before its descendants. */
  nodes: SyntaxNode[];
  /** Comments, and the functions that are units of their own. */
  holes: Span[];
  /** Its body has nothing but logging, comments and the like. */
  isEmpty: boolean;
  /** Of the top level: each class's parents and decorators, by its name. */
  headers?: Map<string, string>;
}

/** Where the walk is. */
interface Place {
  unit: Unit;
  /** The names of the classes and functions around. */
  owners: string[];
  depth: number;
  mayMutate: boolean;
}

interface Definition {
  name: string;
  /** The function or class itself, without its wrappers. */
  node: SyntaxNode;
}

export function unitsOf(root: SyntaxNode, text: string, language: Language): Unit[] {
  const lineAt = lineFinder(text);
  const units: Unit[] = [];
  const defined = new Set<SyntaxNode>();
  const headers = new Map<string, string>();

  function open(name: string, span: Span): Unit {
    const unit: Unit = { name, span, line: lineAt(span.start), tokens: [], nodes: [], holes: [], isEmpty: false };
    units.push(unit);
    return unit;
  }

  function visit(node: SyntaxNode, place: Place): void {
    if (!counts(node, language) || (language.strings(node) && statesVersion(text, node))) {
      for (const comment of node.findAll(({ isComment }) => isComment)) place.unit.holes.push(comment);
      return;
    }
    const definition = definitionIn(node, language);
    if (!definition || defined.has(definition.node)) {
      visitCode(node, place);
      return;
    }
    defined.add(definition.node);
    const owners = [...place.owners, definition.name].filter(Boolean);
    const body = definition.node.field('body');
    if (definition.node.kind in language.scopes) {
      if (body) headers.set(owners.join('.'), headerOf(node, body));
      for (const member of body?.children ?? []) visit(member, { ...place, owners });
      return;
    }
    place.unit.holes.push(node);
    const unit = open(owners.join('.'), node);
    unit.definition = definition.node;
    visitCode(node, { unit, owners, depth: 0, mayMutate: true });
    // To mutate what holds the function, such as `exports.f = …`, would only remove its definition.
    unit.nodes = unit.nodes.filter(({ start, end }) => start > definition.node.start || end < definition.node.end);
    unit.isEmpty = body ? doesNothing(body, language) : definition.node.text.endsWith(';');
  }

  function visitCode(node: SyntaxNode, place: Place): void {
    const { tokens, nodes } = place.unit;
    const [tokensBefore, nodesBefore] = [tokens.length, nodes.length];
    const mayMutate = place.mayMutate && !language.neverMutated(node);
    const isGroup = language.groups(node) || !node.parent;
    const inner = { ...place, mayMutate, depth: place.depth + (isGroup ? 0 : 1) };
    const add = (token: string, offset: number) =>
      tokens.push({ text: token, start: offset, line: lineAt(offset), depth: place.depth });
    if (mayMutate && node.isNamed) nodes.push(node);

    if (node.isNamed && language.strings(node)) {
      add(`${stringPrefix(node)}"`, node.start);
      const parts = [...stringPieces(node), ...node.children.filter(isInterpolation)];
      for (const part of parts.sort((a, b) => a.start - b.start)) {
        if ('kind' in part) visit(part as SyntaxNode, inner);
        else add(`"${part.text.replace(/\\(['"])/g, '$1')}`, part.start);
      }
    } else if (node.children.length > 0) {
      for (const child of node.children) visit(child, inner);
      // In `f()` and `x = {}`, punctuation is all there is.
      if (!isGroup && node.children.every((child) => isPunctuation(child))) add(node.kind, node.start);
    } else if (!isPunctuation(node) && node.parent) {
      add(node.text.trim().replace(/\s+/g, ' '), node.start);
    }
    if (tokens.length === tokensBefore) nodes.length = nodesBefore;
  }

  function headerOf(node: SyntaxNode, body: SyntaxNode): string {
    if (node.start >= body.start || !counts(node, language) || isPunctuation(node)) return '';
    return node.children.length > 0 ? node.children.map((child) => headerOf(child, body)).join('') : node.text;
  }

  const top = Object.assign(open(TOP_LEVEL, { start: 0, end: text.length }), { headers });
  visit(root, { unit: top, owners: [], depth: 0, mayMutate: true });
  return units;
}

/** The unit's own text, without comments and blank lines. */
export function sourceOf({ span, holes }: Unit, text: string): string {
  const cuts = holes.map(({ start, end }) => ({ start: start - span.start, end: end - span.start, text: '' }));
  const lines = applyEdits(text.slice(span.start, span.end), cuts).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

/** A release changes it, and owes no test for that. */
function statesVersion(text: string, literal: Span): boolean {
  return (
    literal.end - literal.start < 60 &&
    STATES_VERSION.test(text.slice(text.lastIndexOf('\n', literal.start) + 1, literal.end))
  );
}

function isPunctuation(node: SyntaxNode): boolean {
  return !node.isNamed && PUNCTUATION.test(node.text);
}

function counts(node: SyntaxNode, language: Language): boolean {
  return !(node.isComment || language.ignored(node) || language.logging(node) || onlyGuardsLogging(node, language));
}

function doesNothing(node: SyntaxNode, language: Language): boolean {
  return !counts(node, language) || (language.groups(node) && node.parts.every((part) => doesNothing(part, language)));
}

function onlyGuardsLogging(node: SyntaxNode, language: Language): boolean {
  if (node.kind !== 'if_statement' && node.kind !== 'if_expression') return false;
  const [condition, body] = [node.field('condition'), node.field('consequence')];
  if (!condition || !body || node.field('alternative') || node.field('initializer')) return false;
  // In `if (!save()) log()`, the condition does the work.
  const mayHaveEffect = /\w\(/.test(condition.text) && !/debug|verbose|enabled/i.test(condition.text);
  return !mayHaveEffect && doesNothing(body, language) && body.findAll(language.logging).length > 0;
}

/** The named function or the class that this node is, or wraps. */
function definitionIn(node: SyntaxNode, language: Language, boundName?: string): Definition | undefined {
  const { functions, scopes, bindings, wrappers } = language;
  if (!node.isNamed) return undefined;
  const nameField = functions[node.kind] ?? scopes[node.kind];
  if (nameField) {
    const name = boundName ?? declaredName(node, nameField);
    return name || node.kind in scopes ? { name, node } : undefined;
  }
  const bindingField = bindings[node.kind];
  if (!bindingField && !wrappers(node)) return undefined;
  const target = bindingField ? node.field(bindingField) : undefined;
  const [inner, ...others] = node.parts.filter(
    (part) => part !== target && part.kind !== 'decorator' && !language.ignored(part),
  );
  if (!inner || others.length > 0) return undefined;
  const found = definitionIn(inner, language, target ? readable(target.text) : boundName);
  // `export default () => …` has no name but its keyword.
  return found ?? (bindingField && !target ? definitionIn(inner, language, bindingField) : undefined);
}

function declaredName(definition: SyntaxNode, field: string): string {
  let name = definition.field(field);
  // C nests the name in its pointer and function declarators.
  while (name?.field('declarator')) name = name.field('declarator');
  const receiver = definition.field('receiver')?.findAll(({ kind }) => kind === 'type_identifier')[0];
  return [receiver, name].flatMap((part) => (part ? readable(part.text) : [])).join('.');
}

function readable(name: string): string {
  return name.replace(/^(?:(?:module\.)?exports|this|self)\.|\.prototype\b|<.*>|['"]/gs, '');
}
