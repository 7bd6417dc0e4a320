import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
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

  const workflows = latest(allWorkflows, (run) => `${run.workflow_id ?? run.name} ${run.event}`);
  const superseded = allWorkflows.filter((workflow) => !workflows.includes(workflow));
  // By suite as well as name: two workflows may each have a job called "test", and both count.
  const runs = latest(allRuns, (run) => `${run.check_suite?.id ?? run.app?.slug} ${run.name}`).filter(
    (run) => !superseded.some((workflow) => isJobOf(workflow, run)),
  );
  const unexplained = workflows.filter((workflow) => !showsInJobs(workflow, runs));

  return [...runs.map((run) => runAsCheck(api, run)), ...unexplained.map(workflowAsCheck), ...statuses];
}

function isJobOf(workflow: WorkflowRun, run: CheckRun): boolean {
  return workflow.check_suite_id !== undefined && workflow.check_suite_id === run.check_suite?.id;
}

/** A workflow that is held, queued, between jobs or unable to start has no job that says so. */
function showsInJobs(workflow: WorkflowRun, runs: CheckRun[]): boolean {
  const state = checkState(workflow, true);
  return state === 'passed' || runs.some((run) => isJobOf(workflow, run) && checkState(run, true) === state);
}

function runAsCheck(api: Api, run: CheckRun): Check {
  const fromWorkflow = run.app?.slug === 'github-actions';
  const output = (): Promise<string> => checkOutput(api, run.id, Object.values(run.output ?? {}), fromWorkflow);
  return { name: run.name || 'workflow', state: checkState(run, fromWorkflow), fromWorkflow, output };
}

function workflowAsCheck(run: WorkflowRun): Check {
  return { name: run.name || 'workflow', state: checkState(run, true), fromWorkflow: true, output: async () => '' };
}

function checkState({ status, conclusion }: CheckRun | WorkflowRun, fromWorkflow: boolean): Check['state'] {
  if (fromWorkflow && [status, conclusion].includes('action_required')) return 'held';
  if (status !== 'completed') return 'pending';
  return ['success', 'neutral', 'skipped'].includes(conclusion) ? 'passed' : 'failed';
}
