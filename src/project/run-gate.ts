// One of a suite's commands, run once.
import { kebabCase } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import { Output } from '../exec/output.ts';
import type { Checkout } from '../git/checkout.ts';
import { timeAwake } from '../support/clock.ts';
import type { Commands } from '../toolchains/kind.ts';
import { fetchesAsItBuilds, fromRoot, type Suite } from '../workspace/suite.ts';
import type { Recorder, Workspace } from '../workspace/workspace.ts';
import { combine, type GateResult } from './gate-result.ts';

interface GateOptions {
  /** In place of timeouts.gate. */
  timeout?: number | undefined;
  recording?: Recorder;
}

/** Where there are several suites, each one's log gets its name. */
export async function runGate(
  workspace: Workspace,
  checkout: Checkout,
  suite: Suite,
  name: keyof Commands,
  log: string,
  options: GateOptions = {},
): Promise<GateResult> {
  const { timeout = workspace.project.settings.timeouts.gate, recording } = options;
  const isOneOfMany = workspace.suites.length > 1;
  using output = new Output(isOneOfMany ? log.replace(/\.log$/, `-${kebabCase(suite.name)}.log`) : log);
  const from = (stream: 'stdout' | 'stderr') => (lines: string) => {
    recording?.read(lines, stream);
    output.write(lines);
  };
  const started = timeAwake();
  const text = suite.commands[name] ?? '';
  // Maven and Gradle have no setup, and fetch as they build. The base's build then fills the cache for the others.
  const isSetup =
    name === 'setup' || (!suite.commands.setup && fetchesAsItBuilds(suite) && workspace.holdsOnlyBase(checkout));
  const exit = await workspace.shell(checkout, text, timeout, from('stdout'), from('stderr'), {
    dir: suite.dir,
    recording,
    isSetup,
  });
  const { code, timedOut } = exit;
  const ran = {
    name,
    command: fromRoot(suite, text),
    seconds: (timeAwake() - started) / 1000,
    ...(isOneOfMany && { suite: suite.name }),
  };
  if (code === 0 && !timedOut) return { ...ran, status: 'passed' };
  const setting = timeout === workspace.project.settings.timeouts.gate ? '; timeouts.gate sets the limit' : '';
  const ending = timedOut ? `timed out after ${prettyMs(timeout)}${setting}` : `exit ${code ?? 'by signal'}`;
  const failure = `${output.failingPart()}\n(${ending})`.trim();
  const sandbox = workspace.sandboxCauses(exit, failure);
  return { ...ran, status: 'failed', failure, ...(timedOut && { timedOut }), ...(sandbox.length > 0 && { sandbox }) };
}

/** Builds every suite. Nothing if none has a build. */
export async function build(workspace: Workspace, checkout: Checkout, log: string): Promise<GateResult | undefined> {
  const results: GateResult[] = [];
  for (const suite of workspace.suites.filter(({ commands }) => commands.build))
    results.push(await runGate(workspace, checkout, suite, 'build', log));
  return combine(results);
}
