import { expect, test } from 'vitest';
import { isProse } from '../../src/toolchains/file-kinds.ts';
import { LINES } from '../../src/toolchains/formats.ts';
import { trimScripts } from '../../src/toolchains/node/scripts.ts';

test('code with the name of a document is no prose', () => {
  const documents = ['HISTORY', 'a/LICENSE-MIT', 'CHANGES.txt', 'docs/a.md'];
  expect([...documents, 'src/history.ts', 'app/authors/views.py', 'authors.json'].filter(isProse)).toEqual(documents);
});

test('a build that names a format is no formatter', () => {
  const build = 'tsup src/index.ts --format cjs,esm';
  expect(trimScripts({ build, style: 'clang-format src' }, 'bare')).toEqual({ build, style: 'true' });
});

test("a host with its port continues the value above it in pip's settings", () => {
  expect(LINES.stringify(LINES.parse('trusted-host =\n    pypi.corp:8080'))).toBe('trusted-host=\n    pypi.corp:8080');
});
