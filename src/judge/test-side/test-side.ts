// Tells a change's test side (tests, their data, and the settings of the runner and the linters) from its code.

import path from 'node:path';
import { isEqual, keyBy } from 'es-toolkit';
import type { ChangedFile, Content, FileVersion } from '../../git/change.ts';
import { splitInlineTests } from '../../mutation/inline-tests.ts';
import type { Session } from '../../session/session.ts';
import type { Matcher } from '../../support/globs.ts';
import { matcher } from '../../support/globs.ts';
import { testFileMatcher } from '../../toolchains/file-kinds.ts';
import type { Gate } from '../../toolchains/kind.ts';
import { scriptsIn } from '../../toolchains/node/kind.ts';
import { globsFor } from '../../toolchains/toolchains.ts';
import type { Candidate } from '../verifier.ts';
import { swapManifestSections } from './manifest-sections.ts';

const isBuildFile: Matcher = matcher(globsFor('buildFiles'));
/** In a build file, the lines that decide which tests run. */
const SELECTS_TESTS =
  /skip|surefire|ignoreFailures|exclude|include|enabled|onlyIf|autotests|harness|addopts|testpaths|python_|\b(?:doc)?test\s*[={:]/i;
/** In a build file, the lines and the sections that set up a linter, a formatter or a type checker. */
const SETS_LINT = /lint|checkstyle|spotless|spotbugs|\bpmd\b|errorprone|Werror|failOnWarning/i;
const LINT_SECTION =
  /^\[(?:workspace\.)?(?:lints|flake8|mypy|isort|pycodestyle|pydocstyle|pylint)[^\n]*\n(?:(?!\[)[^\n]*\n?)*/gm;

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
      const scripts = scriptsIn(await workspace.store.read(base, path.posix.join(dir, 'package.json')));
      return [commands[gate] ?? '', scripts[gate] ?? ''].map((text) => ({ dir, text }));
    });
    return (await Promise.all(found)).flat();
  };
  const rules = { ...settings.tests, commands: await commandsOf('test'), lintCommands: await commandsOf('lint') };
  const files = testSideOf(change, rules);
  const code = change.filter((file) => !files.some(({ path }) => path === file.path));
  return [...files, ...(await Promise.all(code.map(inlineTestsIn))).flat()];
}

/** As the diff has them, but of a source file only its inline tests differ. */
export async function testFilesIn(session: Session, candidate: Candidate): Promise<ChangedFile[]> {
  const testSide = keyBy(await testSideIn(session, candidate), ({ path }) => path);
  return candidate.change.flatMap((file) => {
    const side = testSide[file.path];
    if (!side || side.kind === 'settings') return [];
    const isSplit = file.before && side.asInBase && 'text' in side.asInBase;
    return isSplit ? { ...file, before: { ...file.before, ...side.asInBase } as FileVersion } : file;
  });
}

export function testSideOf(change: ChangedFile[], rules: TestRules): TestSideFile[] {
  const isTest = testFileMatcher(rules.files);
  const isRunnerSetting = settingsMatcher(rules.settings ?? globsFor('runnerSettings'), rules.commands);
  const isLintSetting = settingsMatcher(globsFor('lintSettings'), rules.lintCommands ?? []);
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

/** Those whose version on the base must pass on the new code. */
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
  if (!isBuildFile(file) || !before || !after) return false;
  return !isEqual(partOf(before.text), partOf(after.text));
}
