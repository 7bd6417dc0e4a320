import { filterAsync, memoize } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { login } from './shapes.ts';

export interface Accounts {
  canWrite(login: string): Promise<boolean>;
  /** Whether the token acts as this account, or the server's own workflow runner does. */
  isUs(login: string): Promise<boolean>;
}

const permissionShape = z.object({ permission: z.string() });

export async function hasWritePermission(api: Api, account: string): Promise<boolean> {
  const answer = await optional(api.get(`collaborators/${encodeURIComponent(account)}/permission`, permissionShape));
  return ['write', 'maintain', 'admin', 'owner'].includes(answer?.permission ?? 'none');
}

/** Nothing for the token of an App or a workflow, which may not ask. */
export function tokenOwner(api: Api): Promise<string | undefined> {
  return optional(api.get('/user', login), 403);
}

/** Asks once for each account. A failure is not remembered. */
export function askOnce(ask: (account: string) => Promise<boolean>): (account: string) => Promise<boolean> {
  const answers = memoize(
    (account: string): Promise<boolean> =>
      ask(account).catch((error) => {
        answers.cache.delete(account);
        throw error;
      }),
  );
  return async (account) => account !== '' && answers(account);
}

/** One at a time, because many requests at once trip GitHub's secondary rate limit. */
export function writtenBy<T extends { author: string }>(
  items: T[],
  isTrusted: (author: string) => Promise<boolean>,
): Promise<T[]> {
  return filterAsync(items, (item) => isTrusted(item.author), { concurrency: 1 });
}
