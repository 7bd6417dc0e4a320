import type { SyntaxNode } from './tree.ts';

/**
 * Names nodes as `kind`, `parent.field`, `parent>kind` or `parent>*` (any of its parts). In a pair, the second
 * member narrows the choice: by the node's text, or by any test.
 */
export type Selector = string | [string, RegExp | NodeTest];
export type NodeTest = (node: SyntaxNode) => boolean;

export function select(...selectors: Selector[]): NodeTest {
  const byKind = new Map<string, NodeTest[]>();
  const byParentKind = new Map<string, NodeTest[]>();
  for (const selector of selectors) {
    const [path, filter] = typeof selector === 'string' ? [selector] : selector;
    const [, kind = path, relation, child = ''] = /^(\w+)([.>])(.+)$/.exec(path) ?? [];
    const isPlaced: NodeTest = (node) => {
      if (relation === '.') return node.parent?.field(child) === node;
      return !relation || (child === '*' ? node.isNamed && !node.isComment : node.kind === child);
    };
    const passes: NodeTest = (node) => (filter instanceof RegExp ? filter.test(node.text) : (filter?.(node) ?? true));
    const index = relation ? byParentKind : byKind;
    index.set(kind, [...(index.get(kind) ?? []), (node) => isPlaced(node) && passes(node)]);
  }
  return (node) =>
    [byKind.get(node.kind), byParentKind.get(node.parent?.kind ?? '')].some((tests) =>
      tests?.some((test) => test(node)),
    );
}

/** Passes a node whose parent's text matches, such as the arguments of a certain call. */
export function parentMatches(pattern: RegExp): NodeTest {
  return (node) => pattern.test(node.parent?.text ?? '');
}
