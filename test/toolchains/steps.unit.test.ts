import { expect, test } from 'vitest';
import { node } from '../../src/toolchains/node/kind.ts';
import { alwaysCalls, trimScripts } from '../../src/toolchains/node/scripts.ts';
import { trimSteps } from '../../src/toolchains/steps.ts';

test.each([
  ['eslint . && vitest run', 'vitest run', 'vitest run'],
  ['tsc && mocha && tsd', '{ tsc || true; } && mocha', 'mocha'],
  ['cd app && ruff check && pytest -k "a && b"', 'cd app && pytest -k "a && b"', 'cd app && pytest -k "a && b"'],
  ['vitest run --coverage', 'vitest run --coverage', 'vitest run'],
  ['shellcheck *.sh && ./check', './check', './check'],
  ['./prepare && ./check', './prepare && ./check', './prepare && ./check'],
  ['if true; then eslint . && jest; fi', 'if true; then eslint . && jest; fi', 'if true; then eslint . && jest; fi'],
])('the steps of `%s`', (command, lenient, bare) => {
  expect([trimSteps(command, 'lenient'), trimSteps(command, 'bare')]).toEqual([lenient, bare]);
});

const SCRIPTS = {
  lint: 'node style.js',
  build: 'tsc',
  pretest: 'npm run build',
  test: 'npm run lint && npm run unit',
  unit: 'jest',
  posttest: 'codecov',
};

test('the scripts of a package are followed to its runner', () => {
  const common = { lint: 'true', test: 'npm run unit', unit: 'jest', posttest: 'true' };
  expect(trimScripts(SCRIPTS, 'lenient')).toMatchObject({ ...common, pretest: '{ npm run build; } || true' });
  expect(trimScripts(SCRIPTS, 'bare')).toMatchObject({ ...common, pretest: 'true' });
});

test.each([
  [SCRIPTS, true],
  [{ lint: 'eslint', pretest: 'npm run lint', test: 'jest' }, true],
  [{ lint: 'eslint', test: 'jest' }, false],
  [{ lint: 'eslint', test: 'npm run lint || true; jest' }, false],
  [{ lint: 'eslint', test: 'npm test' }, false],
])('whether the tests of %j cannot pass unless the linter has: %s', (scripts, expected) => {
  expect(alwaysCalls('npm test', 'lint', scripts)).toBe(expected);
});

test('trimming a script leaves the rest of package.json as it is laid out', async () => {
  const manifest = (test) =>
    `{\n\t"files": ["a\\"b", "c"],\n\t"scripts": { "start": "node .", "test": "${test}" }\n}\n`;
  const { files } = await node.trim('npm test', 'bare', async () => manifest('eslint && mocha'));
  expect(files).toEqual({ 'package.json': manifest('mocha') });
});
