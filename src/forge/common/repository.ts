import * as z from 'zod';
import { Refusal } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { login } from './shapes.ts';

const repositoryShape = z.looseObject({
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

/** Gives the default branch of a repository that we may push to. */
export async function provePushAccess(api: Api): Promise<string> {
  const { default_branch: baseBranch, archived, permissions } = await readRepository(api);
  const repository = `${api.server.owner}/${api.server.name}`;
  if (archived) throw new Refusal(`${repository} is archived.`, 'Unarchive it in its settings.');
  // `permissions` describes people: for the token of an App or a workflow it can be false throughout.
  const isInstallation = (await api.credentials.token()).startsWith('ghs_');
  if (permissions?.push === false && !isInstallation) {
    throw new Refusal(
      `The token from ${api.credentials.source} may not push to ${repository}.`,
      'Use a token with write access to its contents, issues and pull requests.',
    );
  }
  return baseBranch;
}

export async function refuseIfDenied<T>(work: Promise<T>, cause: string, remedy: string): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw hasStatus(error, 403, 404) ? new Refusal(`${cause} ${error.message}`, remedy) : error;
  }
}
