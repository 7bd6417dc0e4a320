// Tells a change's test side (tests, their data, the runner's settings) from its code.
import path from 'node:path';
import { isEqual, pick } from 'es-toolkit';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { packageScripts } from '../config/detect.ts';
import type { ChangedFile, Content } from '../git/change.ts';
import type { Session } from '../session/session.ts';
import { matcher } from '../support/globs.ts';
import type { Candidate } from './verifier.ts';

const TEST_FILES: string[] = [
  '**/{test,tests,spec,specs,e2e,__tests__,__mocks__,__snapshots__,__fixtures__,testdata,test_data}/**',
  '**/*.{test,spec,test-d}.*',
  '**/*.{snap,golden}',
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
  '{.cargo/config,.cargo/config.toml,.config/nextest.toml,.mvn,mvnw,gradlew}',
];

/** Build files are code, unless a line that decides which tests run has changed. */
const BUILD_FILE = /^(?:pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml|setup\.cfg|vite\.config\.\w+)$/;
const SELECTS_TESTS =
  /skip|surefire|ignoreFailures|exclude|include|enabled|onlyIf|autotests|harness|addopts|testpaths|python_|\b(?:doc)?test\s*[={:]/i;
const RUNNER_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'c8', 'nyc'];
/** The file that a command runs: `./check.sh`, `bash check.sh`, `node check.js`. */
const SCRIPT = /(?:^|[;&|])\s*(?:(?:bash|sh|node|tsx|python3?)\s+)?(?:\.\/)?([\w./-]+)/g;

export interface TestRules {
  files?: string[] | undefined;
  settings?: string[] | undefined;
  /** The test gate, and the package script that it may run. */
  commands: string[];
}

export interface TestSideFile {
  path: string;
  status: 'added' | 'edited' | 'deleted';
  /** Whether it steers the runner, so that even a new one can switch the existing tests off. */
  steersRunner: boolean;
  /** The file with the base's tests, for running them on the new code. */
  asInBase: Content;
  /** The file with the change's tests, for running them on the base's code. */
  asInChange: Content;
}

export async function testSideIn(session: Session, { base, change }: Candidate): Promise<TestSideFile[]> {
  const { workspace, settings } = session;
  const script = packageScripts(await workspace.store.read(base, 'package.json')).test;
  return testSideOf(change, { ...settings.tests, commands: [workspace.commands.test ?? '', String(script ?? '')] });
}

export function testSideOf(change: ChangedFile[], rules: TestRules): TestSideFile[] {
  const isTest = matcher(rules.files ?? TEST_FILES);
  const isSetting = matcher(rules.settings ?? RUNNER_SETTINGS);
  const scripts = rules.commands.flatMap((command) => [...command.matchAll(SCRIPT)].map((match) => match[1]));
  if (scripts.includes('make')) scripts.push('Makefile', 'makefile', 'GNUmakefile');
  return change.flatMap((file): TestSideFile[] => {
    const status = !file.before ? 'added' : file.after ? 'edited' : 'deleted';
    const steersRunner = isSetting(file.path) || scripts.includes(file.path) || changesTestSelection(file);
    if (steersRunner || isTest(file.path)) {
      return [{ path: file.path, status, steersRunner, asInBase: file.before, asInChange: file.after }];
    }
    const swapped = swapRunnerSections(file);
    return swapped ? [{ path: file.path, status, steersRunner: true, ...swapped }] : [];
  });
}

/** As opposed to snapshots and data, which some suites do write. */
export function isTestCode(file: string): boolean {
  return (
    /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|sh)$/.test(file) &&
    !/snap|golden|fixture|data/i.test(file) &&
    matcher(TEST_FILES)(file)
  );
}

/** Those that the reviewer must accept, or else the base's version is put back. */
export function touchesExistingTests(file: TestSideFile): boolean {
  return file.status !== 'added' || file.steersRunner;
}

function changesTestSelection({ path: file, before, after }: ChangedFile): boolean {
  if (file.endsWith('_test.go')) return !before && /^func TestMain\(/m.test(after?.text ?? '');
  if (!BUILD_FILE.test(path.basename(file)) || !before || !after) return false;
  const selection = (text: string): string[] => text.split('\n').filter((line) => SELECTS_TESTS.test(line));
  return !isEqual(selection(before.text), selection(after.text));
}

type Manifest = Record<string, unknown> & { tool?: Record<string, unknown> };

/** In package.json and pyproject.toml only some sections are the runner's; a new dependency is ordinary code. */
function swapRunnerSections(file: ChangedFile): Pick<TestSideFile, 'asInBase' | 'asInChange'> | undefined {
  const { before, after } = file;
  const name = path.basename(file.path);
  if (!before || !after || !['package.json', 'pyproject.toml'].includes(name)) return undefined;
  const isJson = name === 'package.json';
  const parse = (text: string): Manifest => (isJson ? JSON.parse(text.replace(/^\uFEFF/, '')) : parseToml(text));
  const runnerPart = (manifest: Manifest): unknown => (isJson ? pick(manifest, RUNNER_KEYS) : manifest.tool?.pytest);
  const swap = (into: Manifest, from: Manifest): Content => ({
    text: isJson
      ? JSON.stringify({ ...into, ...Object.fromEntries(RUNNER_KEYS.map((key) => [key, from[key]])) }, null, 2)
      : stringifyToml({ ...into, tool: { ...into.tool, pytest: from.tool?.pytest } }),
  });
  try {
    const [old, changed] = [parse(before.text), parse(after.text)];
    if (isEqual(runnerPart(old), runnerPart(changed))) return undefined;
    return { asInBase: swap(changed, old), asInChange: swap(old, changed) };
  } catch {
    // With no sections to tell apart, the whole file counts.
    return { asInBase: before, asInChange: after };
  }
}
