import { filterAsync } from 'es-toolkit';
import * as z from 'zod';
import { Refusal } from '../../support/errors.ts';
import { clip } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import type { HostedForge, IssueSummary } from '../forge.ts';
import { type Accounts, writtenBy } from './accounts.ts';
import { BODY_LIMIT, listOf, login, text } from './shapes.ts';

type Issues = Pick<
  HostedForge,
  'issue' | 'stateOf' | 'openIssues' | 'closeIssue' | 'statusComment' | 'saveStatusComment'
>;

const STATUS_MARKER = '<!-- autoresearch:status -->';

const issueShape = z.object({
  number: z.number(),
  title: z.string(),
  body: text,
  html_url: text,
  state: z.string(),
  labels: listOf(z.union([z.string(), z.object({ name: text }).transform((label) => label.name)])),
  created_at: z.string().optional(),
  user: login,
  pull_request: z.unknown().optional(),
});
const commentShape = z
  .object({ id: z.number(), user: login, body: text, updated_at: text })
  .transform(({ id, user, body, updated_at }) => ({ id, author: user, body, writtenAt: new Date(updated_at) }));
type ServerIssue = z.infer<typeof issueShape>;
type IssueComment = z.infer<typeof commentShape>;

function summarize(issue: ServerIssue): IssueSummary {
  const { number, title, body, html_url: url, state, labels, created_at: createdAt } = issue;
  return { id: String(number), title, body, url, open: state === 'open', labels, createdAt };
}

/** Only at the very start, so that a reply which quotes the status is an ordinary comment. */
function isMarked(comment: IssueComment): boolean {
  return comment.body.startsWith(STATUS_MARKER);
}

export function issues(api: Api, accounts: Accounts): Issues {
  const { rest } = api;
  const fetchIssue = (id: string): Promise<ServerIssue> =>
    api.call(rest.issues.get, { issue_number: Number(id) }, issueShape);
  const commentsOn = (id: string): Promise<IssueComment[]> =>
    api.list(rest.issues.listComments, { issue_number: Number(id) }, commentShape);

  async function readIssue(id: string): Promise<ServerIssue> {
    const issue = /^\d+$/.test(id) ? await optional(fetchIssue(id), 403, 410) : undefined;
    if (!issue) {
      throw new Refusal(
        `There is no issue #${id} in ${api.server.owner}/${api.server.name}.`,
        'Check the number, and that the token may read the issues of this repository.',
      );
    }
    if (issue.pull_request) throw new Refusal(`#${id} is a pull request.`, 'Give the number of an issue.');
    if (issue.number !== Number(id)) {
      throw new Refusal(`Issue #${id} has moved to ${issue.html_url}.`, 'Run it from a clone of that repository.');
    }
    return issue;
  }

  async function findStatus(id: string): Promise<IssueComment | undefined> {
    const isOurs = async (author: string): Promise<boolean> =>
      (await accounts.isUs(author)) || accounts.canWrite(author);
    return (await writtenBy((await commentsOn(id)).filter(isMarked), isOurs)).at(-1);
  }

  return {
    async issue(id, approvedAt) {
      const issue = await readIssue(id);
      const isFromAuthor = ({ author, writtenAt }: IssueComment): boolean =>
        author !== '' && author === issue.user && (!approvedAt || writtenAt <= approvedAt);
      const trusted = await filterAsync(
        (await commentsOn(id)).filter((comment) => !isMarked(comment)),
        async (comment) => isFromAuthor(comment) || accounts.canWrite(comment.author),
        { concurrency: 1 },
      );
      const comments = trusted.map(({ author, body }) => ({ author, body }));
      return { ...summarize(issue), author: issue.user, comments };
    },

    async stateOf(id) {
      const issue = await optional(fetchIssue(id), 403, 410);
      return issue && (issue.state === 'open' ? 'open' : 'closed');
    },

    async openIssues() {
      const open = await api.list(rest.issues.listForRepo, { state: 'open' }, issueShape);
      return open.filter((issue) => !issue.pull_request).map(summarize);
    },

    closeIssue: (id) =>
      api.retrying(async () => {
        if ((await fetchIssue(id)).state !== 'open') return;
        await api.call(rest.issues.update, { issue_number: Number(id), state: 'closed', state_reason: 'completed' });
      }),

    statusComment: async (id) => (await findStatus(id))?.body.slice(STATUS_MARKER.length).replace(/^\r?\n/, ''),

    saveStatusComment: (id, status) =>
      api.retrying(async () => {
        const body = `${STATUS_MARKER}\n${clip(status, BODY_LIMIT - STATUS_MARKER.length - 1)}`;
        const existing = await findStatus(id);
        if (!existing) await api.call(rest.issues.createComment, { issue_number: Number(id), body });
        else if (existing.body !== body) await api.call(rest.issues.updateComment, { comment_id: existing.id, body });
      }),
  };
}
