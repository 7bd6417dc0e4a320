// One pass of the gates over one commit, with no judgement on what it shows.

import path from 'node:path';
import { GATES, type Gate } from '../../config/detect.ts';
import type { Revision } from '../../git/change.ts';
import type { TestCase, TestReport } from '../../runners/test-case.ts';
import type { GateResult } from '../../workspace/gate-result.ts';
import { failedGate } from '../../workspace/gate-result.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { testCodeMatcher } from '../test-side.ts';
import { withStatus } from './names.ts';

/** A file or package that cannot be loaded or compiled counts as one failed test by this name. */
const LOADING = '(loading or compiling)';

/** Every built-in glob for test code holds one of these, and git compares fewer files when it is given them. */
const NEAR_TESTS = ['*test*', '*Test*', '*spec*', '*e2e*', '*__*', 'fixtures'];

export interface Trial {
  /** Up to the first that failed. */
  gates: GateResult[];
  /** Empty where the runner's results cannot be read. */
  tests: TestCase[];
  /** Test code that running the tests changed or removed. */
  rewritten: string[];
}

export interface TrialOptions {
  gates?: readonly Gate[];
  /** At least these tests run, and where the runner allows, few others. */
  only?: TestCase[] | undefined;
  /** For the tests, in place of timeouts.gate. */
  timeout?: number | undefined;
}

export const WITHOUT_LINT: Gate[] = ['build', 'test'];

/** Runs setup as needed and then the gates, in the checkout that no agent is given. */
export async function runTrial(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  { gates: names = GATES, only, timeout }: TrialOptions = {},
): Promise<Trial> {
  const checkout = workspace.checkout('gates');
  const failedSetup = failedGate(await workspace.prepare(checkout, revision, logDir));
  const trial: Trial = { gates: failedSetup ? [failedSetup] : [], tests: [], rewritten: [] };
  for (const name of names) {
    const command = workspace.commands[name];
    if (!command || failedGate(trial.gates)) continue;
    // A linter that fixes what it finds must not be what makes the tests pass.
    if (trial.gates.length > 0) await workspace.revert(checkout);
    const log = path.join(logDir, `${name}.log`);
    if (name !== 'test') {
      trial.gates.push(await workspace.runGate(checkout, name, command, log));
      continue;
    }
    const recording = workspace.recordTests(checkout, only?.some(isLoadFailure) ? undefined : only);
    trial.gates.push(await workspace.runGate(checkout, name, command, log, { recording, timeout }));
    trial.tests = testsIn(await recording.finish(), checkout.dir);
    const { files } = workspace.project.settings.tests;
    trial.rewritten = (await checkout.modified(files ? [] : NEAR_TESTS)).filter(testCodeMatcher(files));
  }
  return trial;
}

export function testGateOf({ gates }: Pick<Trial, 'gates'>): GateResult | undefined {
  return gates.find(({ name }) => name === 'test');
}

export function failuresIn({ tests }: Pick<Trial, 'tests'>): TestCase[] {
  return withStatus(tests, 'failed');
}

export function isLoadFailure({ name, status }: TestCase): boolean {
  return name === LOADING && status === 'failed';
}

/** Each workspace has another path, and a test's name may hold it. */
function testsIn({ tests, loadFailures }: TestReport, checkoutDir: string): TestCase[] {
  return [
    ...loadFailures.map((failure): TestCase => ({ ...failure, name: LOADING, status: 'failed' })),
    ...tests.map((test) => ({ ...test, name: test.name.replaceAll(checkoutDir, '.') })),
  ];
}

/** Where the output of a rerun goes. They count from 1. */
export function againDir(logDir: string, rerun: number): string {
  return path.join(logDir, rerun === 1 ? 'again' : `again-${rerun}`);
}
