import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import type { Workflows } from '../forge.ts';
import type { Accounts } from './accounts.ts';
import { readRepository } from './repository.ts';
import { text } from './shapes.ts';

const workflowShape = z.object({ path: text, state: text });
const permissionsShape = z.object({ enabled: z.boolean() });

export async function readWorkflows(api: Api, accounts: Accounts): Promise<Workflows> {
  const areOn = await areActionsOn(api);
  const listed = areOn ? await optional(api.list(api.rest.actions.listRepoWorkflows, {}, workflowShape), 403) : [];
  return {
    areOn,
    disabled: (listed ?? []).filter(({ state }) => state.startsWith('disabled')).map(({ path }) => path),
    startByThemselves: !(await accounts.isRunner()),
  };
}

/** GitHub tells only an admin. */
async function areActionsOn(api: Api): Promise<boolean> {
  if (api.server.kind === 'gitea') return (await readRepository(api)).has_actions !== false;
  const asked = api.call(api.rest.actions.getGithubActionsPermissionsRepository, {}, permissionsShape);
  return (await optional(asked, 403))?.enabled ?? true;
}
