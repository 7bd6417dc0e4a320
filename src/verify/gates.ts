import fs from 'node:fs';
import path from 'node:path';
import { GATES, type Gate } from '../config/detect.ts';
import type { Revision } from '../git/change.ts';
import { digest } from '../support/text.ts';
import { isTestCode } from '../verify/test-side.ts';
import { describeFailure, describeGates, failedGate, type GateResult } from '../workspace/gate-result.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Verifier } from './verifier.ts';

/** The project's own build, lint and tests. */
export const gates: Verifier = {
  name: 'Gates',
  async run(session, candidate) {
    await session.record({ type: 'waiting', what: `the gates of ${candidate.label}` });
    const results = await runGates(session.workspace, candidate, candidate.logDir);
    const failed = failedGate(results);
    const found = { summary: describeGates(results), gates: results };
    return failed ? { ...found, outcome: 'gate_failed', reasons: [describeFailure(failed)] } : found;
  },
};

/** Runs setup as needed and then the gates, in the checkout that no agent is given, up to the first failure. */
export async function runGatesOnce(
  workspace: Workspace,
  revision: Revision,
  logDir: string,
  names: readonly Gate[] = GATES,
): Promise<GateResult[]> {
  const checkout = workspace.checkout('gates');
  const failedSetup = failedGate(await workspace.prepare(checkout, revision, logDir));
  if (failedSetup) return [failedSetup];
  const results: GateResult[] = [];
  for (const name of names) {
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
  names: readonly Gate[] = GATES,
): Promise<GateResult[]> {
  const results = await runGatesOnce(workspace, revision, logDir, names);
  const failed = failedGate(results);
  if (!failed && names === GATES) fs.writeFileSync(await greenMarker(workspace, revision.commit), '');
  const timedOut = failed && failed.seconds * 1000 >= workspace.project.settings.timeouts.gate;
  if (failed?.name !== 'test' || timedOut) return results;
  const again = await runGatesOnce(workspace, revision, path.join(logDir, 'again'), ['build', 'test']);
  return failedGate(again) ? results : results.map((gate) => (gate === failed ? { ...gate, status: 'flaky' } : gate));
}

export async function greenMarker({ project, store, commands }: Workspace, commit: string): Promise<string> {
  const dir = path.join(project.stateDir, 'green');
  fs.mkdirSync(dir, { recursive: true });
  const { env, copy, sandbox } = project.settings;
  return path.join(dir, digest(JSON.stringify([await store.treeOf(commit), commands, env, copy, sandbox])));
}
