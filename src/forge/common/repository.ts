import * as z from 'zod';
import { Refusal } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { NoSuchBase, type Repository } from '../forge.ts';
import { fullName } from '../server.ts';
import { login, text } from './shapes.ts';

export const repositoryShape = z.looseObject({
  full_name: text,
  parent: z.object({ full_name: text }).nullish(),
  default_branch: z.string(),
  owner: login,
  private: z.boolean().nullish(),
  archived: z.boolean().nullish(),
  permissions: z.object({ push: z.boolean().optional() }).nullish(),
});

/** With its other fields kept, since each server has its own names for the merge methods it allows. */
export async function readRepository(api: Api): Promise<z.infer<typeof repositoryShape>> {
  const repository = await optional(api.call(api.rest.repos.get, {}, repositoryShape));
  if (repository) return repository;
  const { apiUrl, owner, name } = api.server;
  throw new Refusal(
    `${apiUrl} shows no repository ${owner}/${name}.`,
    `Check origin or GITHUB_REPOSITORY, and that the token from ${api.credentials.source} has access to it.`,
  );
}

/** Proves that we may open a pull request, and push unless a fork is there for that. */
export async function proveAccess(
  api: Api,
  base: string | undefined,
): Promise<Pick<Repository, 'baseBranch' | 'fork' | 'asksSignOff'>> {
  const { default_branch, archived, permissions, ...settings } = await readRepository(api);
  const { source } = api.credentials;
  const { fork } = api.server;
  const repository = fullName(api.server);
  if (archived) throw new Refusal(`${repository} is archived.`, 'Unarchive it in its settings.');
  if (settings.has_pull_requests === false)
    throw new Refusal(`${repository} has pull requests turned off.`, 'Turn them on in its settings.');
  const token = await api.credentials.token();
  // `permissions` describes people: for the token of an App or a workflow it can be false throughout.
  const mayMerge = permissions?.push !== false || token.startsWith('ghs_');
  if (!mayMerge && !fork) {
    throw new Refusal(
      `The token from ${source} may not push to ${repository}.`,
      'Use a token with write access to its contents, issues and pull requests, or make your fork the remote origin.',
    );
  }
  if (!mayMerge && token.startsWith('github_pat_')) {
    throw new Refusal(
      `The token from ${source} is a fine-grained one, which cannot open a pull request in somebody else's repository.`,
      'Use a classic token, or `gh auth login`.',
    );
  }
  return {
    baseBranch: base ?? default_branch,
    fork: fork ? { name: fork, upstream: repository, mayMerge } : undefined,
    asksSignOff: settings.web_commit_signoff_required === true || undefined,
  };
}

export function noSuchBase(api: Api, branch: string): NoSuchBase {
  return new NoSuchBase(
    `${fullName(api.server)} has no branch named ${branch}.`,
    'Push that branch, or name another with --base, without `origin/` before it.',
  );
}

/** How to reach the issues upstream, if this repository is a fork. */
export async function upstreamHint(api: Api): Promise<string | undefined> {
  const parent = (await optional(api.call(api.rest.repos.get, {}, repositoryShape), 403))?.parent?.full_name;
  return parent && `It is a fork of ${parent}. For the issues upstream, set GITHUB_REPOSITORY=${parent}.`;
}

export async function refuseIfDenied<T>(work: Promise<T>, cause: string, remedy: string): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw hasStatus(error, 403, 404) ? new Refusal(`${cause} ${error.message}`, remedy) : error;
  }
}
