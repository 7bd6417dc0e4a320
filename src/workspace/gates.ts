import fs from 'node:fs';
import path from 'node:path';
import { GATES, type Gate } from '../config/detect.ts';
import { describeFailure, failedGate, type GateResult } from '../judge/decision.ts';
import { isTestCode } from '../judge/test-side.ts';
import { Refusal } from '../support/errors.ts';
import { digest } from '../support/text.ts';
import { withheldNames } from './environment.ts';
import type { Revision, Workspace } from './workspace.ts';

/** Runs setup as needed and then the gates, in the checkout that no agent is given, up to the first failure. */
export async function runGatesOnce(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  gates: readonly Gate[] = GATES,
): Promise<GateResult[]> {
  const checkout = workspace.checkout('gates');
  const failedSetup = await workspace.prepare(checkout, revision, logDir);
  if (failedSetup) return [failedSetup];
  const results: GateResult[] = [];
  for (const name of gates) {
    const command = workspace.commands[name];
    if (!command) continue;
    // A linter that fixes what it finds must not be what makes the tests pass.
    if (results.length > 0) await workspace.revert(checkout);
    results.push(await workspace.runGate(checkout, name, command, path.join(logDir, `${name}.log`)));
    if (failedGate(results)) return results;
  }
  const rewritten = (await checkout.modified(['*test*', '*spec*'])).filter(isTestCode);
  if (rewritten.length === 0) return results;
  const failure = `Running it rewrote or removed ${rewritten.join(', ')}, so the committed tests are not what passed.`;
  return results.map((gate) => (gate.name === 'test' ? { ...gate, status: 'failed', failure } : gate));
}

/** Failing tests get a second run on a clean checkout, to tell a flaky test from a broken one. */
export async function runGates(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  gates: readonly Gate[] = GATES,
): Promise<GateResult[]> {
  const results = await runGatesOnce(workspace, revision, logDir, gates);
  const failed = failedGate(results);
  if (!failed && gates === GATES) fs.writeFileSync(await greenMarker(workspace, revision.commit), '');
  const timedOut = failed && failed.seconds * 1000 >= workspace.project.settings.timeouts.gate;
  if (failed?.name !== 'test' || timedOut) return results;
  const again = await runGatesOnce(workspace, revision, path.join(logDir, 'again'), ['build', 'test']);
  return failedGate(again) ? results : results.map((gate) => (gate === failed ? { ...gate, status: 'flaky' } : gate));
}

/** The gates on the base, before any agent is paid. A tree that passed these commands before is not run again. */
export async function runBaseline(
  workspace: Workspace,
  base: string,
  logDir: string,
): Promise<{ gates: GateResult[]; cached: boolean }> {
  if (fs.existsSync(await greenMarker(workspace, base))) return { gates: [], cached: true };
  const gates = await runGates(workspace, { commit: base, base }, logDir);
  const failed = failedGate(gates);
  if (!failed || workspace.project.settings.allowRedBase) return { gates, cached: false };
  const withheld = withheldNames(workspace.project).sort();
  const remedies = [
    `Fix the project or the command; the full output is in ${logDir}.`,
    'If making it pass is the task, set allowRedBase: true.',
    'If it needs an ignored file such as .env, list that under copy.',
    withheld.length > 0
      ? `If it needs a withheld variable, list that under env.pass. Withheld: ${withheld.join(', ')}.`
      : '',
  ];
  throw new Refusal(`The project fails before any change.\n${describeFailure(failed)}`, remedies.join('\n').trim());
}

async function greenMarker({ project, store, commands }: Workspace, commit: string): Promise<string> {
  const dir = path.join(project.stateDir, 'green');
  fs.mkdirSync(dir, { recursive: true });
  const { env, copy, sandbox } = project.settings;
  return path.join(dir, digest(JSON.stringify([await store.treeOf(commit), commands, env, copy, sandbox])));
}
