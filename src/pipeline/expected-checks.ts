// Just after a push, "this repository has no CI" and "CI has not started" look the same. This tells them apart.
import picomatch from 'picomatch';
import { parse } from 'yaml';
import * as z from 'zod';
import { OUTSIDE_CI, WORKFLOW_FOLDERS } from '../config/special-files.ts';
import type { Revision } from '../git/change.ts';
import type { Matcher } from '../support/globs.ts';
import type { Run } from './run.ts';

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
  paths: string[];
}

/** Whatever suggests that this pull request will get checks. */
export async function signsOfChecks(run: Run, revision: Revision, isIgnored: Matcher): Promise<string[]> {
  const { forge, branch, repository } = run;
  const { store } = run.workspace;
  const paths = (await store.change(revision)).map((file) => file.path);
  const pull = { branch, baseBranch: repository.baseBranch, paths };
  for (const file of await store.files(revision.commit, WORKFLOW_FOLDERS)) {
    if (/\.ya?ml$/.test(file) && workflowRuns(await store.read(revision.commit, file), pull)) return [file];
  }
  const onBase = forge.kind === 'local' ? [] : await forge.checks(revision.base);
  // The workflows have spoken for themselves; one that ran on the base may be for releases, or be our own job.
  const services = onBase.filter(({ name, fromWorkflow }) => !fromWorkflow && !isIgnored(name));
  const configs = await store.files(revision.commit, OUTSIDE_CI);
  return [...configs, ...services.map(({ name }) => `the check ${name} on the base`)];
}

/** In doubt, it runs. */
export function workflowRuns(source: string, { branch, baseBranch, paths }: PullFacts): boolean {
  try {
    return Object.entries(workflowSchema.parse(parse(source, { logLevel: 'error' })).on).some(([event, settings]) => {
      if (!['push', 'pull_request', 'pull_request_target'].includes(event)) return false;
      const filter = filterSchema.parse(settings ?? {});
      if (filter.tags && !filter.branches && !filter['branches-ignore']) return false;
      if (filter.types && !filter.types.some((type) => type === 'opened' || type === 'synchronize')) return false;
      const passes = (name: string, only: string[] | undefined, except: string[] | undefined): boolean =>
        (!only || selects(only, name)) && !(except && selects(except, name));
      const ref = event === 'push' ? branch : baseBranch;
      return (
        passes(ref, filter.branches, filter['branches-ignore']) &&
        paths.some((path) => passes(path, filter.paths, filter['paths-ignore']))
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
