import { maxBy } from 'es-toolkit';
import type * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { headOf, pullFields, pullShape, toPull } from '../common/pulls.ts';
import { readRepository } from '../common/repository.ts';
import type { HostedForge, Pull } from '../forge.ts';

/** Gitea has no draft flag: a title that starts this way cannot be merged. */
const DRAFT_PREFIX = /^(?:WIP:|\[WIP\])\s*/i;
const PULL_BETWEEN = 'GET /repos/{owner}/{repo}/pulls/{base}/{branch}';

export function giteaPull({ server }: Api): z.ZodType<Pull> {
  return pullShape.transform((pull) => {
    const title = pull.title.replace(DRAFT_PREFIX, '');
    // Once the branch is deleted, only the label still has its name.
    const head = { ...pull.head, ref: pull.head.label || pull.head.ref };
    return toPull({ ...pull, title, head, draft: pull.draft || title !== pull.title }, server);
  });
}

export function pulls(api: Api): Pick<HostedForge, 'pull' | 'findPull' | 'openPulls' | 'savePull'> {
  const list = (state: 'open' | 'closed'): Promise<Pull[]> => api.list(api.rest.pulls.list, { state }, giteaPull(api));
  // Gitea ignores a filter by branch, so we filter ourselves.
  const from = async (branch: string, state: 'open' | 'closed'): Promise<Pull | undefined> => {
    const found = (await list(state)).filter((pull) => pull.branch === branch);
    return maxBy(found, (pull) => pull.number);
  };

  return {
    pull: (number) => optional(api.call(api.rest.pulls.get, { pull_number: number }, giteaPull(api))),
    openPulls: () => list('open'),

    async findPull(branch, baseBranch) {
      const open = await from(branch, 'open');
      if (open) return open;
      // This gives any one of the branch's pull requests. Usually there is none, which spares reading all closed ones.
      const base = baseBranch ?? (await readRepository(api)).default_branch;
      const any = await optional(api.call(PULL_BETWEEN, { base, branch: headOf(api.server, branch) }, giteaPull(api)));
      return any && from(branch, 'closed');
    },

    savePull: (content) =>
      api.retrying(async () => {
        const { title, ...rest } = pullFields(content);
        const fields = { ...rest, title: `${content.draft ? 'WIP: ' : ''}${title.replace(DRAFT_PREFIX, '')}` };
        const open = await from(content.branch, 'open');
        return open
          ? api.call(api.rest.pulls.update, { ...fields, pull_number: open.number }, giteaPull(api))
          : api.call(api.rest.pulls.create, { ...fields, head: headOf(api.server, content.branch) }, giteaPull(api));
      }),
  };
}
