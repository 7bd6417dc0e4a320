import { maxBy } from 'es-toolkit';
import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { pullFields, pullShape, type ServerPull, toPull } from '../common/pulls.ts';
import { login } from '../common/shapes.ts';
import type { Forge, Pull, PullContent } from '../forge.ts';

export function pulls(api: Api): Pick<Forge, 'findPull' | 'openPulls' | 'savePull'> {
  return {
    findPull: async (branch) => maxBy(await pullsFrom(api, branch), (pull) => pull.number),
    openPulls: async () => (await api.list('pulls', pullShape, { state: 'open' })).map(toPull),
    savePull: (content) => api.retrying(async () => (await update(api, content)) ?? create(api, content)),
  };
}

async function pullsFrom(api: Api, branch: string): Promise<Pull[]> {
  // After a transfer the old owner's name still reaches the repository, but no longer matches as a filter.
  const { owner } = await api.get('', z.object({ owner: login }));
  const found = await api.list('pulls', pullShape, { state: 'all', head: `${owner || api.server.owner}:${branch}` });
  return found.map(toPull).filter((pull) => pull.branch === branch);
}

async function update(api: Api, content: PullContent): Promise<Pull | undefined> {
  const open = (await pullsFrom(api, content.branch)).find((pull) => pull.state === 'open');
  if (!open) return undefined;
  const { base, ...wording } = pullFields(content);
  const fields = base === open.baseBranch ? wording : { ...wording, base };
  const saved = await api.write('PATCH', `pulls/${open.number}`, fields, pullShape);
  return { ...toPull(saved), draft: await setDraft(api, saved, content.draft) };
}

async function create(api: Api, content: PullContent): Promise<Pull> {
  const fields = { ...pullFields(content), head: content.branch, draft: content.draft };
  try {
    return toPull(await api.write('POST', 'pulls', fields, pullShape));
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
    const raced = hasStatus(error, 422) && /already exists/i.test(error.detail) && (await update(api, content));
    if (raced) return raced;
    throw error;
  }
}

/** Gives what the pull request is afterwards: only GraphQL can change it, and not every repository has drafts. */
async function setDraft(api: Api, pull: ServerPull, draft: boolean): Promise<boolean> {
  if (Boolean(pull.draft) === draft) return draft;
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const query = `mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await optional(api.graphql(query, { id: pull.node_id }, z.unknown()), 403, 422);
  return toPull(await api.get(`pulls/${pull.number}`, pullShape)).draft;
}
