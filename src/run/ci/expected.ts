// Just after a push, "this repository has no CI" and "CI has not started" look the same. This tells them apart.

import { escapeRegExp } from 'es-toolkit';
import type { Settings } from '../../config/schema.ts';
import { OUTSIDE_CI, WORKFLOW_FOLDERS } from '../../config/special-files.ts';
import type { Check } from '../../forge/forge.ts';
import type { Revision } from '../../git/change.ts';
import type { CiStep } from '../../judge/verifier.ts';
import type { Matcher } from '../../support/globs.ts';
import type { Run } from '../run.ts';
import { type PullFacts, startedBy, stepsOf, type Workflow } from './workflow-file.ts';

export interface Expected {
  /** The workflow files that should run. No other app's check stands in for one. */
  workflows?: Workflow[] | undefined;
  /** Whatever suggests that an outside service will report. */
  service?: string | undefined;
  /** Why they will not run, and what to do about it. */
  cannotCome?: string | undefined;
  /** The same, where they only may not. */
  doubt?: string | undefined;
}

type Change = Pick<PullFacts, 'paths' | 'pushedPaths' | 'isUpdate' | 'isMerge'>;
type Circumstances = Pick<Run, 'forge' | 'settings' | 'repository' | 'branch' | 'workspace'>;

const OWN_TOKEN =
  "A push made with a workflow's own token starts no workflow by itself, so the run will hand off unless a person starts or approves it. Use a personal token or a GitHub App.";

export async function expectedChecks(run: Circumstances, revision: Revision, change: Change = {}): Promise<Expected> {
  const { forge, settings, workspace } = run;
  if (!forge.hasPulls || settings.checks === 'none') return {};
  const expected = await expectedWorkflows(run, revision.commit, change);
  if (expected.workflows || expected.cannotCome) return expected;
  const [config] = await workspace.store.files(revision.commit, OUTSIDE_CI);
  if (config) return { service: config };
  // The workflows have spoken for themselves; one that ran on the base may be for releases, or be our own job.
  const isIgnored = ignoredBy(settings);
  const onBase = (await forge.checks(revision.base)).find(
    ({ name, fromWorkflow }) => !fromWorkflow && !isIgnored(name),
  );
  return { service: onBase && `the check ${onBase.name} on the base` };
}

/** Those that a merge will wait for. */
export async function expectedSteps(run: Circumstances, commit: string, paths: string[]): Promise<CiStep[]> {
  const { workflows = [] } = await expectedWorkflows(run, commit, { paths });
  return stepsOf(workflows, ignoredBy(run.settings));
}

export async function expectedWorkflows(run: Circumstances, commit: string, change: Change = {}): Promise<Expected> {
  const { forge, settings, repository, branch } = run;
  const { store } = run.workspace;
  if (!forge.hasPulls || settings.checks === 'none') return {};
  const isIgnored = ignoredBy(settings);
  const pull = { ...change, branch, baseBranch: repository.baseBranch, isFromFork: repository.fork !== undefined };
  const all = forge.workflowsAmong(await store.files(commit, WORKFLOW_FOLDERS));
  const files = (await startedBy(pull, store, commit, all)).filter(({ file }) => !isIgnored(file));
  if (files.length === 0) return {};
  const { areOn, disabled, startByThemselves } = await forge.workflows();
  // Gitea gives only the file's name.
  const workflows = files.filter(({ file }) => !disabled.some((name) => `/${file}`.endsWith(`/${name}`)));
  if (workflows.length === 0) return {};
  if (areOn) return { workflows, doubt: startByThemselves ? undefined : OWN_TOKEN };
  // A mirror may carry workflows that it never runs, and have another CI.
  if (repository.requiredChecks.length > 0 || (await store.files(commit, OUTSIDE_CI)).length > 0) return {};
  return {
    cannotCome: `${workflows[0]?.file} should check each pull request, but Actions is turned off for this repository, so a run ends with an open pull request. Turn Actions on, or list that file under ignoreChecks.`,
  };
}

/** Those of which no check has appeared. */
export function notStarted(workflows: Workflow[], checks: Check[]): Workflow[] {
  const isOf = ({ file, name }: Workflow, { workflow = file }: Check): boolean =>
    workflow === file || workflow.startsWith(`${name} / `);
  return workflows.filter((one) => !checks.some((check) => isOfTheWorkflows(check) && isOf(one, check)));
}

/** GitHub runs code scanning and Copilot as `dynamic` workflows, even where the project's own never start. */
export function isOfTheWorkflows({ fromWorkflow, event = '' }: Check): boolean {
  return fromWorkflow && !/^(?:dynamic|issue|pull_request_review)/.test(event);
}

/** Names such as `test (node 20)` and `ci/lint` are not paths, so only `*` is special. */
export function ignoredBy({ ignoreChecks }: Settings): Matcher {
  const expressions = ignoreChecks.map((name) => new RegExp(`^${name.split('*').map(escapeRegExp).join('.*')}$`));
  return (name) => expressions.some((expression) => expression.test(name));
}
