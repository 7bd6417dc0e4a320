// Separates tests from the code that shares their file, so that either side's tests can run on the other's code.
import { extname } from 'node:path/posix';
import type { Slots } from '../toolchains/syntax/slots.ts';
import { applyEdits } from '../toolchains/syntax/text-edits.ts';
import { LANGUAGES } from '../toolchains/toolchains.ts';
import { parse } from './parse.ts';

export interface InlineTests {
  /** The tests differ in more than layout and comments. */
  changed: boolean;
  /** The base's code with the change's tests. */
  asInChange: string;
  /** The change's code with the base's tests. */
  asInBase: string;
}

/** A test whose item the other side lacks is left behind. */
export async function splitInlineTests(path: string, before: string, after: string): Promise<InlineTests | undefined> {
  const { syntax } = LANGUAGES.find(({ marks }) => marks.split(' ').includes(extname(path))) ?? {};
  if (!syntax?.inlineTests || !/test|bench|```|>>>/.test(before + after)) return undefined;
  const base = syntax.inlineTests(await parse(syntax, before), before);
  const change = syntax.inlineTests(await parse(syntax, after), after);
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
