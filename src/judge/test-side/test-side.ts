// Tells a change's test side (tests, their data, and the settings of the runner and the linters) from its code.

import path from 'node:path';
import { isEqual } from 'es-toolkit';
import type { ChangedFile, Content } from '../../git/change.ts';
import { splitInlineTests } from '../../mutation/inline-tests.ts';
import type { Session } from '../../session/session.ts';
import type { Matcher } from '../../support/globs.ts';
import { matcher } from '../../support/globs.ts';
import type { Gate } from '../../toolchains/kind.ts';
import { packageScripts } from '../../toolchains/node/kind.ts';
import { swapManifestSections } from './manifests.ts';
import type { Candidate } from '../verifier.ts';

const TEST_FILES: string[] = [
  '**/{test,tests,spec,specs,e2e,__tests__,__mocks__,__snapshots__,__fixtures__,testdata,test_data}/**',
  // Deeper down, a folder named `fixtures` may hold the product's own data, as in Django.
  '{fixtures,**/test-fixtures,**/test-data}/**',
  '**/*.{test,spec,test-d}.*',
  '**/*.{snap,golden,bats}',
  '**/*_spec.rb',
  '**/{test,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}',
  '**/*_test.go',
  '**/{test_*,*_test,tests}.py',
  '**/src/{integrationTest,androidTest,testFixtures}/**',
  '**/{test,test_*,*_test}.{sh,c,cc,cpp,rb}',
];

const RUNNER_SETTINGS: string[] = [
  '**/{jest,vitest,playwright,karma,ava}.{config,conf,setup,workspace}.*',
  '**/{.mocharc*,.nycrc*,.c8rc*,.taprc,.npmrc,.yarnrc*,bunfig.toml}',
  '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,.coveragerc,sitecustomize.py}',
  '{pytest,unittest}{,.py}',
  '**/{.cargo/config,.cargo/config.toml,.config/nextest.toml,.mvn,mvnw,gradlew}',
  '**/{.rspec,Rakefile,CTestCustom.cmake}',
];

/** Build files are code, unless a line that decides which tests run has changed. */
const BUILD_FILE = /^(?:pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml|setup\.cfg|CMakeLists\.txt|vite\.config\.\w+)$/;
const SELECTS_TESTS =
  /skip|surefire|ignoreFailures|exclude|include|enabled|onlyIf|autotests|harness|addopts|testpaths|python_|\b(?:doc)?test\s*[={:]/i;
const LINT_SETTINGS: string[] = [
  '**/{.eslintrc*,.eslintignore,eslint.config.*,biome.json,biome.jsonc,.oxlintrc*,xo.config.*,.xo-config*,.jshint*,tslint.json}',
  '**/{.prettierrc*,.prettierignore,prettier.config.*,.stylelint*,stylelint.config.*,.editorconfig,.markdownlint*,dprint.json}',
  '**/{tsconfig*.json,jsconfig*.json,.flowconfig,knip.json,.pre-commit-config.yaml,.shellcheckrc,.yamllint*,.rubocop*.yml}',
  '**/{ruff.toml,.ruff.toml,.flake8,mypy.ini,.mypy.ini,pyrightconfig.json,ty.toml,pylintrc,.pylintrc,.isort.cfg}',
  '**/{.golangci.*,staticcheck.conf,revive.toml,clippy.toml,.clippy.toml,rustfmt.toml,.rustfmt.toml,.clang-tidy,.clang-format}',
  '**/{checkstyle*.xml,spotbugs*.xml,pmd*.xml,detekt.yml,phpstan.neon*,phpcs.xml*,.swiftlint.yml}',
];

/** In a build file, the lines and the sections that set up a linter, a formatter or a type checker. */
const SETS_LINT = /lint|checkstyle|spotless|spotbugs|\bpmd\b|errorprone|Werror|failOnWarning/i;
const LINT_SECTION =
  /^\[(?:workspace\.)?(?:lints|flake8|mypy|isort|pycodestyle|pydocstyle|pylint)[^\n]*\n(?:(?!\[)[^\n]*\n?)*/gm;

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|sh|bats|c|cc|cpp|cs|php|swift|exs|lua|t)$/;
const DOCTEST = /^[ \t]*>>>.*(?:\n[ \t]*(?!"""|''')\S.*)*/gm;
/** The file that a command runs: `./check.sh`, `bash check.sh`, `node check.js`. */
const SCRIPT = /(?:^|[;&|])\s*(?:(?:bash|sh|node|tsx|python3?)\s+)?(?:\.\/)?([\w./-]+)/g;

interface SuiteCommand {
  /** Where it runs. */
  dir: string;
  text: string;
}

export interface TestRules {
  files?: string[] | undefined;
  settings?: string[] | undefined;
  /** The test gate, and the package script that it may run. */
  commands: SuiteCommand[];
  /** Likewise for lint. */
  lintCommands?: SuiteCommand[];
}

export interface TestSideFile {
  path: string;
  status: 'added' | 'edited' | 'deleted';
  /** Even a new file of `settings` can switch existing checks off. `inline` is source code with tests inside. */
  kind: 'test' | 'inline' | 'settings';
  /** The file with the base's tests and settings, for running them on the new code. */
  asInBase: Content;
  /** The file with the change's tests, for running them on the base's code. Lint settings stay the base's. */
  asInChange: Content;
  /** Every line of the base's tests is still there. */
  onlyGains: boolean;
}

export async function testSideIn(
  { workspace, settings }: Session,
  { base, change }: Candidate,
): Promise<TestSideFile[]> {
  const commandsOf = async (gate: Gate): Promise<SuiteCommand[]> => {
    const found = workspace.suites.map(async ({ dir, commands }) => {
      const scripts = packageScripts(await workspace.store.read(base, path.posix.join(dir, 'package.json')));
      return [commands[gate] ?? '', String(scripts[gate] ?? '')].map((text) => ({ dir, text }));
    });
    return (await Promise.all(found)).flat();
  };
  const rules = { ...settings.tests, commands: await commandsOf('test'), lintCommands: await commandsOf('lint') };
  const files = testSideOf(change, rules);
  const code = change.filter((file) => !files.some(({ path }) => path === file.path));
  return [...files, ...(await Promise.all(code.map(inlineTestsIn))).flat()];
}

export function testSideOf(change: ChangedFile[], rules: TestRules): TestSideFile[] {
  const isTest = testFileMatcher(rules.files);
  const isRunnerSetting = settingsMatcher(rules.settings ?? RUNNER_SETTINGS, rules.commands);
  const isLintSetting = settingsMatcher(LINT_SETTINGS, rules.lintCommands ?? []);
  return change.flatMap((file): TestSideFile[] => {
    const { path, before, after } = file;
    const status = !before ? 'added' : after ? 'edited' : 'deleted';
    const settings = { path, status, kind: 'settings', asInBase: before, asInChange: after, onlyGains: false } as const;
    if (isRunnerSetting(path) || changesTestSelection(file)) return [settings];
    if (isLintSetting(path) || changesLint(file)) return [{ ...settings, asInChange: isTest(path) ? after : before }];
    if (isTest(path)) return [{ ...settings, kind: 'test', onlyGains: keepsEveryLine(before?.text, after?.text) }];
    const swapped = swapManifestSections(file);
    return swapped ? [{ ...settings, ...swapped }] : [];
  });
}

export function testFileMatcher(globs: string[] = TEST_FILES): Matcher {
  return matcher(globs);
}

/** As opposed to snapshots and data, which some suites do write. */
export function testCodeMatcher(globs?: string[]): Matcher {
  const isTest = testFileMatcher(globs);
  return (file) => SOURCE_FILE.test(file) && isTest(file);
}

/** Those that the reviewer must accept, or else the base's version is put back. */
export function touchesExistingTests({ kind, status, onlyGains }: TestSideFile): boolean {
  return kind === 'settings' || (status !== 'added' && !(kind === 'inline' && onlyGains));
}

async function inlineTestsIn({ path, before, after }: ChangedFile): Promise<TestSideFile[]> {
  const split = after && (await splitInlineTests(path, before?.text ?? '', after.text));
  if (!after || !split?.changed) return [];
  const asInChange = { text: split.asInChange + strayDoctests(path, split.asInChange, after.text) };
  const onlyGains = keepsEveryLine(split.asInBase.replaceAll('""""""', ''), after.text);
  const status = before ? 'edited' : 'added';
  return [{ path, status, kind: 'inline', asInBase: { text: split.asInBase }, asInChange, onlyGains }];
}

/** The doctests of a new Python function have no docstring to go to on the base, but doctest also reads `__test__`. */
function strayDoctests(file: string, carried: string, after: string): string {
  const examples = file.endsWith('.py') ? (after.match(DOCTEST) ?? []) : [];
  const stray = examples.filter((example) => !carried.includes(example));
  return stray.length > 0 ? `\n__test__ = ${JSON.stringify({ new: stray.join('\n\n') })}\n` : '';
}

function keepsEveryLine(before: string = '', after: string = ''): boolean {
  const lines = after.split('\n');
  let at = 0;
  return before
    .split('\n')
    .filter((line) => line.trim())
    .every((line) => {
      at = lines.indexOf(line, at) + 1;
      return at > 0;
    });
}

/** The scripts that the commands run count as their settings. */
function settingsMatcher(globs: string[], commands: SuiteCommand[]): Matcher {
  const scripts = commands.flatMap(({ dir, text }) =>
    [...text.matchAll(SCRIPT)]
      .flatMap(([, script = '']) => (script === 'make' ? ['Makefile', 'makefile', 'GNUmakefile'] : script))
      .map((script) => path.posix.join(dir, script)),
  );
  const isListed = matcher(globs);
  return (file) => isListed(file) || scripts.includes(file);
}

function changesTestSelection(file: ChangedFile): boolean {
  if (file.path.endsWith('_test.go')) return !file.before && /^func TestMain\(/m.test(file.after?.text ?? '');
  return changesBuildFile(file, (text) => text.split('\n').filter((line) => SELECTS_TESTS.test(line)));
}

function changesLint(file: ChangedFile): boolean {
  return changesBuildFile(file, (text) => [
    text.match(LINT_SECTION),
    text.split('\n').filter((line) => SETS_LINT.test(line)),
  ]);
}

function changesBuildFile({ path: file, before, after }: ChangedFile, partOf: (text: string) => unknown): boolean {
  if (!BUILD_FILE.test(path.basename(file)) || !before || !after) return false;
  return !isEqual(partOf(before.text), partOf(after.text));
}
