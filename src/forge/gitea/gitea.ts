import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { accountsOn, type Permission, readAccess } from '../common/accounts.ts';
import { ownComments } from '../common/comments.ts';
import { issueFiler } from '../common/filing.ts';
import { issues, linkedIssues } from '../common/issues.ts';
import { noSuchBase, proveAccess, refuseIfDenied } from '../common/repository.ts';
import { hear } from '../common/reviews.ts';
import { listOf, login } from '../common/shapes.ts';
import { statusChecks } from '../common/statuses.ts';
import { readWorkflows } from '../common/workflows.ts';
import type { Hearing, PlatformForge, Repository } from '../forge.ts';
import type { Platform } from '../platforms.ts';
import { attachments } from './attachments.ts';
import { labelIds, relabel } from './labels.ts';
import { merge, mergeMethods } from './merge.ts';
import { giteaPull, pulls } from './pulls.ts';
import { readReviews } from './reviews.ts';

const branchShape = z.object({
  commit: z.object({ id: z.string() }),
  enable_status_check: z.boolean().optional(),
  status_check_contexts: listOf(z.string()),
  required_approvals: z.number().optional(),
});

/** It reads the first of these that the repository has, and the folders below it. */
const WORKFLOW_FOLDERS = ['.forgejo/workflows/', '.gitea/workflows/', '.github/workflows/'];

export const GITEA: Platform = {
  kind: 'gitea',
  name: 'Gitea',
  apiPath: '/api/v1',
  pageSize: { limit: 50 },
  // A server that shows nothing before a login still gives itself away by how it refuses.
  recognizes: async (ask) => /^\{\s*"version"|Only signed in user/.test(await (await ask('/api/v1/version')).text()),
  open: gitea,
};

function gitea(api: Api): PlatformForge {
  const accounts = accountsOn(api, accessOf);
  async function hearPull(pull_number: number): Promise<Hearing> {
    const pull = await api.call(api.rest.pulls.get, { pull_number }, giteaPull(api));
    return hear(api, accounts, pull, await readReviews(api, pull_number));
  }
  return {
    ...issues(api, accounts),
    createIssue: issueFiler(api, accounts, (names) => labelIds(api, names)),
    ...ownComments(api, accounts),
    ...attachments(api),
    ...pulls(api),
    hearPull,
    linksOf: async (issue) => ({ blockers: await linkedIssues(api, issue, 'dependencies'), subIssues: [] }),
    rerun: async () => ({ ok: false, reason: 'Gitea lets only a person do that.' }),
    inspect: (base) =>
      refuseIfDenied(
        inspect(api, base),
        'The token may not read the default branch and its checks.',
        'Push a first commit if there is none, and give the token the scopes write:repository and write:issue.',
      ),
    identity: async () => undefined,
    canWrite: accounts.canWrite,
    checks: (commit) => statusChecks(api, commit),
    workflows: () => readWorkflows(api, accounts),
    workflowsAmong(files) {
      const folder = WORKFLOW_FOLDERS.find((name) => files.some((file) => file.startsWith(name)));
      return files.filter((file) => folder && file.startsWith(folder) && /\.ya?ml$/.test(file));
    },
    merge: (pull, commit, message) => merge(api, pull, commit, message),
    relabel: (issueId, add, remove) => api.retrying(() => relabel(api, Number(issueId), add, remove)),
  };
}

async function inspect(api: Api, base: string | undefined): Promise<Repository> {
  const access = await proveAccess(api, base);
  const branch = await api.call(api.rest.repos.getBranch, { branch: access.baseBranch }, branchShape).catch((error) => {
    throw base && hasStatus(error, 404) ? noSuchBase(api, base) : error;
  });
  await statusChecks(api, branch.commit.id);
  const required = branch.enable_status_check ? branch.status_check_contexts : [];
  return {
    ...access,
    // A pattern names no check that we could wait for. Gitea enforces it when asked to merge.
    requiredChecks: required.filter((name) => !/[*?[{]/.test(name)),
    reviewRequired: Boolean(branch.required_approvals),
    mergeMethods: await mergeMethods(api),
    mergeQueue: false,
  };
}

/** Gitea tells only an admin about the permissions of others. */
async function accessOf(api: Api, account: string): Promise<Permission> {
  const told = await optional(readAccess(api, account), 403);
  if (told) return told;
  // In a person's repository the assignees are exactly the writers. In an organization's, readers are among them.
  if (!(await isPersonal(api))) return 'untold';
  return (await api.call(api.rest.issues.listAssignees, {}, listOf(login))).includes(account) ? 'write' : 'read';
}

async function isPersonal(api: Api): Promise<boolean> {
  try {
    await optional(api.call(api.rest.repos.listTeams, {}), 403);
    return false;
  } catch (error) {
    if (hasStatus(error, 405)) return true;
    throw error;
  }
}
