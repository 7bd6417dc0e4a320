import { expect, test } from 'vitest';
import { issueText, visibleText } from '../../src/pipeline/issue-text.ts';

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
])('%j loses what is hidden', (source, visible) => expect(visibleText(source)).toBe(visible));

test.each([
  '```html\n<!-- part of the bug -->\na\u200Bb\n```',
  '    <!-- indented code -->',
  'use `<!-- this -->` here',
  '- item\n  ~~~\n  <!-- in a list -->\n  ~~~',
  'see [the spec][1]\n\n[1]: https://example.com',
  'می\u200Cخواهم 👩\u200D💻 ❤️',
])('%j stays whole', (source) => expect(visibleText(source)).toBe(source));

test('images and cuts are owned up to', () => {
  const caveats = (body) => issueText({ title: 'T', body, comments: [] }).caveats;
  expect(caveats('plain')).toEqual([]);
  expect(caveats('![shot](a.png)')).toEqual([expect.stringContaining('did not see')]);
  expect(caveats('<img src="a.png">')).toHaveLength(1);
  expect(caveats('log\n'.repeat(80_000))).toEqual([]);
  expect(caveats('log\n'.repeat(200_000))).toEqual([expect.stringContaining('cut')]);
});
