// Doctests.
import { excerpt, insertion, type Slots, setUnique } from '../syntax/slots.ts';
import { wholeLines } from '../syntax/text-edits.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

const indentOf = (file: string, node: SyntaxNode): string =>
  /^[ \t]*/.exec(file.slice(wholeLines(file, node).start, node.start))?.[0] ?? '';

export function pythonSlots(root: SyntaxNode, file: string): Slots {
  const slots: Slots = new Map();

  function readBody(body: SyntaxNode, path: string): void {
    const [first] = body.parts;
    if (!first) return;
    const docstring = first.kind === 'expression_statement' && first.parts[0]?.kind === 'string' ? first : undefined;
    const examples = docstring?.text.replace(/['"]{3}$/, '').match(/^[ \t]*>>>.*(?:\r?\n[ \t]*\S.*)*/gm) ?? [];
    const isOnItsOwnLine = file.slice(wholeLines(file, first).start, first.start).trim() === '';
    setUnique(slots, `doc ${path}`, {
      tests: docstring ? [excerpt(file, docstring)] : [],
      // The docstring may be the body's only statement.
      blank: '""""""',
      essence: examples.join().replace(/\s+/g, ' ').trim(),
      add: (test) => insertion(first.start, `${test}${isOnItsOwnLine ? `\n${indentOf(file, first)}` : '; '}`),
    });
    for (const definition of body.parts.flatMap((part) =>
      part.findAll(({ kind }) => /^(?:function|class)_definition$/.test(kind)),
    )) {
      const inner = definition.field('body');
      if (inner) readBody(inner, `${path}/${definition.field('name')?.text}`);
    }
  }

  readBody(root, '');
  return slots;
}
