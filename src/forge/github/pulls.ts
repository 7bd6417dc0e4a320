import { maxBy } from 'es-toolkit';
import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { pullFields, pullShape, toPull } from '../common/pulls.ts';
import { readRepository } from '../common/repository.ts';
import type { HostedForge, Pull, PullContent } from '../forge.ts';

export function pulls(api: Api): Pick<HostedForge, 'pull' | 'findPull' | 'openPulls' | 'savePull'> {
  return {
    findPull: async (branch) => maxBy(await pullsFrom(api, branch), (pull) => pull.number),
    pull: (number) => optional(api.call(api.rest.pulls.get, { pull_number: number }, pullShape.transform(toPull))),
    openPulls: async () => (await api.list(api.rest.pulls.list, { state: 'open' }, pullShape)).map(toPull),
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
  const head = `${owner || api.server.owner}:${branch}`;
  const found = await api.list(api.rest.pulls.list, { state: 'all', head }, pullShape);
  return found.map(toPull).filter((pull) => pull.branch === branch);
}

async function openFrom(api: Api, branch: string): Promise<Pull | undefined> {
  return (await pullsFrom(api, branch)).find((pull) => pull.state === 'open');
}

async function create(api: Api, content: PullContent): Promise<Pull> {
  const fields = { ...pullFields(content), head: content.branch, draft: content.draft };
  try {
    return toPull(await api.call(api.rest.pulls.create, fields, pullShape));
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
  if (Boolean(saved.draft) === content.draft) return toPull(saved);
  // Only GraphQL can change this, and not every repository has drafts: so we look at what came of it.
  const mutation = content.draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const query = `mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await api.graphql(query, { id: saved.node_id }, z.unknown());
  return toPull(await api.call(api.rest.pulls.get, { pull_number: open.number }, pullShape));
}
