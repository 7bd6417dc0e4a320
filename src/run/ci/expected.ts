// Just after a push, "this repository has no CI" and "CI has not started" look the same. This tells them apart.

import { escapeRegExp } from 'es-toolkit';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Settings } from '../../config/schema.ts';
import { OUTSIDE_CI, WORKFLOW_FOLDERS } from '../../config/special-files.ts';
import type { Check, Forge } from '../../forge/forge.ts';
import type { Revision } from '../../git/change.ts';
import type { Store } from '../../git/store.ts';
import type { Matcher } from '../../support/globs.ts';
import type { Run } from '../run.ts';

const patterns = z.union([z.array(z.string()), z.string().transform((pattern) => [pattern])]).optional();
const filterSchema = z.object({
  branches: patterns,
  'branches-ignore': patterns,
  paths: patterns,
  'paths-ignore': patterns,
  tags: patterns,
  types: patterns,
});
const workflowSchema = z.object({
  on: z.union([
    z.string().transform((name) => ({ [name]: null })),
    z.array(z.string()).transform((names) => Object.fromEntries(names.map((name) => [name, null]))),
    z.record(z.string(), z.unknown()),
  ]),
});

export interface PullFacts {
  branch: string;
  baseBranch: string;
  /** Absent before there is a change. */
  paths?: string[] | undefined;
  /** The pull request was open before this push. */
  isUpdate?: boolean | undefined;
  /** A push to a fork starts the fork's workflows, whose checks stay there. */
  isFromFork?: boolean | undefined;
}

export interface Expected {
  /** A workflow file that should run. No other app's check stands in for it. */
  workflow?: string | undefined;
  /** Whatever suggests that an outside service will report. */
  service?: string | undefined;
  /** Why the workflow will not run, and what to do about it. */
  cannotCome?: string | undefined;
  /** The same, where it only may not. */
  doubt?: string | undefined;
}

type Change = Pick<PullFacts, 'paths' | 'isUpdate'>;
type Circumstances = Pick<Run, 'forge' | 'settings' | 'repository' | 'branch' | 'workspace'>;

const OWN_TOKEN =
  "A push made with a workflow's own token starts no workflow by itself, so the run will hand off unless a person starts or approves it. Use a personal token or a GitHub App.";

export async function expectedChecks(run: Circumstances, revision: Revision, change: Change = {}): Promise<Expected> {
  const { forge, settings, workspace } = run;
  if (!forge.hasPulls || settings.checks === 'none') return {};
  const expected = await expectedWorkflow(run, revision.commit, change);
  if (expected.workflow || expected.cannotCome) return expected;
  const [config] = await workspace.store.files(revision.commit, OUTSIDE_CI);
  if (config) return { service: config };
  // The workflows have spoken for themselves; one that ran on the base may be for releases, or be our own job.
  const isIgnored = ignoredBy(settings);
  const onBase = (await forge.checks(revision.base)).find(
    ({ name, fromWorkflow }) => !fromWorkflow && !isIgnored(name),
  );
  return { service: onBase && `the check ${onBase.name} on the base` };
}

async function expectedWorkflow(run: Circumstances, commit: string, change: Change = {}): Promise<Expected> {
  const { forge, settings, repository, branch } = run;
  const { store } = run.workspace;
  if (!forge.hasPulls || settings.checks === 'none') return {};
  const isIgnored = ignoredBy(settings);
  const pull = { ...change, branch, baseBranch: repository.baseBranch, isFromFork: repository.fork !== undefined };
  const files = (await workflowsFor(store, commit, forge, pull)).filter((file) => !isIgnored(file));
  if (files.length === 0) return {};
  const { areOn, disabled, startByThemselves } = await forge.workflows();
  // Gitea gives only the file's name.
  const workflow = files.find((file) => !disabled.some((name) => `/${file}`.endsWith(`/${name}`)));
  if (!workflow) return {};
  if (areOn) return { workflow, doubt: startByThemselves ? undefined : OWN_TOKEN };
  // A mirror may carry workflows that it never runs, and have another CI.
  if (repository.requiredChecks.length > 0 || (await store.files(commit, OUTSIDE_CI)).length > 0) return {};
  return {
    cannotCome: `${workflow} should check each pull request, but Actions is turned off for this repository, so a run ends with an open pull request. Turn Actions on, or list that file under ignoreChecks.`,
  };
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

async function workflowsFor(store: Store, commit: string, forge: Forge, pull: PullFacts): Promise<string[]> {
  const files = forge.workflowsAmong(await store.files(commit, WORKFLOW_FOLDERS));
  const running: string[] = [];
  for (const file of files) if (workflowRuns(await store.read(commit, file), pull)) running.push(file);
  return running;
}

/** In doubt, it runs. */
export function workflowRuns(source: string, { branch, baseBranch, paths, isUpdate, isFromFork }: PullFacts): boolean {
  const events = ['pull_request', 'pull_request_target', ...(isFromFork ? [] : ['push'])];
  const types = isUpdate ? ['synchronize'] : ['opened', 'synchronize'];
  try {
    return Object.entries(workflowSchema.parse(parse(source, { logLevel: 'error' })).on).some(([event, settings]) => {
      if (!events.includes(event)) return false;
      const filter = filterSchema.parse(settings ?? {});
      if (filter.tags && !filter.branches && !filter['branches-ignore']) return false;
      if (filter.types && !filter.types.some((type) => types.includes(type))) return false;
      const passes = (name: string, only: string[] | undefined, except: string[] | undefined): boolean =>
        (!only || selects(only, name)) && !(except && selects(except, name));
      const ref = event === 'push' ? branch : baseBranch;
      return (
        passes(ref, filter.branches, filter['branches-ignore']) &&
        (paths?.some((file) => passes(file, filter.paths, filter['paths-ignore'])) ?? true)
      );
    });
  } catch {
    return true;
  }
}

/** The last pattern that matches decides. In a workflow, `**.js` reaches into folders too. */
function selects(globs: string[], name: string): boolean {
  const matches = (glob: string): boolean =>
    picomatch.isMatch(name, [glob, glob.replace(/\*\*(?=[^/])/g, '**/*'), glob.replace(/([^/])\*\*$/, '$1*/**')], {
      dot: true,
    });
  const last = globs.findLast((glob) => matches(glob.replace(/^!/, '')));
  return last !== undefined && !last.startsWith('!');
}
