import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional, parseAnswer } from '../api/errors.ts';
import { accountsOn, readAccess, tokenOwner } from '../common/accounts.ts';
import { ownComments } from '../common/comments.ts';
import { issueFiler } from '../common/filing.ts';
import { issues, linkedIssues } from '../common/issues.ts';
import { noSuchBase, proveAccess, refuseIfDenied } from '../common/repository.ts';
import { hear } from '../common/reviews.ts';
import { readWorkflows } from '../common/workflows.ts';
import type { Hearing, HostedForge, PlatformForge, Repository } from '../forge.ts';
import type { Platform } from '../platforms.ts';
import { webOrigin } from '../server.ts';
import { attachments } from './attachments.ts';
import { checks, rerun } from './checks.ts';
import { merge } from './merge.ts';
import { githubPull, pulls } from './pulls.ts';
import { readReviews } from './reviews.ts';
import { hasQueue, readMergeRules, readProtection } from './rules.ts';

export const GITHUB: Platform = {
  kind: 'github',
  name: 'GitHub',
  apiPath: '/api/v3',
  pageSize: { per_page: 100 },
  async recognizes(ask) {
    const { headers } = await ask('/api/v3/meta');
    return headers.has('x-github-enterprise-version') || headers.has('x-github-request-id');
  },
  open: github,
};

function github(api: Api): PlatformForge {
  const accounts = accountsOn(api, readAccess);
  async function hearPull(pull_number: number): Promise<Hearing> {
    const pull = await api.call(api.rest.pulls.get, { pull_number }, githubPull(api));
    return hear(api, accounts, pull, await readReviews(api, pull));
  }
  return {
    ...issues(api, accounts),
    createIssue: issueFiler(api, accounts, async (names) => names),
    ...ownComments(api, accounts),
    ...attachments(api),
    ...pulls(api),
    hearPull,
    linksOf: async (issue) => ({
      blockers: issue.has?.blockers ? await linkedIssues(api, issue, 'dependencies/blocked_by') : [],
      subIssues: issue.has?.subIssues ? await linkedIssues(api, issue, 'sub_issues') : [],
    }),
    rerun: (runId) => rerun(api, runId),
    inspect: (base) => inspect(api, base),
    identity: () => identity(api),
    canWrite: accounts.canWrite,
    checks: (commit) => checks(api, commit),
    workflows: () => readWorkflows(api, accounts),
    workflowsAmong: (files) => files.filter((file) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file)),
    merge: (pull, commit, message) => merge(api, pull, commit, message),
    relabel: (issueId, add, remove) => api.retrying(() => relabel(api, Number(issueId), add, remove)),
  };
}

async function inspect(api: Api, base: string | undefined): Promise<Repository> {
  const access = await refuseIfDenied(
    proveAccess(api, base),
    'The token may not read the repository.',
    'Give it access, and authorize it for single sign-on if the organization uses that.',
  );
  const { baseBranch } = access;
  const { tip, ...protection } = await refuseIfDenied(
    readProtection(api, baseBranch),
    `The token may not read the branch ${baseBranch}.`,
    'Give it write access to contents.',
  );
  if (base && !tip) throw noSuchBase(api, base);
  await refuseIfDenied(
    checks(api, tip ?? baseBranch),
    'The token may not read checks, so a failing one would go unseen.',
    'Give it read access to checks, commit statuses and actions. A fine-grained personal token cannot read ' +
      'the checks of a private repository: use a classic token or a GitHub App.',
  );
  const rules = await readMergeRules(api, baseBranch);
  return { ...access, ...protection, ...rules, mergeQueue: rules.mergeQueue || (await hasQueue(api, baseBranch)) };
}

async function identity(api: Api): ReturnType<HostedForge['identity']> {
  const username = await tokenOwner(api);
  const account = username && (await optional(api.rest.users.getByUsername({ username }), 403));
  if (!account) return undefined;
  const { id } = parseAnswer(z.object({ id: z.number() }), account);
  return { name: username, email: `${id}+${username}@users.noreply.${webOrigin(api.server).hostname}` };
}

async function relabel(api: Api, issue_number: number, add: string[], remove: string[]): Promise<void> {
  if (add.length > 0) await api.call(api.rest.issues.addLabels, { issue_number, labels: add });
  for (const name of remove) await optional(api.call(api.rest.issues.removeLabel, { issue_number, name }));
}
