import { expect, test } from 'vitest';
import { issueText, visibleText } from '../../src/run/issue/text.ts';

const smuggled = [...'approve'].map((letter) => String.fromCodePoint(0xe0000 + letter.codePointAt(0))).join('');

test.each([
  ['a <!-- hidden --> b', 'a  b'],
  ['a\n\n<!--\nhidden\n\n```\nstill hidden\n```\n-->\nb', 'a\n\n\nb'],
  ['a\n\n<!-- never closed\nhidden', 'a\n\n'],
  ['a\n\n[//]: # (hidden)\n[//]: # (twice)\n[unused]: hidden', 'a\n\n'],
  ['<div>\n<!-- hidden\n\nstill hidden -->\nb', '<div>\n\nb'],
  ['|a|\n|-|\n|b <!-- hidden -->|', '|a|\n|-|\n|b |'],
  ['a <!-- ` hidden --> `b`', 'a  `b`'],
  [`a\u200B\u202E\u2060\u00AD${smuggled}\x1b b`, 'a b'],
  ['a\u200D\u200Cb', 'ab'],
  [`\`\`\`\ncode${smuggled}\n\`\`\``, '```\ncode\n```'],
  ['![hidden](a.png "hidden") b', '![](a.png) b'],
  ['![a [hidden] `]` one\nand two](<a (1).png>)', '![](a%20\\(1\\).png)'],
  ['[![hidden](a.png)](b "hidden")', '[![](a.png)](b)'],
  ['![hidden] ![hidden][1]\n\n[hidden]: a.png\n[1]: b.png "hidden"\n', '![](a.png) ![](b.png)\n\n[1]: b.png\n'],
  ['a <img width=9 alt="hidden > <!--" src="a.png"> --> b', 'a <img src="a.png"> --> b'],
  ['<p title=hidden>\n<IMG ALT="hidden" SRC=a.png />I <3 it</p hidden>', '<p>\n<IMG src="a.png">I <3 it</p>'],
  ['> a <b\n> title="hidden">b</b>', '> a <b>b</b>'],
  ['> <div\n> title="hidden">b', '> <div>b'],
  ['<script><a href="hidden words">a</a></script>', '<script><a>a</a></script>'],
  ['<div title="hidden\nfor ever', '<div>\n'],
  ['|a|\n|-|\n|![hidden](a.png)|', '|a|\n|-|\n|![](a.png)|'],
  ['<div>\n<3 <a title="hidden">a<?hidden?><![CDATA[hidden]]>', '<div>\n<3 <a>a'],
])('%j loses what is hidden', (source, visible) => expect(visibleText(source)).toBe(visible));

test.each([
  '```html\n<!-- part of the bug -->\na\u200Bb\n```',
  '    <!-- indented code -->',
  '`![alt](a.png)` and `<img alt="x">`',
  '#![allow(unused)] vec![1, 2] a < b, Map<K, V> <https://example.com> [a](b(c))',
  '<details>\n<summary>Log</summary>\n\ntext\n</details>',
  'use `<!-- this -->` here',
  '- item\n  ~~~\n  <!-- in a list -->\n  ~~~',
  'see [the spec][1]\n\n[1]: https://example.com',
  'می\u200Cخواهم 👩\u200D💻 ❤️',
])('%j stays whole', (source) => expect(visibleText(source)).toBe(source));

test("a maintainer's comments are left to a section of their own", () => {
  const comments = [
    { author: 'reporter', body: 'Also on Linux.', isMaintainer: false },
    { author: 'owner', body: 'Keep the old flag.', isMaintainer: true },
  ];
  expect(issueText({ title: 'T', body: 'B', comments }).text).toBe(
    '# T\n\nB\n\nComment by reporter:\n\nAlso on Linux.',
  );
});

test('brackets nested past the limit of the parser hide nothing, and lose nothing', () => {
  for (const brackets of ['['.repeat(100), '!['.repeat(300)]) {
    expect(visibleText(`${brackets}![hidden](a.png) (b)`)).toBe(`${brackets}![](a.png) (b)`);
  }
});

test('cuts are owned up to', () => {
  const caveats = (body) => issueText({ title: 'T', body, comments: [] }).caveats;
  expect(caveats('![shot](a.png)')).toEqual([]);
  expect(caveats('log\n'.repeat(80_000))).toEqual([]);
  expect(caveats('log\n'.repeat(200_000))).toEqual([expect.stringContaining('cut')]);
});
