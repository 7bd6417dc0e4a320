import fs from 'node:fs';
import { withheldNames } from '../exec/environment.ts';
import { Refusal } from '../support/errors.ts';
import { describeFailure, failedGate, type GateResult } from '../workspace/gate-result.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { greenMarker, runGates } from './gates.ts';

type BaseGates = { gates: GateResult[]; cached: boolean };

/** The gates on the base, before any agent is paid. A tree that passed these commands before is not run again. */
export async function runBaseline(workspace: Workspace, base: string, logDir: string): Promise<BaseGates> {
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
