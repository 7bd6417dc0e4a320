import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { accountsOn, hasWritePermission, writtenBy } from '../common/accounts.ts';
import { issues } from '../common/issues.ts';
import { provePushAccess, refuseIfDenied } from '../common/repository.ts';
import { listOf, login } from '../common/shapes.ts';
import { statusChecks } from '../common/statuses.ts';
import type { HostedForge, Repository } from '../forge.ts';
import { merge, mergeMethods } from './merge.ts';
import { pulls } from './pulls.ts';
import { openRequests } from './reviews.ts';

const branchShape = z.object({
  commit: z.object({ id: z.string() }),
  enable_status_check: z.boolean().optional(),
  status_check_contexts: listOf(z.string()),
  required_approvals: z.number().optional(),
});
const labelsShape = listOf(z.object({ id: z.number(), name: z.string() }));
const GREY = '#ededed';

export function gitea(api: Api): Omit<HostedForge, 'remote'> {
  const accounts = accountsOn(api, canWrite);
  return {
    kind: 'gitea',
    ...issues(api, accounts),
    ...pulls(api),
    inspect: () =>
      refuseIfDenied(
        inspect(api),
        'The token may not read the default branch and its checks.',
        'Push a first commit if there is none, and give the token the scopes write:repository and write:issue.',
      ),
    canWrite: accounts.canWrite,
    reviewComments: async (pull) => writtenBy(await openRequests(api, pull), accounts.canWrite),
    checks: (commit) => statusChecks(api, commit),
    merge: (pull, commit, message) => merge(api, pull, commit, message),
    relabel: (issueId, add, remove) => api.retrying(() => relabel(api, Number(issueId), add, remove)),
  };
}

async function inspect(api: Api): Promise<Repository> {
  const baseBranch = await provePushAccess(api);
  const branch = await api.call(api.rest.repos.getBranch, { branch: baseBranch }, branchShape);
  await statusChecks(api, branch.commit.id);
  const required = branch.enable_status_check ? branch.status_check_contexts : [];
  return {
    baseBranch,
    // A pattern names no check that we could wait for. Gitea enforces it when asked to merge.
    requiredChecks: required.filter((name) => !/[*?[{]/.test(name)),
    reviewRequired: Boolean(branch.required_approvals),
    mergeMethods: await mergeMethods(api),
    mergeQueue: false,
  };
}

/** Gitea tells only an admin about the permissions of others. */
async function canWrite(api: Api, account: string): Promise<boolean> {
  const told = await optional(hasWritePermission(api, account), 403);
  if (told !== undefined) return told;
  // In a person's repository the assignees are exactly the writers. In an organization's, readers are among them.
  if (!(await isPersonal(api))) return false;
  return (await api.call(api.rest.issues.listAssignees, {}, listOf(login))).includes(account);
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

async function relabel(api: Api, issue_number: number, add: string[], remove: string[]): Promise<void> {
  const { addLabels, createLabel, listLabelsOnIssue, removeLabel } = api.rest.issues;
  const attached = await (add.length > 0
    ? api.call(addLabels, { issue_number, labels: add }, labelsShape)
    : api.call(listLabelsOnIssue, { issue_number }, labelsShape));
  // Gitea passes over a label that does not exist yet, without a word.
  const unknown = add.filter((name) => !attached.some((label) => label.name === name));
  for (const name of unknown) await api.call(createLabel, { name, color: GREY });
  if (unknown.length > 0) await api.call(addLabels, { issue_number, labels: unknown });

  for (const { id, name } of attached) {
    // It takes the id where GitHub takes the name.
    if (remove.includes(name)) await api.call(removeLabel, { issue_number, name: String(id) });
  }
}
