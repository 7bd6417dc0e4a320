import * as z from 'zod';
import { clip } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import type { HostedForge } from '../forge.ts';
import { marker } from '../markers.ts';
import { type Accounts, mayMark, writtenBy } from './accounts.ts';
import { assetsShape, linksTo } from './assets.ts';
import { BODY_LIMIT, text, writer } from './shapes.ts';

const STATUS = 'status';

const commentShape = z
  .object({ id: z.number(), user: writer, body: text, created_at: text, updated_at: text, assets: assetsShape })
  .transform(({ id, user, body, created_at: createdAt, updated_at, assets }) => ({
    id,
    ...user,
    body: [body, linksTo(assets, body)].filter(Boolean).join('\n\n'),
    createdAt,
    writtenAt: new Date(updated_at),
  }));
export type Comment = z.infer<typeof commentShape>;

/** The conversation of an issue or a pull request, from anyone. */
export function commentsOn(api: Api, number: number): Promise<Comment[]> {
  return api.list(api.rest.issues.listComments, { issue_number: number }, commentShape);
}

/** The text under its marker, cut to what the server takes. */
export function marked(key: string, body: string): string {
  const firstLine = `${marker(key)}\n`;
  return firstLine + clip(body, BODY_LIMIT - firstLine.length);
}

export function ownComments(
  api: Api,
  accounts: Accounts,
): Pick<HostedForge, 'comment' | 'statusComment' | 'saveStatusComment'> {
  const { createComment, updateComment } = api.rest.issues;

  async function find(number: number, key: string): Promise<Comment | undefined> {
    const withKey = (await commentsOn(api, number)).filter(({ body }) => body.startsWith(marker(key)));
    return (await writtenBy(withKey, (author) => mayMark(accounts, author))).at(-1);
  }

  return {
    comment: (number, key, body) =>
      api.retrying(async () => {
        if (!(await find(number, key)))
          await api.call(createComment, { issue_number: number, body: marked(key, body) });
      }),

    statusComment: async (id) =>
      (await find(Number(id), STATUS))?.body.slice(marker(STATUS).length).replace(/^\r?\n/, ''),

    saveStatusComment: (id, status) =>
      api.retrying(async () => {
        const body = marked(STATUS, status);
        const existing = await find(Number(id), STATUS);
        if (!existing) await api.call(createComment, { issue_number: Number(id), body });
        else if (existing.body !== body) await api.call(updateComment, { comment_id: existing.id, body });
      }),
  };
}
