import { filterAsync, memoize } from 'es-toolkit';
import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional, parseAnswer } from '../api/errors.ts';
import { login, type Writer } from './shapes.ts';

/** `untold` where the server keeps it from our token. */
export type Permission = 'write' | 'read' | 'untold';

export interface Accounts {
  accessOf(login: string): Promise<Permission>;
  canWrite(login: string): Promise<boolean>;
  /** Whether the token acts as this account, or the server's own workflow runner does. */
  isUs(login: string): Promise<boolean>;
  /** Whether the token is a workflow's own. */
  isRunner(): Promise<boolean>;
}

const permissionShape = z.object({ permission: z.string() });

export function accountsOn(api: Api, askAccess: (api: Api, login: string) => Promise<Permission>): Accounts {
  const runner = api.server.kind === 'gitea' ? 'gitea-actions' : 'github-actions[bot]';
  const accessOf = askOnce<Permission>((account) => askAccess(api, account), 'read');
  return {
    accessOf,
    canWrite: async (account) => (await accessOf(account)) === 'write',
    isUs: askOnce(async (account) => account === runner || account === (await tokenOwner(api)), false),
    isRunner: async () => (await tokenOwner(api)) === runner,
  };
}

export async function readAccess(api: Api, username: string): Promise<Permission> {
  try {
    const { permission } = await api.call(api.rest.repos.getCollaboratorPermissionLevel, { username }, permissionShape);
    return ['write', 'maintain', 'admin', 'owner'].includes(permission) ? 'write' : 'read';
  } catch (error) {
    // GitHub tells only those who may push, which upstream of a fork we need not be.
    if (hasStatus(error, 403) && api.server.fork && api.server.kind === 'github') return 'untold';
    if (!hasStatus(error, 404)) throw error;
    return /is not a user|does not exist/i.test(error.detail) ? 'read' : 'untold';
  }
}

/** A person with write access. Gitea withholds the answer as a rule; on GitHub that is a fault, except upstream. */
export async function isMaintainer(api: Api, accounts: Accounts, { author, isBot }: Writer): Promise<boolean> {
  if (isBot) return false;
  const access = await accounts.accessOf(author);
  if (access !== 'untold' || api.server.kind === 'gitea' || api.server.fork) return access === 'write';
  throw new Fault(
    `GitHub does not say whether ${author} has write access, so a maintainer's word could go unheard.`,
    'Give the token read access to the metadata of this repository, then run again.',
  );
}

export async function isUntold(accounts: Accounts, { author, isBot }: Writer): Promise<boolean> {
  return !isBot && (await accounts.accessOf(author)) === 'untold';
}

/** Whether a marked text from this account is one of ours, perhaps from another maintainer's token, or a look-alike. */
export async function mayMark(accounts: Accounts, author: string): Promise<boolean> {
  return (await accounts.isUs(author)) || accounts.canWrite(author);
}

/** The account that the token acts as; empty where the server will not say. */
export async function tokenOwner(api: Api): Promise<string> {
  if (api.credentials.login) return api.credentials.login;
  const user = await optional(api.rest.users.getAuthenticated(), 403);
  if (user) return parseAnswer(login, user);
  // The token of an App or a workflow may ask only GraphQL.
  const viewer = (await api.graphql('query { viewer { login } }', {}, z.object({ viewer: login })))?.viewer ?? '';
  return viewer === '' || viewer.endsWith('[bot]') ? viewer : `${viewer}[bot]`;
}

/** Asks once for each account. A failure is not remembered. */
function askOnce<T>(ask: (account: string) => Promise<T>, forDeleted: T): (account: string) => Promise<T> {
  const answers = memoize(
    (account: string): Promise<T> =>
      ask(account).catch((error) => {
        answers.cache.delete(account);
        throw error;
      }),
  );
  return async (account) => (account === '' ? forDeleted : answers(account));
}

/** One at a time, because many requests at once trip GitHub's secondary rate limit. */
export function writtenBy<T extends { author: string }>(
  items: T[],
  isTrusted: (author: string) => Promise<boolean>,
): Promise<T[]> {
  return filterAsync(items, (item) => isTrusted(item.author), { concurrency: 1 });
}
