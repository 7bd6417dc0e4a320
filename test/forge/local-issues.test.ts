import path from 'node:path';
import { expect, test } from 'vitest';
import { readIssueFile } from '../../src/forge/local/issues.ts';
import { parseTarget } from '../../src/run/target.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

function read(content) {
  const dir = scratchDir();
  writeFiles(dir, { '7-x.md': content });
  return readIssueFile(path.join(dir, '7-x.md'));
}

test.each([
  ['clean', '# Größe 大小\n\nThe body.\n'],
  ['a BOM and CRLF', '\uFEFF# Größe 大小\r\n\r\nThe body.\r\n'],
  ['UTF-16', Buffer.from('\uFEFF# Größe 大小\r\n\r\nThe body.', 'utf16le')],
  ['front matter', '---\n# not the title\nauthor: x\n---\n\n## Größe 大小 ##\nThe body.'],
  ['a title in the front matter', '---\ntitle: Größe 大小\n---\nThe body.'],
  ['a no-break space, as copied from a page', '#\u00A0Größe 大小\n\nThe body.'],
  ['a comment in the heading', '# Größe 大小 <!-- hidden -->\nThe body.'],
  ['an underlined heading', '\n\nGröße 大小\n=====\n\nThe body.'],
])('an issue file: %s', (_, content) => {
  expect(read(content)).toMatchObject({ id: '7', title: 'Größe 大小', body: 'The body.', open: true });
});

test('a heading in a comment or a code block is not the title', () => {
  expect(read('<!--\n# Template\n-->\n```sh\n# comment\n```\n# Real\n').title).toBe('Real');
});

test('front matter gives labels and state', () => {
  expect(read('---\nlabels: bug, p1\nstate: Closed\ndraft: true\n---\n# T')).toMatchObject({
    labels: ['bug', 'p1', 'draft'],
    open: false,
  });
});

test('an empty file and broken front matter are refused by name', () => {
  expect(() => read(' \n')).toThrow(/7-x.md is empty/);
  expect(() => read('---\ntitle: a: b\n---\n')).toThrow(/front matter of .*7-x.md/);
});

test('an issue is named by number, address or file', () => {
  const root = scratchDir();
  writeFiles(root, {
    '.autoresearch/issues/issue-021-x.md': '# T',
    '.autoresearch/issues/210.md': '# T',
    'My Idea.md': '# T',
  });
  const parse = (argument) => parseTarget(argument, root, root);
  expect(parse('#21')).toEqual({ id: '21', file: path.join(root, '.autoresearch/issues/issue-021-x.md') });
  expect(parse('2')).toEqual({ id: '2' });
  expect(parse('https://example.com/a/b/issues/21#issuecomment-1')).toEqual({
    id: '21',
    url: 'https://example.com/a/b/issues/21',
  });
  expect(parse('My Idea.md')).toMatchObject({ id: 'my-idea' });
  expect(() => parse('stauts')).toThrow(/not an issue number/);
  writeFiles(root, { '.autoresearch/issues/21-y.md': '# T' });
  expect(() => parse('21')).toThrow(/more than one file/);
});
