// What a workflow file says: whether a pull request starts it, and which commands it then runs.
import path from 'node:path';
import { attempt } from 'es-toolkit';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Store } from '../../git/store.ts';
import type { CiStep } from '../../judge/verifier.ts';
import type { Matcher } from '../../support/globs.ts';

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

const conditions = { if: z.coerce.string().default(''), 'continue-on-error': z.unknown().optional() };
const place = z.object({ 'working-directory': z.string().optional() });
const defaults = z.object({ run: place.optional() }).optional();
const jobsSchema = z.object({
  defaults,
  jobs: z.record(
    z.string(),
    z.object({
      ...conditions,
      name: z.coerce.string().optional(),
      defaults,
      steps: z.array(place.extend({ ...conditions, run: z.coerce.string().optional() })).default([]),
    }),
  ),
});
/** What a condition may ask and still hold for some job of every pull request. */
const HARMLESS =
  /^(?:\$\{\{|\}\}|(?:matrix|runner)\.[\w.-]+|'[^']*'|[\d.]+|(?:always|success|startsWith|contains)\(|!cancelled\(|[\s()=!&|,])*$/;

export interface PullFacts {
  branch: string;
  baseBranch: string;
  /** Absent before there is a change. */
  paths?: string[] | undefined;
  /** What the last push changed, where that is less. */
  pushedPaths?: string[] | undefined;
  /** The merge, which is only a push to the base. */
  isMerge?: boolean;
  /** The pull request was open before this push. */
  isUpdate?: boolean | undefined;
  /** A push to a fork starts the fork's workflows, whose checks stay there. */
  isFromFork?: boolean | undefined;
}

export interface Workflow {
  file: string;
  /** As its checks show it. */
  name: string;
  source: string;
}

/** Those of these workflow files that the pull request starts. */
export async function startedBy(pull: PullFacts, store: Store, commit: string, files: string[]): Promise<Workflow[]> {
  const started: Workflow[] = [];
  for (const file of files) {
    const source = await store.read(commit, file);
    const [, name] = attempt(() => z.string().parse(parse(source, { logLevel: 'error' }).name));
    if (workflowRuns(source, pull)) started.push({ file, name: name ?? path.posix.basename(file), source });
  }
  return started;
}

/** Without those that may be skipped, or whose failure does not count. */
export function stepsOf(workflows: Workflow[], isIgnored: Matcher): CiStep[] {
  const counts = (part: { if: string; 'continue-on-error'?: unknown }): boolean =>
    HARMLESS.test(part.if) && !part['continue-on-error'];
  return workflows.flatMap(({ file: workflow, source }) => {
    const [, parsed] = attempt(() => jobsSchema.parse(parse(source, { logLevel: 'error' })));
    const jobs = Object.entries(parsed?.jobs ?? {}).filter(([id, job]) => counts(job) && !isIgnored(job.name ?? id));
    return jobs.flatMap(([, job]) =>
      job.steps.filter(counts).flatMap((step) => {
        const dir = [step, job.defaults?.run, parsed?.defaults?.run]
          .map((one) => one?.['working-directory'])
          .find(Boolean);
        return step.run
          ? { workflow, dir: path.posix.join(dir ?? '.', '.').replace(/\/$/, ''), command: step.run }
          : [];
      }),
    );
  });
}

/** In doubt, it runs. */
export function workflowRuns(source: string, pull: PullFacts): boolean {
  const { branch, baseBranch, paths, pushedPaths = paths, isUpdate, isFromFork, isMerge } = pull;
  const events = isMerge ? ['push'] : ['pull_request', 'pull_request_target', ...(isFromFork ? [] : ['push'])];
  const types = isUpdate ? ['synchronize'] : ['opened', 'synchronize'];
  try {
    return Object.entries(workflowSchema.parse(parse(source, { logLevel: 'error' })).on).some(([event, settings]) => {
      if (!events.includes(event)) return false;
      const filter = filterSchema.parse(settings ?? {});
      if (filter.tags && !filter.branches && !filter['branches-ignore']) return false;
      if (filter.types && !filter.types.some((type) => types.includes(type))) return false;
      const passes = (name: string, only: string[] | undefined, except: string[] | undefined): boolean =>
        (!only || selects(only, name)) && !(except && selects(except, name));
      const [ref, files] = event === 'push' ? [isMerge ? baseBranch : branch, pushedPaths] : [baseBranch, paths];
      const hasPathFilter = Boolean(filter.paths ?? filter['paths-ignore']);
      return (
        passes(ref, filter.branches, filter['branches-ignore']) &&
        (!hasPathFilter || (files?.some((file) => passes(file, filter.paths, filter['paths-ignore'])) ?? true))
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
