// Tries what a run will need, before a turn is paid for. A run stops at the first check that throws; `doctor` shows them all.
import { compact } from 'es-toolkit';
import type { Settings } from '../../config/schema.ts';
import type { Forge, Repository } from '../../forge/forge.ts';
import { tryFilters } from '../../git/try-filters.ts';
import { runBaseline } from '../../project/baseline.ts';
import { failedGate, type GateResult } from '../../project/gate-result.ts';
import { tryPreview } from '../../project/preview/preview.ts';
import { readProject } from '../../project/read.ts';
import type { OnWait } from '../../project/survey.ts';
import { Refusal } from '../../support/errors.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { expectedChecks } from '../ci/expected.ts';

/** Where a change would start from, and go. */
export interface Route {
  settings: Settings;
  workspace: Workspace;
  forge: Forge;
  repository: Repository;
  base: string;
  branch: string;
}

export interface Observation {
  /** What was found to be so. Empty if that is not worth a line. */
  detail: string;
  /** What a run goes on despite, and notes. */
  warnings?: string[];
  /** What to do about it, where the warnings do not say. */
  fix?: string | undefined;
}

export const ROUTE_CHECKS: Record<string, (route: Route) => Promise<Observation>> = {
  push: checkPush,
  merging: checkMerging,
  checks: checkChecks,
};

async function checkPush({ workspace, base, branch }: Route): Promise<Observation> {
  await workspace.store.proveSigning(base);
  if ((await workspace.places()).length === 1) return { detail: '' };
  await workspace.origin.provePush(base, branch);
  return { detail: 'Git can fetch from origin and push to it.' };
}

async function checkMerging({ settings, forge, repository }: Route): Promise<Observation> {
  const { baseBranch, requiredChecks, mergeMethods } = repository;
  if (!forge.hasPulls && settings.checks === 'required')
    throw new Refusal(`The setting checks is required, but the ${forge.name} forge runs none.`, 'Set checks: auto.');
  const obstacle = obstacleIn(repository);
  const fix = 'Nothing, if a person is to have the last word. To merge unattended, drop that rule.';
  if (obstacle) return { detail: obstacle, warnings: [obstacle], fix };
  const checks = requiredChecks.length > 0 ? `, once these checks pass: ${requiredChecks.join(', ')}` : '';
  return { detail: `Changes merge into ${baseBranch} by ${mergeMethods[0]}${checks}.` };
}

/** The rule that will stop a run short of a merge. */
function obstacleIn({ baseBranch, reviewRequired, mergeQueue, mergeMethods, fork }: Repository): string | false {
  if (fork && !fork.mayMerge)
    return `The token may not write to ${fork.upstream}, so a run ends with an open pull request from ${fork.name}.`;
  if (reviewRequired) return `${baseBranch} requires a person's review, so a run ends with an open pull request.`;
  if (mergeQueue) return `${baseBranch} has a merge queue, so a run ends with its pull request in the queue.`;
  return (
    mergeMethods.length === 0 &&
    `The rules of ${baseBranch} leave no merge method, so a run ends with an open pull request.`
  );
}

async function checkChecks(route: Route): Promise<Observation> {
  const { workflows, service, cannotCome, doubt } = await expectedChecks(route, {
    base: route.base,
    commit: route.base,
  });
  const warnings = compact([cannotCome, doubt]);
  if (warnings.length > 0) return { detail: 'The checks that a merge waits for cannot come by themselves.', warnings };
  if (workflows) return { detail: `A merge waits for the checks of ${workflows.map(({ file }) => file).join(', ')}.` };
  return { detail: service ? `A merge waits for a check, because of ${service}.` : '' };
}

export interface CheckedProject extends Observation {
  /** With the project read. */
  workspace: Workspace;
  baseline?: { gates: GateResult[]; cached: boolean };
}

/** Reads the project and, unless that `isKnown`, runs its gates and its preview on the base. */
export async function checkProject(
  opened: Workspace,
  base: string,
  logDir: string,
  { isKnown = false, onWait, note }: { isKnown?: boolean; onWait?: OnWait; note?(text: string): Promise<void> } = {},
): Promise<CheckedProject> {
  const warnings: string[] = [];
  // At once, since they may explain a refusal.
  const warn = async (texts: string[]): Promise<void> => {
    for (const text of texts) await note?.(text);
    warnings.push(...texts);
  };
  await warn(await tryFilters(opened.store, base, await opened.origin.git()));
  const { workspace, notes: allowances } = await readProject(opened, base, logDir, onWait && { onWait });
  await warn(allowances);
  if (isKnown) return { workspace, detail: '', warnings };
  await onWait?.('the gates on the base');
  const { notes, ...baseline } = await runBaseline(workspace, base, logDir);
  const commands = workspace.gateCommands.map((command) => `\`${command}\``).join(', ');
  const passed = { detail: `${baseline.cached ? 'Passed earlier' : 'Passed'} on the base: ${commands}.` };
  await warn(notes);
  if (workspace.project.settings.preview.start) {
    await onWait?.('the preview on the base');
    await warn(await tryPreview(workspace, base, logDir));
    passed.detail += ' Its preview starts.';
  }
  return { workspace, baseline, warnings, ...(troubleIn(baseline.gates) ?? passed) };
}

function troubleIn(gates: GateResult[]): Observation | undefined {
  const red = failedGate(gates) ?? gates.find(({ status }) => status === 'flaky');
  if (!red) return undefined;
  const [state, fix] =
    red.status === 'flaky'
      ? ['is flaky', 'Make that test reliable.']
      : ['fails', 'None, if making it pass is the task, or if these failures are to be tolerated.'];
  return { detail: `\`${red.command}\` ${state} on the base${red.culprits ? `: ${red.culprits}` : ''}.`, fix };
}
