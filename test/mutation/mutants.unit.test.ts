import vm from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyze } from '../../src/mutation/mutants.ts';
import { branchesIn, FILES, mutatedLines } from './analysis.ts';

const SEED = { seed: 20_262, numRuns: 15 };

/** An extension, a line, one of its mutants, and the function's return type. */
const EXAMPLES: [string, string, string, string?][] = [
  ['js', 'if (a < b) g();', 'if (!(a < b)) g();'],
  ['js', 'return a < b;', 'return a >= b;'],
  ['js', 'return a+-b;', 'return a- -b;'],
  ['js', 'return g(a);', 'return !(g(a));'],
  ['js', 'this.a = b;', 'if (false) this.a = b;'],
  ['js', 'const c = g(a);', 'const c = undefined;'],
  ['js', 'if (a) g(); else h();', 'if (a) { if (false) g(); } else h();'],
  ['js', 'while (g()) h();', 'while (false && (g())) h();'],
  ['js', "throw new Error('no');", "if (false) throw new Error('no');"],
  ['js', 'return /^a+$/i.test(a);', 'return /(?!)/i.test(a);'],
  ['js', 'return 10n;', 'return 0n;'],
  ['ts', 'return g(a);', 'return undefined as never;'],
  ['tsx', 'return <b>Hello</b>;', 'return <b>mutant</b>;'],
  ['py', 'return a if a not in b else b', 'return a if not (a not in b) else b'],
  ['py', 'return a is not None', 'return a is None'],
  ['py', 'self.a = b', 'self.a = None'],
  ['py', 'raise KeyError(a)', 'pass'],
  ['py', 'g(f"at {a}")', 'g(f"mutant{a}")'],
  ['py', 'for c in a: g(c)', 'for c in []: g(c)'],
  ['go', 'g(a)', 'if false { g(a) }'],
  ['go', 'return g(a)', 'return 1 + (g(a))'],
  ['go', 'return 0, err', 'if true { return 0, nil }; return 0, err', '(int, error)'],
  ['go', 'return g(a)', 'if true { return *new(T), nil }; return g(a)', '(t T, err error)'],
  ['go', 'c := fmt.Sprintf("%d of %5.2f", a, b)', 'c := fmt.Sprintf("mutant%d%5.2f", a, b)'],
  ['go', 'c := a / 2', 'c := a / 3'],
  ['go', 'c := g(a)', 'if true { panic("mutant") }; c := g(a)'],
  ['rs', 'g(a)?;', 'if false { g(a)?; }'],
  ['rs', 'g(a)', 'if true { None } else { g(a) }', 'Option<T>'],
  ['rs', 'match a { A => g(), _ => b }', 'match a { A if false => g(), _ => b }'],
  ['rs', 'match a { A => g(), B => b }', 'match a { A => 1 ^ (g()), B => b }'],
  ['rs', 'let c = a.is_empty();', 'let c = !(a.is_empty());'],
  ['rs', 'assert!(a == 2u8);', 'assert!(a != 2u8);'],
  ['rs', 'let c = r#"a"#;', 'let c = r#"mutant"#;'],
  ['java', 'return g(a);', 'return null;', 'List<A>'],
  ['java', 'if (a > b) throw new E();', 'if (a > b) if (false) throw new E();'],
  ['java', 'g(1.5f);', 'g(0.0f);'],
  ['c', 'return g(a);', 'return !(g(a));'],
  ['c', 'return g(a);', 'return 0;', 'char *'],
  ['c', "*a = 'x';", "*a = '~';"],
];

test.each(EXAMPLES)('%s: `%s` becomes `%s`', async (extension, line, mutated, type) => {
  expect(await mutatedLines(`a.${extension}`, FILES[extension]([line], type))).toContain(mutated);
});

test.each([
  ['go', 'c := make([]int, a, 64)', '64'],
  ['go', 'return 0, err', '0,', '(int, error)'],
  ['rs', 'let c = Vec::with_capacity(64);', '64'],
  ['rs', 'let c = a.0.expect("why");', 'a.0.expect("why")'],
  ['c', 'char c[64] = "a";', '64'],
  ['js', "g(a, console.log('why'));", "'why'"],
])('%s: no mutant of `%s` touches %s', async (extension, line, kept, type) => {
  const lines = await mutatedLines(`a.${extension}`, FILES[extension]([line], type));
  expect(lines).not.toEqual([]);
  expect(lines.filter((mutated) => !mutated.includes(kept))).toEqual([]);
});

test.each([
  ['return a, ErrTooLarge', false],
  ['return a, fmt.Errorf(b)', false],
  ['return a, err', true],
])('go: in `%s`, the value beside the error is worth a mutant: %s', async (line, isWorthIt) => {
  const lines = (await mutatedLines('a.go', FILES.go([line], '(T, error)'))).join('\n');
  expect(lines).toContain('return a, nil');
  expect(lines.includes('*new(T)')).toBe(isWorthIt);
});

test.each([
  ['js', ['if (a ||', 'b ||', 'c) g();'], '!(b) ||'],
  ['py', ['if (a or', 'b or', 'c): g()'], 'not (b) or'],
  ['go', ['if a ||', 'b ||', 'c { g() }'], '!(b) ||'],
])('%s: a line that is added to a long condition is negated by itself', async (extension, lines, mutated) => {
  const [before, after] = [FILES[extension](lines.toSpliced(1, 1)), FILES[extension](lines)];
  const [{ mutants }] = await branchesIn(`a.${extension}`, before, after);
  expect(mutants[0].after.trim()).toBe(mutated);
});

test('a test of values catches what a test of types does not', async () => {
  const [multiply, ...others] = await branchesIn('a.js', '', 'exports.multiply = (a, b) => a * b;\n');
  const results = multiply.mutants.map((mutant) => {
    const exports = {};
    vm.runInNewContext(mutant.apply(), { exports });
    return exports.multiply(2, 3);
  });
  expect([results, others]).toEqual([[5], []]);
});

test('the first mutants differ in kind and line, and there are at most eight', async () => {
  const lines = ['if (a) b = 1;', 'if (b) a = 2;', 'if (c) c = 3;', 'g();', 'h();', 'a = a + b;', 'return g(a);'];
  const [{ mutants }] = await branchesIn('a.js', '', FILES.js(lines));
  const firstFour = mutants.slice(0, 4);
  expect([mutants.length, mutants[0].kind]).toEqual([8, 'negated condition']);
  expect(new Set(firstFour.map(({ kind }) => kind)).size).toBe(4);
  expect(new Set(firstFour.map(({ line }) => line)).size).toBe(4);
});

test('a huge line is clipped for show, and mutated whole', async () => {
  const text = `const list = [${'a, '.repeat(2000)}true];`;
  const [{ mutants }] = await branchesIn('a.js', '', text);
  expect(mutants[0].before.length).toBeLessThan(1000);
  expect(mutants[0].apply()).toBe(text.replace('true', 'false'));
});

test.each(Object.keys(FILES))('%s: every mutant parses, and differs only on a changed line', async (extension) => {
  const statements = EXAMPLES.filter(([each]) => each === extension || (each === 'js' && extension.startsWith('ts')))
    .map(([, line]) => line)
    // Rust allows an expression without a semicolon only at the end.
    .map((line) => (extension === 'rs' && line.endsWith(')') ? `${line};` : line));
  const body = fc.uniqueArray(fc.record({ line: fc.constantFrom(...statements), isNew: fc.boolean() }), {
    selector: ({ line }) => line,
    minLength: 2,
  });
  const property = fc.asyncProperty(body, fc.constantFrom('\n', '\r\n'), async (lines, lineBreak) => {
    fc.pre(lines.some(({ isNew }) => isNew) && !lines.every(({ isNew }) => isNew));
    const fileOf = (chosen: typeof lines) =>
      FILES[extension](chosen.map(({ line }) => line)).replaceAll('\n', lineBreak);
    const [path, before, after] = [`a.${extension}`, fileOf(lines.filter(({ isNew }) => !isNew)), fileOf(lines)];
    const mutants = (await branchesIn(path, before, after)).flatMap((changed) => changed.mutants);
    expect(mutants).not.toEqual([]);
    for (const mutant of mutants) {
      expect(lines).toContainEqual({ line: mutant.before.trim(), isNew: true });
      expect(mutant.after).not.toBe(mutant.before);
      expect(mutant.apply().split(lineBreak)).toEqual(after.split(lineBreak).with(mutant.line - 1, mutant.after));
      expect((await analyze({ path, before: '', after: mutant.apply() })).parsed).toBeDefined();
    }
  });
  await fc.assert(property, SEED);
});
