import * as z from 'zod';
import type { Reply } from './connection.ts';
import { parse } from './errors.ts';

export const PAGE_SIZE = { github: { per_page: 100 }, gitea: { limit: 50 } };

/** A page of a list, in the form that Octokit's `paginate` can safely take. */
export function asPage(address: string, reply: Reply): Reply {
  // `paginate` does not find the list inside a combined status, and breaks on an answer that has none.
  const body = reply.data ?? [];
  const items = Array.isArray(body) ? body : (Object.values(body).find(Array.isArray) ?? body);
  const data = parse(z.array(z.unknown()), { data: items, url: address });
  const url = new URL(address);
  const page = Number(url.searchParams.get('page'));
  // Some of Gitea's lists have a count and no link.
  const { link = '', 'x-total-count': total } = reply.headers;
  const hasMore = data.length > 0 && (link.includes('rel="next"') || page * data.length < Number(total));
  // The link is ours: behind a proxy, the server's may name a host that must not get the token.
  url.searchParams.set('page', String(page + 1));
  return { ...reply, data, headers: { link: hasMore ? `<${url}>; rel="next"` : '' } };
}
