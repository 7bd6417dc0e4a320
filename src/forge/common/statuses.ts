import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import type { Check } from '../forge.ts';
import { text } from './shapes.ts';

const statusShape = z.object({
  id: z.number().default(0),
  context: text,
  /** Gitea calls it `status`. */
  state: text,
  status: text,
  description: text,
  target_url: text,
});

const STATES: Record<string, Check['state']> = { success: 'passed', skipped: 'passed', pending: 'pending' };

/** How Gitea names and describes a workflow's job. */
const EVENT = / \((\w+)\)$/;
const CANCELLED = /^Has been cancell?ed/;
const SKIPPED = /^(?:Has been s|S)kipped/;

/** The last attempt at each thing, oldest first. */
export function latest<T extends { id: number }>(attempts: T[], identity: (attempt: T) => string): T[] {
  return uniqBy(
    attempts.toSorted((a, b) => b.id - a.id),
    identity,
  ).reverse();
}

export async function statusChecks(api: Api, ref: string): Promise<Check[]> {
  const { repos } = api.rest;
  const statuses = await (api.server.kind === 'gitea'
    ? api.list(repos.listCommitStatusesForRef, { ref, sort: 'highestindex' }, statusShape)
    : api.list(repos.getCombinedStatusForRef, { ref }, statusShape));
  const checks = latest(statuses, (status) => status.context).map((status) => asCheck(api, status));
  // A push and its pull request each start the workflow, and the later may cancel the earlier.
  const job = ({ name }: Check): string => name.replace(EVENT, '');
  const isReplaced = (check: Check): boolean =>
    check.state === 'cancelled' &&
    checks.some(
      (other) => job(other) === job(check) && other.state !== 'cancelled' && !SKIPPED.test(other.detail ?? ''),
    );
  return checks.filter((check) => !isReplaced(check));
}

function asCheck(
  { server }: Api,
  { context, state, status, description, target_url }: z.infer<typeof statusShape>,
): Check {
  // Gitea's workflows report through statuses; GitHub's through check runs.
  const fromWorkflow = server.kind === 'gitea' && /\/actions\/runs\/\d/.test(target_url);
  return {
    name: context,
    state: fromWorkflow && CANCELLED.test(description) ? 'cancelled' : (STATES[state || status] ?? 'failed'),
    fromWorkflow,
    workflow: fromWorkflow ? context : undefined,
    event: fromWorkflow ? EVENT.exec(context)?.[1] : undefined,
    detail: description,
    output: async () => description,
  };
}
