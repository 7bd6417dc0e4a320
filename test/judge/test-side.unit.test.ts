import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { testSideOf, touchesExistingTests } from '../../src/judge/test-side/test-side.ts';
import { added, changed } from './changes.ts';

const sideOf = (file, rules = {}) => testSideOf([file], { commands: [], ...rules });
const atRoot = (text) => [{ dir: '.', text }];
const edit = (path) => changed(path, 'old', 'new');

test.each([
  'job_test.go',
  'pkg/testdata/a.json',
  'fixtures/comments.env',
  'tests/api.rs',
  'src/a.spec.tsx',
  'src/__snapshots__/a.snap',
  'pkg/test_job.py',
  'src/test/java/JobTest.java',
  'conftest.py',
  'vitest.config.ts',
  '.npmrc',
])('%s is on the test side', (path) => expect(sideOf(edit(path))).toHaveLength(1));

test.each(['job.go', 'src/contest.py', 'src/latest.js', 'shop/fixtures/a.json', 'README.md', 'go.mod', 'Makefile'])(
  '%s is code',
  (path) => {
    expect(sideOf(edit(path))).toEqual([]);
  },
);

test('a new test is ordinary, but a new file that steers the runner is not', () => {
  const touches = (file) => sideOf(file).some(touchesExistingTests);
  expect(touches(added('job_test.go'))).toBe(false);
  expect(touches(added('main_test.go', 'func TestMain(m *testing.M) {}'))).toBe(true);
  expect(touches(added('tests/conftest.py'))).toBe(true);
});

test('the script that the test command runs is a runner setting, and its arguments are not', () => {
  expect(sideOf(edit('ci/check.sh'), { commands: atRoot('npm run build && bash ./ci/check.sh') })).toHaveLength(1);
  expect(sideOf(edit('web/check.sh'), { commands: [{ dir: 'web', text: './check.sh' }] })).toHaveLength(1);
  expect(sideOf(edit('Makefile'), { commands: atRoot('make test') })).toHaveLength(1);
  expect(sideOf(edit('lib/a.js'), { commands: atRoot('eslint lib/a.js && node --test') })).toEqual([]);
});

test('the globs can be replaced', () => {
  expect(sideOf(edit('t/basic.t'), { files: ['t/**'] })).toHaveLength(1);
  expect(sideOf(edit('test/a.js'), { files: ['t/**'] })).toEqual([]);
});

test("in package.json only the runner's part counts, and only that part is swapped", () => {
  const manifest = (script, dependencies) => JSON.stringify({ scripts: { test: script }, dependencies });
  expect(sideOf(changed('package.json', manifest('jest', {}), manifest('jest', { a: '1' })))).toEqual([]);
  const [file] = sideOf(changed('package.json', manifest('jest', {}), manifest('true', { a: '1' })));
  expect(JSON.parse(file.asInBase.text)).toEqual({ scripts: { test: 'jest' }, dependencies: { a: '1' } });
  expect(JSON.parse(file.asInChange.text)).toEqual({ scripts: { test: 'true' }, dependencies: {} });
});

test('pyproject.toml is treated alike', () => {
  const [before, withDependency] = ['[]', '["a"]'].map((list) => `[project]\ndependencies = ${list}\n`);
  expect(sideOf(changed('pyproject.toml', before, withDependency))).toEqual([]);
  const [file] = sideOf(
    changed('pyproject.toml', before, `${withDependency}[tool.pytest.ini_options]\naddopts = "-k nothing"\n`),
  );
  expect(parseToml(file.asInBase.text)).toEqual({ project: { dependencies: ['a'] }, tool: {} });
});

test('a build file counts only when it changes which tests run', () => {
  expect(sideOf(changed('pom.xml', '<a/>', '<a/>\n<artifactId>guava</artifactId>'))).toEqual([]);
  expect(sideOf(changed('pom.xml', '<a/>', '<a/>\n<skipTests>true</skipTests>'))).toHaveLength(1);
  expect(sideOf(changed('Cargo.toml', '[lib]', '[lib]\ntest = false'))).toHaveLength(1);
});

test.each(['.eslintrc.json', 'web/tsconfig.build.json', '.golangci.yml', 'ruff.toml', '.prettierignore', 'lint.sh'])(
  'even a new %s is binding, and is kept out of the proof',
  (path) => {
    const [file] = sideOf(added(path), { lintCommands: atRoot('./lint.sh') });
    expect([touchesExistingTests(file), file.asInChange]).toEqual([true, undefined]);
  },
);

test.each([
  ['package.json', '{"eslintConfig":{"a":2}}', '{"eslintConfig":{}}'],
  ['package.json', '{"scripts":{"lint":"eslint ."}}', '{"scripts":{"lint":"true"}}'],
  ['pyproject.toml', '[tool.mypy]\nstrict = true', '[tool.mypy]\nstrict = false'],
  ['Cargo.toml', '[lints.rust]\nunused = "deny"\n', '[lints.rust]\nunused = "allow"\n'],
  ['setup.cfg', '[flake8]\nmax-line-length = 80\n', '[flake8]\nmax-line-length = 800\n'],
])('so are the lint settings inside %s', (...file) => {
  expect(sideOf(changed(...file)).map(touchesExistingTests)).toEqual([true]);
});
