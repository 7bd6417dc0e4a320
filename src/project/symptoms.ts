// What a failed trial says about its cause.

import type { GateResult } from './gate-result.ts';
import { failedGate } from './gate-result.ts';
import { failuresIn, isLoadFailure, without } from './names.ts';
import type { Trial } from './trial.ts';

export const PORT_TAKEN = /EADDRINUSE|address already in use/i;
/** Another program's doing, most likely. */
export const INTERFERENCE = new RegExp(
  `${PORT_TAKEN.source}|ECONNREFUSED|ENOSPC|no space left|ETIMEDOUT|EAI_AGAIN|ENOTFOUND`,
  'i',
);
/** For a compiler or an interpreter that fails before any runner reports. */
export const LOAD_ERROR =
  /error TS\d+|:\d+(?::\d+)?: (?:fatal )?error|undefined reference|^(?:Syntax|Indentation|Import|ModuleNotFound)Error|Cannot find module/m;

/** A failure that says more about the machine than about the code. */
export function mishapIn({ gates }: Pick<Trial, 'gates'>): GateResult | undefined {
  return gates.find(({ name, status, timedOut }) => status === 'failed' && (name === 'setup' || timedOut));
}

/** Whether something does not compile or load that did in `usual`. */
export function cannotLoad(trial: Trial, usual: Pick<Trial, 'tests'>): boolean {
  const failed = failedGate(trial.gates);
  const failures = without(failuresIn(trial), failuresIn(usual));
  if (failures.length > 0) return failures.some(isLoadFailure);
  return failed?.name === 'build' || LOAD_ERROR.test(failed?.failure ?? '');
}
