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
  return latest(statuses, (status) => status.context).map(({ context, state, status, description, target_url }) => ({
    name: context,
    state: STATES[state || status] ?? 'failed',
    // Gitea's workflows report through statuses; GitHub's through check runs.
    fromWorkflow: api.server.kind === 'gitea' && target_url.includes(`/${api.server.name}/actions/runs/`),
    output: async () => description,
  }));
}
