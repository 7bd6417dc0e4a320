import { expect, test } from 'vitest';
import { splitInlineTests } from '../../src/mutation/inline-tests.ts';

const OLD = 'fn f() -> u8 { 1 }\n';
const NEW = 'fn f() -> u8 { 2 }\n';
const tests = (value: number) => `#[cfg(test)]\nmod tests {\n  #[test]\n  fn t() { assert_eq!(f(), ${value}); }\n}\n`;
const doctest = (value: number) => `/// ${'```'}\n/// assert_eq!(f(), ${value});\n/// ${'```'}\n`;
const python = (value: number, example?: number) =>
  `class A:\n  def f():\n${example ? `    """\n    >>> A.f()\n    ${example}\n    """\n` : ''}    return ${value}\n`;

test.each([
  ['another language', 'a.js', tests(1)],
  ['no tests', 'a.rs', NEW],
  ['code for everything but tests', 'a.rs', `#[cfg(not(test))]\n${NEW}`],
  ['code for tests and more', 'a.rs', `#[cfg(any(test, unix))]\n${NEW}`],
  ['a fenced block that is not Rust', 'a.rs', doctest(1).replace('```', '```text') + NEW],
  ['a docstring with no example', 'a.py', '"""For tests."""\n'],
])('nothing to split in %s', async (_, path, after) => {
  expect(await splitInlineTests(path, '', after)).toBeUndefined();
});

test.each([
  ['a test module', 'a.rs', (code: string, value: number) => code + tests(value)],
  ['a nested test module', 'a.rs', (code: string, value: number) => `mod inner {\n${code}${tests(value)}}\n`],
  [
    'a test with two attributes',
    'a.rs',
    (code: string, value: number) => `#[ignore]\n#[tokio::test]\nfn t() { g(${value}); }\n${code}`,
  ],
  ['a doctest', 'a.rs', (code: string, value: number) => `impl A {\n${doctest(value)}#[inline]\n${code}}\n`],
  ["a crate's doctest", 'a.rs', (code: string, value: number) => doctest(value).replaceAll('///', '//!') + code],
  ['a docstring', 'a.py', (code: string, value: number) => python(code === OLD ? 1 : 2, value)],
])('%s changes sides', async (_, path, fileOf) => {
  expect(await splitInlineTests(path, fileOf(OLD, 1), fileOf(NEW, 2))).toEqual({
    changed: true,
    asInChange: fileOf(OLD, 2),
    asInBase: fileOf(NEW, 1),
  });
});

test.each([
  ['test module', 'a.rs', OLD, NEW + tests(2), `${OLD}\n${tests(2)}`, `${NEW}\n`],
  ['doctest', 'a.rs', OLD, doctest(2) + NEW, doctest(2) + OLD, NEW],
  ['docstring', 'a.py', python(1), python(2, 2), python(1, 2), python(2).replace('return', '""""""\n    return')],
])(
  'a first %s is added to the base, and taken from the change',
  async (_, path, before, after, asInChange, asInBase) => {
    expect(await splitInlineTests(path, before, after)).toEqual({ changed: true, asInChange, asInBase });
  },
);

test('layout, comments and prose do not change a test', async () => {
  const before = doctest(1) + OLD + tests(1);
  const after = `/// Gives one.\n${doctest(1)}${NEW}${tests(1).replace('{ assert', '{\n// Why.\nassert')}`;
  expect(await splitInlineTests('a.rs', before, after)).toEqual({
    changed: false,
    asInChange: before,
    asInBase: after,
  });
});

test('the doctest of a new item stays with it', async () => {
  const after = `${OLD}${doctest(2)}fn g() {}\n`;
  expect(await splitInlineTests('a.rs', OLD, after)).toEqual({ changed: true, asInChange: OLD, asInBase: after });
});
