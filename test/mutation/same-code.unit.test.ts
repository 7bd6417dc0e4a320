import { expect, test } from 'vitest';
import { isSameCode } from '../../src/mutation/same-code.ts';

test.each([
  ['a.js', '// Old.\nf(1, /* one */ 2);', '/** New. */\nf(\n  1, 2\n);\n'],
  [
    'a.go',
    'package a\n\n// F is old.\nfunc F() {}\n',
    'package a\n\n// F is new.\n// And long.\nfunc F() {} //nolint\n',
  ],
  ['a.py', 'def f():\n  "Old."\n  return 1\n', 'def f():\n  "New."\n  # One.\n  return 1\n'],
  ['a.rs', '/// Old.\nfn f() {}\n', '//! All.\n/// New.\nfn f() {}\n'],
  ['a.c', '/* Old. */\nint a = 1;\n', 'int a  =  1; // New.\n'],
])('%s: comments and layout are not code', async (path, before, after) => {
  expect(await isSameCode({ path, before, after })).toBe(true);
});

test.each([
  ['an import', 'a.js', "import a from 'a';", "import a from 'b';"],
  ['logging', 'a.js', 'console.log(1);', 'console.log(2);'],
  ['a space in a string', 'a.js', 'f(`a b`);', 'f(`a  b`);'],
  ['a line break that ends a statement', 'a.js', 'function f() { return a; }', 'function f() { return\na; }'],
  ['indentation', 'a.py', 'if a:\n  f()\n  g()\n', 'if a:\n  f()\ng()\n'],
  ['a string that runs code', 'a.py', 'f"{a()}"\n', 'f"{b()}"\n'],
  ['a directive', 'a.go', '//go:build linux\npackage a\n', '//go:build never\npackage a\n'],
  ['C inside Go', 'a.go', 'package a\n// int a = 1;\nimport "C"\n', 'package a\n// int a = 2;\nimport "C"\n'],
  ['what does not parse', 'a.js', '((( // a', '((( // b'],
  ['a language with no parser', 'a.rb', '# a', '# b'],
])('%s counts', async (_, path, before, after) => {
  expect(await isSameCode({ path, before, after })).toBe(false);
});
