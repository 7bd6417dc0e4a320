import { maxBy } from 'es-toolkit';
import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { headOf, pullFields, pullShape, toPull } from '../common/pulls.ts';
import { readRepository } from '../common/repository.ts';
import type { HostedForge, Pull, PullContent } from '../forge.ts';
import { ownerAndRepo } from '../server.ts';

export function githubPull({ server }: Api): z.ZodType<Pull> {
  return pullShape.transform((pull) => toPull(pull, server));
}

export function pulls(api: Api): Pick<HostedForge, 'pull' | 'findPull' | 'openPulls' | 'savePull'> {
  return {
    findPull: async (branch) => maxBy(await pullsFrom(api, branch), (pull) => pull.number),
    pull: (number) => optional(api.call(api.rest.pulls.get, { pull_number: number }, githubPull(api))),
    openPulls: () => api.list(api.rest.pulls.list, { state: 'open' }, githubPull(api)),
    savePull: (content) =>
      api.retrying(async () => {
        const open = await openFrom(api, content.branch);
        return open ? update(api, open, content) : create(api, content);
      }),
  };
}

async function pullsFrom(api: Api, branch: string): Promise<Pull[]> {
  // After a transfer the old owner's name still reaches the repository, but no longer matches as a filter.
  const { owner } = await readRepository(api);
  const head = api.server.fork ? headOf(api.server, branch) : `${owner || api.server.owner}:${branch}`;
  const found = await api.list(api.rest.pulls.list, { state: 'all', head }, githubPull(api));
  return found.filter((pull) => pull.branch === branch);
}

async function openFrom(api: Api, branch: string): Promise<Pull | undefined> {
  return (await pullsFrom(api, branch)).find((pull) => pull.state === 'open');
}

async function create(api: Api, content: PullContent): Promise<Pull> {
  const fork = api.server.fork ? ownerAndRepo(api.server.fork) : undefined;
  // An organization may hold both, and then the owner does not tell them apart.
  const sibling = fork?.owner === api.server.owner ? { head_repo: fork.repo } : {};
  const fields = { ...pullFields(content), head: headOf(api.server, content.branch), draft: content.draft, ...sibling };
  try {
    return await api.call(api.rest.pulls.create, fields, githubPull(api));
  } catch (error) {
    if (hasStatus(error, 422) && content.draft && /draft.*not supported/i.test(error.detail)) {
      return create(api, { ...content, draft: false });
    }
    if (hasStatus(error, 403) && /Actions is not permitted/i.test(error.detail)) {
      throw new Fault(
        'GitHub Actions is not permitted to create pull requests in this repository.',
        'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General, ' +
          'or give the workflow a personal token or App credentials. The branch is pushed: then run again.',
      );
    }
    const raced =
      hasStatus(error, 422) && /already exists/i.test(error.detail) && (await openFrom(api, content.branch));
    if (raced) return update(api, raced, content);
    throw error;
  }
}

async function update(api: Api, open: Pull, content: PullContent): Promise<Pull> {
  const { base, ...wording } = pullFields(content);
  const fields = base === open.baseBranch ? wording : { ...wording, base };
  const saved = await api.call(api.rest.pulls.update, { ...fields, pull_number: open.number }, pullShape);
  if (Boolean(saved.draft) === content.draft) return toPull(saved, api.server);
  // Only GraphQL can change this, and not every repository has drafts: so we look at what came of it.
  const mutation = content.draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const query = `mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await api.graphql(query, { id: saved.node_id }, z.unknown());
  return api.call(api.rest.pulls.get, { pull_number: open.number }, githubPull(api));
}
