// A syntax tree in plain objects: each call into the native parser is slow, and its nodes have no identity.
import type { SgNode } from '@ast-grep/napi';

/** Offsets into a JavaScript string. */
export interface Span {
  start: number;
  end: number;
}

export class SyntaxNode implements Span {
  readonly kind: string;
  /** Keywords and punctuation have no name in the grammar. */
  readonly isNamed: boolean;
  readonly start: number;
  readonly end: number;
  readonly parent: SyntaxNode | undefined;
  readonly children: SyntaxNode[];
  readonly #native: SgNode;
  readonly #file: string;
  #fields: Map<string, SyntaxNode | undefined> | undefined;

  constructor(native: SgNode, file: string, parent?: SyntaxNode) {
    const { start, end } = native.range();
    this.kind = String(native.kind());
    this.isNamed = native.isNamed();
    this.start = start.index;
    this.end = end.index;
    this.parent = parent;
    this.#native = native;
    this.#file = file;
    this.children = native.children().map((child) => new SyntaxNode(child, file, this));
  }

  get text(): string {
    return this.#file.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return /^(?:line_|block_|html_)?comment$/.test(this.kind);
  }

  /** The children that are neither keywords, punctuation nor comments. */
  get parts(): SyntaxNode[] {
    return this.children.filter((child) => child.isNamed && !child.isComment);
  }

  field(name: string): SyntaxNode | undefined {
    this.#fields ??= new Map();
    if (!this.#fields.has(name)) {
      const id = this.#native.field(name)?.id();
      this.#fields.set(name, id === undefined ? undefined : this.children.find((child) => child.#native.id() === id));
    }
    return this.#fields.get(name);
  }

  /** The nearest ancestor of one of these kinds. */
  enclosing(...kinds: string[]): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !kinds.includes(node.kind)) node = node.parent;
    return node;
  }

  /** The outermost nodes that pass the test, this one included. */
  findAll(test: (node: SyntaxNode) => boolean): SyntaxNode[] {
    return test(this) ? [this] : this.children.flatMap((child) => child.findAll(test));
  }
}

/** Where the parser skipped text, or made up a token that it missed. */
export function syntaxErrors(root: SyntaxNode): SyntaxNode[] {
  return root.findAll(
    ({ kind, start, end }) => kind === 'ERROR' || (start === end && /^[)\]};]$|identifier/.test(kind)),
  );
}
