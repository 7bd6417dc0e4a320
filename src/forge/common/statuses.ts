import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { Check } from '../forge.ts';
import { text } from './shapes.ts';

export const statusShape = z.object({
  id: z.number().default(0),
  context: text,
  /** Gitea calls it `status`. */
  state: text,
  status: text,
  description: text,
  target_url: text,
});
export type Status = z.infer<typeof statusShape>;

const STATES: Record<string, Check['state']> = { success: 'passed', skipped: 'passed', pending: 'pending' };

/** The last attempt at each thing, oldest first. */
export function latest<T extends { id: number }>(attempts: T[], identity: (attempt: T) => string): T[] {
  return uniqBy(
    attempts.toSorted((a, b) => b.id - a.id),
    identity,
  ).reverse();
}

/** The id of a check is `kind/commit/number`, so that its output can be found from the check alone. */
export function statusCheck(commit: string, { id, context, state, status }: Status): Check {
  return {
    id: `status/${commit}/${id}`,
    name: context,
    state: STATES[state || status] ?? 'failed',
    fromWorkflow: false,
  };
}

export function statusOutput(check: Check, statuses: Status[]): string {
  return latest(statuses, (status) => status.context).find(({ context }) => context === check.name)?.description ?? '';
}
