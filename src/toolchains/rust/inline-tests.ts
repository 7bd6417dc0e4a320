// Test items and doctests.
import { excerpt, insertion, type Slot, type Slots, setUnique } from '../syntax/slots.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { isTestItem, preambleOf } from './syntax.ts';

export function rustSlots(root: SyntaxNode, file: string): Slots {
  const slots: Slots = new Map();

  function addDocs(key: string, comments: SyntaxNode[], add: Slot['add']): void {
    const fenced =
      comments
        .map(({ text }) => text.trimEnd())
        .join('\n')
        .match(/```[\s\S]*?```/g) ?? [];
    const examples = fenced.filter((block) =>
      /^```(?:[\s,]*?(?:rust|should_panic|no_run|compile_fail\S*|edition\d+))*[ \t]*\n/.test(block),
    );
    const tests = comments.map((comment) => excerpt(file, comment));
    setUnique(slots, `doc ${key}`, { tests, essence: examples.join().replace(/\s+/g, ' '), add });
  }

  function readItems(list: SyntaxNode, path: string): void {
    const testItems = list.parts.filter(isTestItem);
    const spans = testItems.map((item) => ({ start: (preambleOf(item)[0] ?? item).start, end: item.end }));
    setUnique(slots, `items ${path}`, {
      tests: spans.map((span) => excerpt(file, span)),
      essence: testItems
        .map((item) => [...preambleOf(item), item].flatMap(wordsOf).join(' '))
        .sort()
        .join('\n'),
      add: (test) => insertion(list === root ? file.length : list.end - 1, `\n${test}\n`),
    });
    for (const item of list.parts.filter((part) => !testItems.includes(part))) {
      const names = ['trait', 'name']
        .concat(item.kind === 'impl_item' ? 'type' : [])
        .flatMap((field) => item.field(field)?.text ?? []);
      if (names.length === 0) continue;
      const key = `${path}/${item.kind} ${names.join(' ').replace(/<.*?>/g, '')}`;
      const preamble = preambleOf(item);
      const docs = preamble.filter(({ text }) => /^\/\/\/(?!\/)/.test(text));
      addDocs(key, docs, (line) => insertion(docs.at(-1)?.end ?? (preamble[0] ?? item).start, line));
      const body = item.field('body');
      if (body?.kind === 'declaration_list') readItems(body, key);
    }
  }

  const header = root.children.filter(({ text }) => text.startsWith('//!'));
  addDocs('', header, (line) => insertion(header.at(-1)?.end ?? (file.startsWith('\uFEFF') ? 1 : 0), line));
  readItems(root, '');
  return slots;
}

/** Formatters add and remove trailing commas. */
function wordsOf(node: SyntaxNode): string[] {
  const leaves = node.findAll(
    ({ children, isComment, kind }) => isComment || children.length === 0 || kind.endsWith('_literal'),
  );
  return leaves.filter(({ isComment, kind }) => !isComment && kind !== ',').map(({ text }) => text);
}
