import * as z from 'zod';
import type { OkOrReason } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { text } from '../common/shapes.ts';
import { latest, statusChecks } from '../common/statuses.ts';
import type { Check } from '../forge.ts';
import { checkOutput } from './check-output.ts';

const checkRunShape = z.object({
  id: z.number().default(0),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  app: z.object({ slug: text }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});
const workflowRunShape = z.object({
  id: z.number().default(0),
  name: text,
  status: text,
  conclusion: text,
  event: text,
  path: text,
  created_at: text,
  run_attempt: z.number().default(1),
  workflow_id: z.number().optional(),
  check_suite_id: z.number().optional(),
});
type CheckRun = z.infer<typeof checkRunShape>;
type WorkflowRun = z.infer<typeof workflowRunShape>;

export async function checks(api: Api, ref: string): Promise<Check[]> {
  // Workflow runs come first, so that one which reads as finished has all its jobs in the next answer.
  const { listWorkflowRunsForRepo } = api.rest.actions;
  const allWorkflows = (await optional(api.list(listWorkflowRunsForRepo, { head_sha: ref }, workflowRunShape))) ?? [];
  const [allRuns, statuses] = await Promise.all([
    api.list(api.rest.checks.listForRef, { ref }, checkRunShape),
    statusChecks(api, ref),
  ]);

  const workflows = allWorkflows.filter(
    (run) => !isBesideThePoint(api, run) && !allWorkflows.some((other) => replaces(other, run)),
  );
  const workflowOf = (run: CheckRun): WorkflowRun | undefined => allWorkflows.find((one) => isJobOf(one, run));
  const counts = (run: CheckRun): boolean => {
    const workflow = workflowOf(run);
    return workflow ? workflows.includes(workflow) : !allRuns.some((other) => !workflowOf(other) && redoes(other, run));
  };
  // By suite as well as name: two workflows may each have a job called "test", and both count.
  const runs = latest(allRuns, (run) => `${run.check_suite?.id ?? run.app?.slug} ${run.name}`).filter(counts);
  const unexplained = workflows.filter((workflow) => !showsInJobs(workflow, runs));

  return [
    ...runs.map((run) => runAsCheck(api, run, workflowOf(run))),
    ...unexplained.map(workflowAsCheck),
    ...statuses,
  ];
}

export function rerun(api: Api, run_id: number): Promise<OkOrReason> {
  return api.retrying(async () => {
    try {
      await api.call(api.rest.actions.reRunWorkflowFailedJobs, { run_id });
      return { ok: true };
    } catch (error) {
      if (!hasStatus(error, 403, 404, 409, 422)) throw error;
      if (/already running/i.test(error.detail)) return { ok: true };
      return { ok: false, reason: `GitHub answered: ${error.detail}. The token needs write access to Actions.` };
    }
  });
}

/**
 * A review starts workflows on the pull request's head. Ours must not wait for itself, and those that Copilot's review
 * starts are held for good.
 */
function isBesideThePoint({ server }: Api, run: WorkflowRun): boolean {
  const isOfARemark = /^(?:pull_request_review|issue)/.test(run.event);
  return isOfARemark && (run.path === server.ownWorkflow || checkState(run, true) === 'held');
}

/** A run that skipped every job has tested nothing, so it replaces none that did not. */
function replaces(newer: WorkflowRun, run: WorkflowRun): boolean {
  if (newer === run || (newer.workflow_id ?? newer.name) !== (run.workflow_id ?? run.name)) return false;
  if (newer.conclusion === 'skipped' && run.conclusion !== 'skipped') return false;
  // A push and its pull request start the workflow in the same second, and either may cancel the other.
  const isTwin = newer.created_at !== '' && newer.created_at === run.created_at;
  if (isTwin && (run.conclusion === 'cancelled') !== (newer.conclusion === 'cancelled'))
    return run.conclusion === 'cancelled';
  return newer.id > run.id && (newer.event === run.event || run.conclusion === 'cancelled');
}

/** The same for an outside service, which has no workflow runs. */
function redoes(newer: CheckRun, run: CheckRun): boolean {
  const isSameJob = newer.name === run.name && newer.app?.slug === run.app?.slug;
  return run.conclusion === 'cancelled' && isSameJob && newer.id > run.id && newer.conclusion !== 'skipped';
}

function isJobOf(workflow: WorkflowRun, run: CheckRun): boolean {
  return workflow.check_suite_id !== undefined && workflow.check_suite_id === run.check_suite?.id;
}

/** A workflow that is held, queued, between jobs or unable to start has no job that says so. */
function showsInJobs(workflow: WorkflowRun, runs: CheckRun[]): boolean {
  const state = checkState(workflow, true);
  return runs.some((run) => isJobOf(workflow, run) && (state === 'passed' || checkState(run, true) === state));
}

function runAsCheck(api: Api, run: CheckRun, workflow: WorkflowRun | undefined): Check {
  const fromWorkflow = run.app?.slug === 'github-actions';
  const state = checkState(run, fromWorkflow);
  return {
    name: run.name || 'workflow',
    // A job that sums up the others fails when they are cancelled.
    state: state === 'failed' && workflow?.conclusion === 'cancelled' ? 'cancelled' : state,
    fromWorkflow,
    ...(workflow && originIn(workflow)),
    detail: run.conclusion || run.status,
    output: () => checkOutput(api, run.id, Object.values(run.output ?? {}), fromWorkflow),
  };
}

function workflowAsCheck(run: WorkflowRun): Check {
  const { name, conclusion, status } = run;
  const state = checkState(run, true);
  return {
    name: name || 'workflow',
    state,
    fromWorkflow: true,
    ...originIn(run),
    detail: conclusion || status,
    output: async () => '',
  };
}

function originIn({ id, path, event, status, run_attempt }: WorkflowRun): Pick<Check, 'workflow' | 'event' | 'run'> {
  const run = { id, attempt: run_attempt, isOver: status === 'completed' };
  return { workflow: path.replace(/@.*/, '') || undefined, event, run };
}

function checkState({ status, conclusion }: CheckRun | WorkflowRun, fromWorkflow: boolean): Check['state'] {
  if (fromWorkflow && [status, conclusion].includes('action_required')) return 'held';
  if (status !== 'completed') return 'pending';
  if (conclusion === 'cancelled') return 'cancelled';
  return ['success', 'neutral', 'skipped'].includes(conclusion) ? 'passed' : 'failed';
}
