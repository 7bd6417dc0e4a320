// Detection may find a suite that cannot run on this machine, or that nobody keeps green. That must not stop the work
// on the rest, so such suites are tried on the base first, and of each we keep as much as works there.

import fs from 'node:fs';
import path from 'node:path';
import { attempt, compact, omit, sortBy } from 'es-toolkit';
import * as z from 'zod';
import { digest } from '../support/text.ts';
import { type Commands, GATES } from '../toolchains/kind.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { failedGate } from './gate-result.ts';
import { madeSinceSetup, rewrittenBySetup, setUpCheckout } from './installation.ts';
import { failuresIn, isLoadFailure, isWholeSuite, keyOf, listTests, withStatus } from './names.ts';
import { keepRecord, loadRecord } from './records.ts';
import { trustingOnlyLoneFailures } from './side-by-side.ts';
import { gatesOf, runSuiteGate, type SuiteRun } from './suite-runs.ts';
import { PORT_TAKEN } from './symptoms.ts';

const allowancesSchema = z.array(
  z.object({ suite: z.string(), allowance: z.enum(['left_out', 'no_lint', 'tolerated', 'repeats']), note: z.string() }),
);
type Allowance = z.infer<typeof allowancesSchema>[number];

/** Is told what the next minutes will be spent on. */
export type OnWait = (what: string) => unknown;

export interface Reading {
  /** With the suites that judge a change on this base. */
  workspace: Workspace;
  /** What the user should know of them. */
  notes: string[];
}

export async function fitSuites(workspace: Workspace, base: string, logDir: string, onWait?: OnWait): Promise<Reading> {
  const { suites } = workspace;
  const asFound = { workspace, notes: [] };
  if (!suites.some(({ isOptional }) => isOptional)) return asFound;
  const known = await loadRecord(workspace, base);
  if (known && !failedGate(known.gates)) return asFound;

  // Kept for a resumed run, and no longer: what failed may work again for the next.
  const file = path.join(
    workspace.dir,
    `suites-${digest(JSON.stringify([await workspace.store.treeOf(base), suites]))}.json`,
  );
  const [, saved] = attempt(() => allowancesSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8'))));
  if (!saved) await onWait?.('each detected suite to be tried on the base');
  const runs = saved ? [] : await survey(workspace, base, logDir);
  const repeating = repeatingAmong(runs);
  const allowances =
    saved ??
    suites.flatMap((suite): Allowance[] =>
      repeating.includes(suite)
        ? [{ suite: suite.name, allowance: 'repeats', note: '' }]
        : allowancesFor(suite, runs, logDir),
    );
  const fitted = workspace.with({ suites: suites.flatMap((suite) => withAllowances(suite, allowances)) });
  // With nothing left to test, the baseline is to say why.
  if (!fitted.hasTests) return asFound;
  // What stops the main suite may have stopped the others too.
  if (!runs.some(({ suite, gate }) => !suite.isOptional && gate.status === 'failed'))
    fs.writeFileSync(file, JSON.stringify(allowances));
  if (!saved) await keepIfGreen(fitted, base, runs);
  return { workspace: fitted, notes: compact(allowances.map(({ note }) => note)) };
}

/** Unlike a trial, it goes on with the other suites after one has failed. */
async function survey(workspace: Workspace, base: string, logDir: string): Promise<SuiteRun[]> {
  const checkout = workspace.checkout('gates');
  workspace.forgetChanges({ base, commit: base });
  const run = async (): Promise<SuiteRun[]> => {
    const setups = await setUpCheckout(workspace, checkout, { base, commit: base }, logDir, { fresh: true });
    const runs = workspace.suites.flatMap((suite) =>
      setups.flatMap((gate): SuiteRun[] =>
        gate.suite === suite.name ? [{ suite, gate, tests: [], rewritten: [] }] : [],
      ),
    );
    for (const name of GATES) {
      for (const suite of workspace.suites.filter(({ commands }) => commands[name])) {
        if (failedRuns(suite, runs).some(({ gate }) => gate.name !== 'lint')) continue;
        await workspace.revert(checkout);
        runs.push(await runSuiteGate(workspace, checkout, suite, name, logDir));
      }
    }
    return runs;
  };
  const hasFailed = (runs: SuiteRun[]): boolean => runs.some(({ gate }) => gate.status === 'failed');
  const hasCollided = (runs: SuiteRun[]): boolean => runs.some(({ gate }) => PORT_TAKEN.test(gate.failure ?? ''));
  return trustingOnlyLoneFailures(workspace, { run, runAgain: run, hasFailed, hasCollided, isMeantToFail: false });
}

/** The further suites of a project in which each test is also in another. The smaller ones are kept. */
function repeatingAmong(runs: SuiteRun[]): Suite[] {
  const seen = new Set<string>();
  const tested = runs.filter(({ tests }) => tests.length > 0 && !tests.some(isWholeSuite));
  return sortBy(tested, [({ suite, tests }) => (suite.startedBy ? tests.length : 0)]).flatMap(({ suite, tests }) => {
    const keys = tests.flatMap((test) => (test.status === 'skipped' ? [] : keyOf({ ...test, project: suite.dir })));
    const isRepeat = suite.startedBy && keys.length > 0 && keys.every((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isRepeat ? suite : [];
  });
}

function failedRuns(suite: Suite, runs: SuiteRun[]): SuiteRun[] {
  return runs.filter((run) => run.suite === suite && run.gate.status === 'failed');
}

function allowancesFor(suite: Suite, runs: SuiteRun[], logDir: string): Allowance[] {
  const { name, isOptional } = suite;
  return (isOptional ? failedRuns(suite, runs) : []).map(({ gate, tests }): Allowance => {
    const fails = `\`${gate.command}\` fails on the base`;
    const why = (gate.sandbox ?? []).map((cause) => ` ${cause}`).join('');
    const failures = failuresIn({ tests });
    if (gate.name === 'lint') return { suite: name, allowance: 'no_lint', note: `${fails}, so it is left out.${why}` };
    const isUsable =
      !gate.timedOut &&
      !failures.some(isWholeSuite) &&
      (withStatus(tests, 'passed').length > 0 || failures.some((test) => !isLoadFailure(test)));
    if (isUsable)
      return {
        suite: name,
        allowance: 'tolerated',
        note: `${fails}. These tests may go on failing: ${listTests(failures)}.${why}`,
      };
    const note = `The suite ${name} is left out, because ${fails}. Its output is in ${logDir}. Mend it, or give its commands under suites.${why}`;
    return { suite: name, allowance: 'left_out', note };
  });
}

function withAllowances(suite: Suite, allowances: Allowance[]): Suite | [] {
  const has = (wanted: Allowance['allowance']): boolean =>
    allowances.some(({ suite: name, allowance }) => name === suite.name && allowance === wanted);
  if (has('repeats')) return [];
  if (has('left_out')) return { ...suite, commands: {}, isLeftOut: true };
  return {
    ...suite,
    ...(has('no_lint') && { commands: { ...suite.commands, lint: undefined } }),
    ...(has('tolerated') && { isTolerated: true }),
  };
}

/** The survey then serves as the baseline too. */
async function keepIfGreen(workspace: Workspace, base: string, all: SuiteRun[]): Promise<void> {
  const isKept = ({ suite, gate }: SuiteRun): boolean =>
    workspace.suites.some(({ name, commands }) => name === suite.name && commands[gate.name as keyof Commands]);
  const runs = all.filter(isKept);
  if (runs.some(({ gate }) => gate.status === 'failed')) return;
  const rewritten = [...rewrittenBySetup(workspace.checkout('gates')), ...runs.flatMap((run) => run.rewritten)];
  // A suite that is alone does not put its name on its tests.
  const tests = runs.flatMap((run) => run.tests);
  const unnamed = tests.flatMap((test) => (isWholeSuite(test) ? [] : omit(test, ['project'])));
  await keepRecord(workspace, base, {
    gates: gatesOf(runs),
    tests: workspace.suites.length > 1 ? tests : unnamed,
    flaky: [],
    rewritten,
    byProducts: await madeSinceSetup(workspace.checkout('gates')),
  });
}
