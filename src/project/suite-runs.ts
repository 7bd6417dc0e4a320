// Runs the gates of each suite in a checkout that is set up, and puts their results together.

import fs from 'node:fs';
import path from 'node:path';
import { compact } from 'es-toolkit';
import type { Checkout } from '../git/checkout.ts';
import { removeTree } from '../support/remove.ts';
import { testCodeMatcher } from '../toolchains/file-kinds.ts';
import { GATES, type Gate } from '../toolchains/kind.ts';
import type { TestCase, TestReport } from '../toolchains/results/test-case.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { combine, type GateResult } from './gate-result.ts';
import { failuresIn, isLoadFailure, LOADING, WHOLE_SUITE } from './names.ts';
import { Recording } from './recording/recording.ts';
import { runGate } from './run-gate.ts';
import { LOAD_ERROR } from './symptoms.ts';
import { scratchDirOf } from './trace.ts';

/** Every built-in glob for test code holds one of these, and git compares fewer files when it is given them. */
const NEAR_TESTS = ['*test*', '*Test*', '*spec*', '*e2e*', '*__*', 'fixtures'];

/** One gate of one suite. */
export interface SuiteRun {
  suite: Suite;
  gate: GateResult;
  tests: TestCase[];
  /** Test code that running the tests changed or removed. */
  rewritten: string[];
}

export interface Narrowing {
  /** At least these tests run, and where the runner allows, few others. */
  only?: TestCase[] | undefined;
  /** For the tests, in place of timeouts.gate. */
  timeout?: number | undefined;
}

export async function runSuiteGate(
  workspace: Workspace,
  checkout: Checkout,
  suite: Suite,
  name: Gate,
  logDir: string,
  { only, timeout }: Narrowing = {},
): Promise<SuiteRun> {
  const log = path.join(logDir, `${name}.log`);
  if (name !== 'test')
    return { suite, gate: await runGate(workspace, checkout, suite, name, log), tests: [], rewritten: [] };
  const own = only?.filter(({ project = suite.name }) => project === suite.name).map((test) => inFolder(test, suite));
  const recording = recordTests(workspace, checkout, suite, own?.some(isLoadFailure) ? undefined : own);
  const gate = await runGate(workspace, checkout, suite, name, log, { recording, timeout });
  const found = testsIn(await recording.finish(), checkout.dir).map((test) => inRepository(test, suite));
  const tests = gate.suite
    ? [...found, ...standIn(gate, found)].map((test) => ({ ...test, project: suite.name }))
    : found;
  const { files } = workspace.project.settings.tests;
  const rewritten = (await checkout.modified(files ? [] : NEAR_TESTS)).filter(testCodeMatcher(files));
  return { suite, gate, tests, rewritten };
}

function recordTests(
  { project }: Workspace,
  checkout: Checkout,
  { dir, commands }: Suite,
  only: TestCase[] | undefined,
): Recording {
  const scratchDir = scratchDirOf(checkout);
  fs.mkdirSync(scratchDir, { recursive: true });
  // The trace is that of all the suites.
  for (const name of fs.readdirSync(scratchDir)) if (name !== 'trace') removeTree(path.join(scratchDir, name));
  const suiteDir = path.join(checkout.dir, dir);
  // A change may have removed the folder, and the command then says so.
  const checkoutDir = fs.existsSync(suiteDir) ? suiteDir : checkout.dir;
  const reportGlobs = (project.settings.tests.report ?? []).map((glob) => path.posix.relative(dir, glob));
  return new Recording({ checkoutDir, scratchDir, command: commands.test ?? '', reportGlobs, only });
}

/** One result for each gate, in order. A tolerated suite's failing tests are left to be compared with the base's. */
export function gatesOf(runs: SuiteRun[]): GateResult[] {
  const resultOf = ({ suite, gate, tests }: SuiteRun): GateResult => {
    const { name, command, seconds } = gate;
    const isExplained = suite.isTolerated && !gate.timedOut && failuresIn({ tests }).length > 0;
    return isExplained ? { name, command, seconds, status: 'passed' } : gate;
  };
  return compact(GATES.map((name) => combine(runs.filter(({ gate }) => gate.name === name).map(resultOf))));
}

/** Beside another suite's tests, one whose own say nothing of its exit code would go unnoticed. */
function standIn({ status, failure = '', suite = '' }: GateResult, tests: TestCase[]): TestCase[] {
  const whole = { runner: '', suite, name: WHOLE_SUITE };
  if (status === 'passed') return tests.length > 0 ? [] : [{ ...whole, status }];
  if (failuresIn({ tests }).length > 0) return [];
  return [{ ...whole, name: LOAD_ERROR.test(failure) ? LOADING : WHOLE_SUITE, status: 'failed', message: failure }];
}

/** Each workspace has another path, and a test's name may hold it. */
function testsIn({ tests, loadFailures }: TestReport, checkoutDir: string): TestCase[] {
  return [
    ...loadFailures.map((failure): TestCase => ({ ...failure, name: LOADING, status: 'failed' })),
    ...tests.map((test) => ({ ...test, name: test.name.replaceAll(checkoutDir, '.') })),
  ];
}

/** Runners name files from the suite's folder. */
function inRepository(test: TestCase, { dir }: Suite): TestCase {
  return moved(test, (file) => path.posix.join(dir, file));
}

function inFolder(test: TestCase, { dir }: Suite): TestCase {
  return moved(test, (file) => path.posix.relative(dir, file));
}

function moved(test: TestCase, move: (file: string) => string): TestCase {
  if (!test.file) return test;
  const file = move(test.file);
  return file === test.file ? test : { ...test, file, suite: test.suite === test.file ? file : test.suite };
}
