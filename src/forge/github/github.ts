import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { accountsOn, readAccess } from '../common/accounts.ts';
import { ownComments } from '../common/comments.ts';
import { issueFiler } from '../common/filing.ts';
import { issues } from '../common/issues.ts';
import { pullShape, toPull } from '../common/pulls.ts';
import { provePushAccess, refuseIfDenied } from '../common/repository.ts';
import { hear } from '../common/reviews.ts';
import type { Hearing, HostedForge, Repository } from '../forge.ts';
import { attachments } from './attachments.ts';
import { checks } from './checks.ts';
import { merge } from './merge.ts';
import { pulls } from './pulls.ts';
import { readReviews } from './reviews.ts';
import { readMergeRules, readProtection } from './rules.ts';

export function github(api: Api): Omit<HostedForge, 'remote'> {
  const accounts = accountsOn(api, readAccess);
  async function hearPull(pull_number: number): Promise<Hearing> {
    const pull = toPull(await api.call(api.rest.pulls.get, { pull_number }, pullShape));
    return hear(api, accounts, pull, await readReviews(api, pull));
  }
  return {
    kind: 'github',
    ...issues(api, accounts),
    createIssue: issueFiler(api, accounts, async (names) => names),
    ...ownComments(api, accounts),
    ...attachments(api),
    ...pulls(api),
    hearPull,
    inspect: () => inspect(api),
    canWrite: accounts.canWrite,
    checks: (commit) => checks(api, commit),
    merge: (pull, commit, message) => merge(api, pull, commit, message),
    relabel: (issueId, add, remove) => api.retrying(() => relabel(api, Number(issueId), add, remove)),
  };
}

async function inspect(api: Api): Promise<Repository> {
  const baseBranch = await refuseIfDenied(
    provePushAccess(api),
    'The token may not read the repository.',
    'Give it access, and authorize it for single sign-on if the organization uses that.',
  );
  const { tip, ...protection } = await refuseIfDenied(
    readProtection(api, baseBranch),
    `The token may not read the branch ${baseBranch}.`,
    'Give it write access to contents.',
  );
  await refuseIfDenied(
    checks(api, tip),
    'The token may not read checks, so a failing one would go unseen.',
    'Give it read access to checks, commit statuses and actions. A fine-grained personal token cannot read ' +
      'the checks of a private repository: use a classic token or a GitHub App.',
  );
  return { baseBranch, ...protection, ...(await readMergeRules(api, baseBranch)) };
}

async function relabel(api: Api, issue_number: number, add: string[], remove: string[]): Promise<void> {
  if (add.length > 0) await api.call(api.rest.issues.addLabels, { issue_number, labels: add });
  for (const name of remove) await optional(api.call(api.rest.issues.removeLabel, { issue_number, name }));
}
