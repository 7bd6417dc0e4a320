import { expect, test } from 'vitest';
import { analyze } from '../../src/mutation/mutants.ts';
import { isSampleCode } from '../../src/toolchains/file-kinds.ts';
import { branchesIn } from './analysis.ts';

const ADD = 'exports.add = (a, b) => a + b;\n';
const MULTIPLY = 'exports.multiply = (a, b) => a * b;\n';

test.each([
  ['README.md', '', '# a', 'no code'],
  ['Makefile', '', 'all:', 'no code'],
  ['index.d.ts', '', 'export const a = 1;', 'no code'],
  ['vitest.config.ts', '', 'export default { a: 1 };', 'no code'],
  ['app.config.ts', '', 'export default { a: 1 };', 'syntax'],
  ['a.rb', '', 'puts 1', 'text'],
  ['bin/run', '', '#!/usr/bin/env bash\nls', 'text'],
  ['bin/run', '', '#!/usr/bin/python3\nmain()', 'syntax'],
  ['broken.js', ADD, `${ADD}function (((`, 'text'],
  ['unclosed.js', '', 'function f() { return 1;', 'text'],
  ['deep.js', '', `f(${'['.repeat(8000)}${']'.repeat(8000)});`, 'text'],
  ['broken-elsewhere.js', `${ADD}a b;\n`, `${MULTIPLY}a b;\n`, 'syntax'],
  ['macros.c', '', 'API static char *f(int a) { return g(a + 1); }', 'syntax'],
  ['empty.rs', '', '', 'syntax'],
])('how %s is read', async (path, before, after, expected) => {
  const analysis = await analyze({ path, before, after });
  expect(analysis?.parsed ? 'syntax' : analysis ? 'text' : 'no code').toBe(expected);
});

test.each([
  [
    'a.js',
    'exports.f = () => 1;\nconst g = function () { return 1; };\nmodule.exports = (a) => a * 2;',
    ['f', 'g', 'module.exports'],
  ],
  ['a.js', 'function f(list) { const g = () => 1; return list.map((a) => a + g()); }', ['f', 'f.g']],
  ['a.js', 'P.prototype.parse = function () { go(); };\nexport default () => 1;', ['P.parse', 'default']],
  ['a.js', "const limit = 3;\napp.get('/', () => limit + 1);", ['the top level']],
  [
    'a.ts',
    'export class P extends Q { size: number; parse(): void { go(); } stop = () => halt(); }',
    ['P.parse', 'P.stop'],
  ],
  ['a.js', 'module.exports = { f() { go(); }, g: () => 1 };', ['f', 'g']],
  ['a.ts', 'export const f: Maker = <T>(a: T) => [a];', ['f']],
  ['a.py', 'class P(Q):\n  """Doc."""\n  @property\n  def size(self):\n    return 1\n', ['P.size']],
  [
    'a.go',
    'package a\nfunc (p *P[T]) Parse() { go func() { f() }() }\nvar g = func() int { return 1 }',
    ['P.Parse', 'g'],
  ],
  ['a.rs', 'mod m { impl<T> Show for P<T> { fn show(&self) -> u8 { 1 } } }', ['m.P.show']],
  ['A.java', 'class A { private int n; A() { go(); } interface B { void g(); } }', ['A.A']],
  ['a.c', 'static char *name(void);\nstatic char *name(void) { return "a"; }', ['name']],
])('the units of %s: %s', async (path, text, names) => {
  expect([...new Set((await branchesIn(path, '', text)).map(({ name }) => name))]).toEqual(names);
});

test.each([
  ['a comment', 'a.js', ADD, `// Adds.\n${ADD.trim()} /* two */\n`],
  [
    'formatting',
    'a.js',
    "var f = a => { if (a) g('x', a) }",
    'const f = (a) => {\n  if (a) {\n    g(\n      "x",\n      a,\n    );\n  }\n};\n',
  ],
  ['a release', 'a.py', '__version__ = "1.2.0"\n', '__version__ = "1.3.0"\n'],
  ['line endings', 'a.js', 'f(`a\nb`);\n', '\uFEFFf(`a\r\nb`);\r\n'],
  ['a moved function', 'a.js', ADD + MULTIPLY, MULTIPLY + ADD],
  ['a deleted function', 'a.js', ADD + MULTIPLY, ADD],
  [
    'imports and exports',
    'a.js',
    '',
    "'use strict';\nconst { a } = require('a');\nimport b from 'b';\nmodule.exports = { a, b: b };\nexports.a = a;",
  ],
  [
    'logging',
    'a.js',
    'function f(a) { go(); }',
    "function f(a) { console.log(a + 1); if (a > 1) this.logger.warn('big'); go(); }",
  ],
  [
    'printing in a debug build',
    'a.c',
    'void f() {\n  g();\n}\n',
    'void f() {\n#if DEBUG > 0\n  printf("in f");\n#endif\n  g();\n}\n',
  ],
  ['a function that only logs', 'a.js', '', 'function warn(text) { console.warn(text); }'],
  ['types', 'a.ts', 'function f(a) { return a; }', "type A = 'a';\nexport function f<T>(a?: A): T { return a! as T; }"],
  [
    'docstrings and annotations',
    'a.py',
    'def f(a):\n  return a\n',
    'import b\ndef f(a: int) -> int:\n  """Doc."""\n  log.info("%s", a)\n  return a\n',
  ],
  [
    'types and logging',
    'a.go',
    'package a\nfunc f() { g() }',
    'package a\nimport "log"\ntype T struct{ a [2]int }\nfunc f() { log.Printf("%d", 1); g() }',
  ],
  [
    'inline tests',
    'a.rs',
    '',
    '#[cfg(test)]\nmod tests { fn a() -> u8 { 1 } }\n#[test]\n#[ignore]\nfn b() { assert!(true); }',
  ],
  [
    'annotations',
    'A.java',
    'class A { void f() { g(); } }',
    'class A { @Override public void f() { LOG.debug("a"); g(); } }',
  ],
  [
    'directives',
    'a.h',
    '',
    '#ifndef A_H\n#define A_H\n#include <b.h>\n#ifdef __cplusplus\nextern "C" {\n#endif\nint f(int a);\n#ifdef __cplusplus\n}\n#endif\n#endif\n',
  ],
])('%s is no change (%s)', async (_, path, before, after) => {
  expect(await branchesIn(path, before, after)).toEqual([]);
});

test.each([
  ['an inserted line', 'a.js', 'function f() {\n  g(2);\n}', 'function f() {\n  g(1);\n  g(2);\n}', [2]],
  [
    'a line that lost a part',
    'a.js',
    'function f() {\n  g();\n  return a && b;\n}',
    'function f() {\n  g();\n  return a;\n}',
    [3],
  ],
  [
    'a new condition around old lines',
    'a.js',
    'function f() {\n  g(1);\n}',
    'function f() {\n  if (a) {\n    g(1);\n  }\n}',
    [2],
  ],
  ['one line of a condition', 'a.js', 'if (\n  a &&\n  b > 1\n) g();', 'if (\n  a &&\n  b > 2\n) g();', [3]],
  ['one line of a string', 'a.js', 'f(`a\nb\nc`);', 'f(`a\nB\nc`);', [2]],
  ['moved parentheses', 'a.js', 'f = () => (a + b) * c;', 'f = () => a + b * c;', [1]],
  ['a statement that left its block', 'a.py', 'if a:\n  f()\n  g()\n', 'if a:\n  f()\ng()\n', [3]],
  ['the other end of a slice', 'a.py', 'b = a[1:]', 'b = a[:1]', [1]],
  ['printing in any build', 'a.c', '', 'void f() {\n#ifndef DEBUG\n  printf("a");\n#endif\n}\n', [3]],
  ['a push to a list named log', 'a.js', '', 'log.push(a);', [1]],
  ['work in the condition of logging', 'a.js', '', 'if (!save()) console.log(1);', [1]],
  ['a deleted line', 'a.js', 'function f() {\n  g(1);\n  h(2);\n}', 'function f() {\n  h(2);\n}', [2]],
  ['a new name', 'a.js', 'function f() {\n  g(1);\n  h(2);\n}', 'function e() {\n  g(1);\n  h(2);\n}', [2, 3]],
  [
    'one of two overloads',
    'A.java',
    'class A {\nint f() { return 1; }\n}',
    'class A {\nint f(int a) { return a; }\nint f() { return 1; }\n}',
    [2],
  ],
])('the mutated lines of %s', async (_, path, before, after, lines) => {
  const mutants = (await branchesIn(path, before, after)).flatMap((branch) => branch.mutants);
  expect([...new Set(mutants.map(({ line }) => line))].sort()).toEqual(lines);
});

test("a function's source ignores comments and its neighbors", async () => {
  const [plain] = await branchesIn('a.js', '', 'function f() {\n  return 1;\n}');
  const [noted] = await branchesIn('a.js', ADD, `${ADD}function f() {\n  // One.\n  return 1; // Not two.\n}`);
  expect([plain?.source, noted?.source]).toEqual(Array(2).fill('function f() {\n  return 1;\n}'));
});

test.each([
  ['a.js', 'x = "é😀";', 'y = a * b;'],
  ['a.py', 'x = "é😀"', 'y = a * b'],
  ['a.go', 'var x = "é😀"', 'var y = a * b'],
])('a byte order mark, CRLF and wide characters keep their place in %s', async (path, first, second) => {
  const before = `\uFEFF${first}\r\n`;
  const [changed] = await branchesIn(path, before, `${before}${second}\r\n`);
  expect(changed?.mutants).toMatchObject([{ line: 2, before: second, after: second.replace('*', '+') }]);
  expect(changed?.mutants[0]?.apply()).toBe(`${before}${second.replace('*', '+')}\r\n`);
});

test('examples, benchmarks and fuzz targets are told from a product that has such a folder', () => {
  const samples = [
    'examples/a.js',
    'bench/a.js',
    'fuzz/fuzz_targets/a.rs',
    'crates/a/benches/b.rs',
    'demo/a.js',
    'src/a.bench.ts',
  ];
  const product = [
    'src/main/java/com/example/A.java',
    'lib/bench/a.js',
    'a/src/examples/b.rs',
    'benchmark.go',
    'src/bench.ts',
  ];
  expect([...samples, ...product].filter(isSampleCode)).toEqual(samples);
});

test.each([
  ['a.js', 'app.use(auth);\napp.listen();\n', 'app.listen();\n', true],
  ['a.js', 'class E extends Error {}', 'class E extends TypeError {}', true],
  ['a.py', 'class V(Login, View):\n  pass\n', 'class V(View):\n  pass\n', true],
  ['a.py', '@frozen\nclass V:\n  pass\n', 'class V:\n  pass\n', true],
  ['a.sh', 'check_login\ndeploy\n', 'deploy\n', true],
  ['a.sh', 'namespace=test\n', 'namespace=prod\n', true],
  ['a.rb', 'def f\n  package.price = 1\nend\n', 'def f\n  package.price = 0\nend\n', true],
  ['a.ts', 'class E extends Error {}', 'class E /* Ours. */\n  extends Error {}\nclass F extends E {}', false],
  ['a.js', `const a = require('a');\n${ADD}${MULTIPLY}`, ADD, false],
  ['a.rb', "require 'a'\ndef f\n  1\nend\n", '', false],
])('%s: whether %j becoming %j changes code: %s', async (path, before, after, expected) => {
  const { branches, changesElsewhere } = await analyze({ path, before, after });
  expect(branches.length > 0 || changesElsewhere).toBe(expected);
});
