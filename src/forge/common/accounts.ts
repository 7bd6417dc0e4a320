import { filterAsync, memoize } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional, parse } from '../api/errors.ts';
import { login } from './shapes.ts';

export interface Accounts {
  canWrite(login: string): Promise<boolean>;
  /** Whether the token acts as this account, or the server's own workflow runner does. */
  isUs(login: string): Promise<boolean>;
}

const permissionShape = z.object({ permission: z.string() });

export function accountsOn(api: Api, canWrite: (api: Api, login: string) => Promise<boolean>): Accounts {
  const runner = api.server.kind === 'gitea' ? 'gitea-actions' : 'github-actions[bot]';
  return {
    canWrite: askOnce((account) => canWrite(api, account)),
    isUs: askOnce(async (account) => account === runner || account === (await tokenOwner(api))),
  };
}

export async function hasWritePermission(api: Api, username: string): Promise<boolean> {
  const answer = await optional(api.call(api.rest.repos.getCollaboratorPermissionLevel, { username }, permissionShape));
  return ['write', 'maintain', 'admin', 'owner'].includes(answer?.permission ?? 'none');
}

/** The account that the token acts as; empty where the server will not say. */
async function tokenOwner(api: Api): Promise<string> {
  if (api.credentials.login) return api.credentials.login;
  const user = await optional(api.rest.users.getAuthenticated(), 403);
  if (user) return parse(login, user);
  // The token of an App or a workflow may ask only GraphQL.
  return (await api.graphql('query { viewer { login } }', {}, z.object({ viewer: login })))?.viewer ?? '';
}

/** Asks once for each account. A failure is not remembered. */
function askOnce(ask: (account: string) => Promise<boolean>): (account: string) => Promise<boolean> {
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
