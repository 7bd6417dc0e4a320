// With a fork as origin, our branch is pushed to the fork, and the issue, the base and the pull request are upstream.
import { Refusal } from '../support/errors.ts';
import type { Api } from './api/api.ts';
import { optional } from './api/errors.ts';
import { repositoryShape } from './common/repository.ts';
import { fullName, ownerAndRepo, repositoryIn, type Server } from './server.ts';

export interface ForkClues {
  /** Where git pushes. */
  pushUrl: string;
  /** GITHUB_REPOSITORY says which repository is meant. */
  isNamed: boolean;
  /** Only work on an issue goes upstream unasked. `url` is where that issue is known to be. */
  issue?: { url?: string | undefined } | undefined;
}

const isSame = (one: string = '', other: string = ''): boolean => one.toLowerCase() === other.toLowerCase();

/** `api.server`, or the repository upstream of it, with the fork that git pushes to if there is one. */
export async function followFork(api: Api, { pushUrl, isNamed, issue }: ForkClues): Promise<Server> {
  const { server } = api;
  // What may not be read is explained later, by `inspect`.
  const read = (name: string) => optional(api.call(api.rest.repos.get, ownerAndRepo(name), repositoryShape), 403);
  const named = fullName(server);
  const pushedTo = repositoryIn(pushUrl) ?? named;
  if (!isSame(pushedTo, named)) {
    const [own, other] = [await read(named), await read(pushedTo)];
    // A repository still answers to its earlier names.
    if (!own || !other || isSame(own.full_name, other.full_name)) return server;
    if (other.parent) return { ...server, fork: other.full_name };
    throw new Refusal(
      `Git pushes to ${pushedTo}, which is no fork of ${named}, so no pull request could be opened there.`,
      `Point origin at ${named} or at your fork of it, or correct GITHUB_REPOSITORY.`,
    );
  }
  const issueIn = repositoryIn(issue?.url?.replace(/\/(?:issues|pulls?)\/\d+$/, '') ?? '');
  if (!issue || (issueIn ? isSame(issueIn, named) : isNamed)) return server;
  const own = await read(named);
  const parent = own?.parent?.full_name;
  if (!own || !parent || !(issueIn ? isSame(issueIn, parent) : own.has_issues === false)) return server;
  const { owner, repo: name } = ownerAndRepo(parent);
  return { ...server, owner, name, fork: own.full_name };
}
