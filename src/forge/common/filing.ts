import { oneLine } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import type { Forge } from '../forge.ts';
import { isMarked, marker } from '../markers.ts';
import { type Accounts, mayMark } from './accounts.ts';
import { marked } from './comments.ts';
import { issueShape, type ServerIssue, toIssueSummary } from './issues.ts';
import { TITLE_LIMIT } from './shapes.ts';

/** `labelsFor` gives the labels in the form that the server takes with a new issue. */
export function issueFiler(
  api: Api,
  accounts: Accounts,
  labelsFor: (names: string[]) => Promise<(string | number)[]>,
): Forge['createIssue'] {
  const filed = new Map<number, ServerIssue>();
  /** The span of time whose changes have been read. */
  const read = { from: Infinity, to: 0 };

  /** The search index lags, so we read the list: what changed since `from`, and no part of it twice. */
  async function catchUp(from: number): Promise<void> {
    const start = from < read.from ? from : Math.max(from, read.to);
    const since = start > 0 ? { since: new Date(start).toISOString() } : {};
    for (const issue of await api.list(api.rest.issues.listForRepo, { state: 'all', ...since }, issueShape)) {
      read.to = Math.max(read.to, Date.parse(issue.updated_at) || 0);
      if (!issue.pull_request && isMarked(issue.body)) filed.set(issue.number, issue);
    }
    read.from = Math.min(read.from, from);
  }

  return ({ key, title, body, labels, notBefore = '' }) =>
    api.retrying(async () => {
      await catchUp(Date.parse(notBefore) || 0);
      for (const issue of filed.values()) {
        if (issue.body.startsWith(marker(key)) && (await mayMark(accounts, issue.user))) return toIssueSummary(issue);
      }
      const fields = { title: oneLine(title, TITLE_LIMIT), body: marked(key, body), labels: await labelsFor(labels) };
      const issue = await api.call('POST /repos/{owner}/{repo}/issues', fields, issueShape);
      filed.set(issue.number, issue);
      return toIssueSummary(issue);
    });
}
