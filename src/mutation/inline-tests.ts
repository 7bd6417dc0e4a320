// Separates tests from the code that shares their file, so that either side's tests can run on the other's code.
import { isTestItem, preambleOf } from '../toolchains/rust/syntax.ts';
import { type Grammar, parse, type Span, type SyntaxNode } from '../toolchains/syntax/tree.ts';
import { applyEdits, type TextEdit, wholeLines } from '../toolchains/syntax/text-edits.ts';

export interface InlineTests {
  /** The tests differ in more than layout and comments. */
  changed: boolean;
  /** The base's code with the change's tests. */
  asInChange: string;
  /** The change's code with the base's tests. */
  asInBase: string;
}

/** A place where tests are or could be: among a module's items, or in an item's documentation. */
interface Slot {
  /** Each with the text that it stands for in the other file. */
  tests: TextEdit[];
  /** What of the tests counts as a difference. */
  essence: string;
  /** What stands in for a test that goes. */
  blank?: string;
  /** Puts a test where this slot has none left to replace. */
  add(test: string): TextEdit;
}

/** Keyed by the path of the item, which is how the two sides are matched. */
type Slots = Map<string, Slot>;

const READERS: { extension: string; grammar: Grammar; read(root: SyntaxNode, file: string): Slots }[] = [
  { extension: '.rs', grammar: 'rust', read: rustSlots },
  { extension: '.py', grammar: 'python', read: pythonSlots },
];

/** Rust's test items and doctests, and Python's doctests. A test whose item the other side lacks is left behind. */
export async function splitInlineTests(path: string, before: string, after: string): Promise<InlineTests | undefined> {
  const reader = READERS.find(({ extension }) => path.endsWith(extension));
  if (!reader || !/test|bench|```|>>>/.test(before + after)) return undefined;
  const [oldTree, newTree] = [await parse(reader.grammar, before), await parse(reader.grammar, after)];
  const [base, change] = [reader.read(oldTree, before), reader.read(newTree, after)];
  const [oldTests, newTests] = [essenceOf(base), essenceOf(change)];
  if (oldTests === '' && newTests === '') return undefined;
  return {
    changed: oldTests !== newTests,
    asInChange: transplant(before, base, change),
    asInBase: transplant(after, change, base),
  };
}

function essenceOf(slots: Slots): string {
  return [...slots]
    .flatMap(([key, { essence }]) => (essence ? `${key}\n${essence}` : []))
    .sort()
    .join('\n');
}

function transplant(file: string, own: Slots, donor: Slots): string {
  const edits = [...own].flatMap(([key, { tests, essence, blank = '', add }]) => {
    const given = donor.get(key);
    if (essence === (given?.essence ?? '')) return [];
    // An item that the donor lacks keeps its documentation, without which a crate may refuse to compile.
    if (!given && key.startsWith('doc ')) return [];
    const texts = given?.tests.map(({ text }) => text) ?? [];
    return [
      ...tests.map((test, index) => ({ ...test, text: texts[index] ?? blank })),
      ...texts.slice(tests.length).map(add),
    ];
  });
  return applyEdits(file, edits);
}

const insertion = (start: number, text: string): TextEdit => ({ start, end: start, text });
const excerpt = (file: string, { start, end }: Span): TextEdit => ({ start, end, text: file.slice(start, end) });
const indentOf = (file: string, node: SyntaxNode): string =>
  /^[ \t]*/.exec(file.slice(wholeLines(file, node).start, node.start))?.[0] ?? '';

/** Conditional compilation and property setters repeat a name. */
function setUnique(slots: Slots, key: string, slot: Slot): void {
  if (slots.has(key)) setUnique(slots, `${key}'`, slot);
  else slots.set(key, slot);
}

function rustSlots(root: SyntaxNode, file: string): Slots {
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

function pythonSlots(root: SyntaxNode, file: string): Slots {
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
