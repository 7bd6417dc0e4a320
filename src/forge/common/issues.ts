import { filterAsync } from 'es-toolkit';
import * as z from 'zod';
import { Refusal } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import type { HostedForge, Issue, IssueLinks, IssueSummary } from '../forge.ts';
import { isMarked } from '../markers.ts';
import { fullName } from '../server.ts';
import { type Accounts, isMaintainer, isUntold } from './accounts.ts';
import { assetsShape, linksTo } from './assets.ts';
import { commentsOn } from './comments.ts';
import { readRepository, upstreamHint } from './repository.ts';
import { labelNames, login, text } from './shapes.ts';

type Issues = Pick<HostedForge, 'issue' | 'referred' | 'stateOf' | 'openIssues' | 'setState'>;

export const issueShape = z.object({
  number: z.number(),
  title: z.string(),
  body: text,
  html_url: text,
  state: z.string(),
  labels: labelNames,
  created_at: z.string().optional(),
  updated_at: text,
  user: login,
  assets: assetsShape,
  pull_request: z.unknown().optional(),
  issue_dependencies_summary: z.object({ blocked_by: z.number() }).nullish(),
  sub_issues_summary: z.object({ total: z.number() }).nullish(),
});
export type ServerIssue = z.infer<typeof issueShape>;

export function toIssueSummary(issue: ServerIssue): IssueSummary {
  const { number, title, body, html_url: url, state, labels, created_at: createdAt } = issue;
  const [blockers, subIssues] = [issue.issue_dependencies_summary?.blocked_by, issue.sub_issues_summary?.total];
  const has = blockers || subIssues ? { blockers: Boolean(blockers), subIssues: Boolean(subIssues) } : undefined;
  return { id: String(number), title, body, url, open: state === 'open', labels, createdAt, has };
}

export function issues(api: Api, accounts: Accounts): Issues {
  const { rest } = api;
  const fetchIssue = (id: string): Promise<ServerIssue> =>
    api.call(rest.issues.get, { issue_number: Number(id) }, issueShape);

  async function readIssue(id: string): Promise<ServerIssue> {
    const issue = /^\d+$/.test(id) ? await optional(fetchIssue(id), 403, 410) : undefined;
    if (!issue) {
      throw new Refusal(
        `There is no issue #${id} in ${fullName(api.server)}.`,
        (await upstreamHint(api)) ?? 'Check the number, and that the token may read the issues of this repository.',
      );
    }
    if (issue.pull_request) throw new Refusal(`#${id} is a pull request.`, 'Give the number of an issue.');
    if (issue.number !== Number(id)) {
      throw new Refusal(`Issue #${id} has moved to ${issue.html_url}.`, 'Run it from a clone of that repository.');
    }
    return issue;
  }

  async function withComments(issue: ServerIssue, approvedAt?: Date): Promise<Issue & { author: string }> {
    const comments: Issue['comments'] = [];
    const unattributed: Issue['unattributed'] = [];
    for (const comment of await commentsOn(api, issue.number)) {
      const { id, author, body, writtenAt } = comment;
      if (isMarked(body)) continue;
      const isFromAuthor = author !== '' && author === issue.user && (!approvedAt || writtenAt <= approvedAt);
      const isFromMaintainer = await isMaintainer(api, accounts, comment);
      if (isFromAuthor || isFromMaintainer)
        comments.push({ id: `note-${id}`, author, body, isMaintainer: isFromMaintainer });
      if (await isUntold(accounts, comment)) unattributed.push({ id: `note-${id}`, author });
    }
    const assets = await filterAsync(issue.assets, (asset) => isApproved(issue, asset.created_at, approvedAt));
    const attachments = linksTo(assets, issue.body);
    return { ...toIssueSummary(issue), author: issue.user, comments, unattributed, attachments, approvedAt };
  }

  async function isApproved(issue: ServerIssue, changedAt: string, approvedAt?: Date): Promise<boolean> {
    return !approvedAt || new Date(changedAt) <= approvedAt || accounts.canWrite(issue.user);
  }

  return {
    issue: async (id, approvedAt) => withComments(await readIssue(id), approvedAt),

    async referred(id, approvedAt) {
      const issue = await optional(fetchIssue(id), 403, 410);
      // The server follows an issue that moved to another repository.
      if (issue?.number !== Number(id)) throw new Error('this repository has no such issue or pull request');
      if (await isApproved(issue, issue.updated_at, approvedAt)) return withComments(issue, approvedAt);
      throw new Error('its author lacks write access, and it changed after the run was approved');
    },

    async stateOf(id) {
      const issue = await optional(fetchIssue(id), 403, 410);
      return issue && (issue.state === 'open' ? 'open' : 'closed');
    },

    async openIssues() {
      const listed = await optional(api.list(rest.issues.listForRepo, { state: 'open' }, issueShape), 410);
      const open = (listed ?? []).filter((issue) => !issue.pull_request).map(toIssueSummary);
      if (open.length > 0 || ((await readRepository(api)).has_issues !== false && listed)) return open;
      const remedy = (await upstreamHint(api)) ?? 'Turn them on in its settings, and give the token access to them.';
      throw new Refusal(`${fullName(api.server)} shows no issues.`, remedy);
    },

    setState: (id, state) =>
      api.retrying(async () => {
        const issue = await fetchIssue(id);
        if (issue.state === state) return;
        const why = issue.pull_request ? {} : ({ state_reason: state === 'open' ? 'reopened' : 'completed' } as const);
        await api.call(rest.issues.update, { issue_number: Number(id), state, ...why });
      }),
  };
}

/** Nothing where the server lacks this kind of link. */
export async function linkedIssues(api: Api, { id, url }: IssueSummary, kind: string): Promise<IssueLinks['blockers']> {
  const route = `GET /repos/{owner}/{repo}/issues/{issue_number}/${kind}`;
  const repositoryOf = (address: string): string => address.split('/').slice(-4, -2).join('/');
  const linked = (await optional(api.list(route, { issue_number: Number(id) }, issueShape), 410)) ?? [];
  return linked.map(({ number, html_url, state }) => ({
    id: repositoryOf(html_url) === repositoryOf(url) ? String(number) : `${repositoryOf(html_url)}#${number}`,
    open: state === 'open',
  }));
}
