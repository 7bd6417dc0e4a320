import type { Octokit } from '@octokit/rest';
import * as z from 'zod';
import type { Server } from '../server.ts';
import { Connection, type Credentials, type HttpReply, type Transport } from './connection.ts';
import { optional, parseAnswer } from './errors.ts';

/** One of `rest`'s methods, or "METHOD /path" where it has none. */
type Route<P> = string | (((parameters?: P) => Promise<HttpReply>) & Pick<Octokit['request'], 'endpoint'>);
type WithoutRepository<P> = { [Key in keyof P as Exclude<Key, 'owner' | 'repo'>]: P[Key] };

/** One repository's API. Reads are retried; a write is sent once, and `retrying` says how to repeat it. */
export class Api extends Connection {
  readonly server: Server;
  readonly rest: Octokit['rest'] = this.octokit.rest;
  readonly #repository: { owner: string; repo: string };
  /** The last answer from each address. Asking again with its ETag costs nothing of the rate limit. */
  readonly #replies: Map<string, HttpReply> = new Map();

  constructor(
    server: Server,
    credentials: Credentials,
    transport: Transport,
    private readonly pageSize: object = {},
  ) {
    super(server.apiUrl, credentials, transport);
    this.server = server;
    this.#repository = { owner: server.owner, repo: server.name };
    this.octokit.hook.wrap('request', async (send, options) => {
      if (options.method !== 'GET') return send(options);
      const { url } = this.octokit.request.endpoint(options);
      const last = this.#replies.get(url);
      if (last) options.headers['if-none-match'] = last.headers.etag;
      const fresh = await this.retrying(async () => send(options));
      const reply = last && fresh.status === 304 ? last : fresh;
      // A full page keeps its ETag when another page appears after it, and a 304 would hide that.
      const mayGainPage = Array.isArray(reply.data) && reply.data.length >= 50;
      if (reply.headers.etag && !mayGainPage) this.#replies.set(url, reply);
      return /[?&]page=/.test(url) ? asPage(url, reply) : reply;
    });
  }

  async call<P, T = unknown>(route: Route<P>, parameters: WithoutRepository<P>, shape?: z.ZodType<T>): Promise<T> {
    const reply = await this.octokit.request(pathOf(route), { ...this.#repository, ...parameters });
    return shape ? parseAnswer(shape, reply) : reply.data;
  }

  /** Every item on every page. */
  async list<P, T>(route: Route<P>, parameters: WithoutRepository<P>, item: z.ZodType<T>): Promise<T[]> {
    const query = { ...this.#repository, ...parameters, ...this.pageSize, page: 1 };
    const data = await this.octokit.paginate(pathOf(route), query);
    return parseAnswer(z.array(item), { data, url: this.octokit.request.endpoint(pathOf(route), query).url });
  }

  /** For queries, and mutations that are safe to repeat. Gives nothing where the server has no GraphQL or refuses. */
  async graphql<T>(query: string, variables: Record<string, unknown>, shape: z.ZodType<T>): Promise<T | undefined> {
    const { graphql } = this.octokit;
    const isPaged = query.includes('$cursor');
    const sent = this.retrying(() => (isPaged ? graphql.paginate(query, variables) : graphql(query, variables)));
    const data = await optional(sent, 403, 422).catch((error: Error) => {
      if (error.name !== 'GraphqlResponseError') throw error;
    });
    return data ? parseAnswer(shape, { data, url: `${this.server.apiUrl} (GraphQL)` }) : undefined;
  }
}

function pathOf<P>(route: Route<P>): string {
  return typeof route === 'string' ? route : `${route.endpoint.DEFAULTS.method} ${route.endpoint.DEFAULTS.url}`;
}

/** A page of a list, in the form that Octokit's `paginate` can safely take. */
function asPage(address: string, reply: HttpReply): HttpReply {
  // `paginate` does not find the list inside a combined status, and breaks on an answer that has none.
  const body = reply.data ?? [];
  const items = Array.isArray(body) ? body : (Object.values(body).find(Array.isArray) ?? body);
  const data = parseAnswer(z.array(z.unknown()), { data: items, url: address });
  const url = new URL(address);
  const page = Number(url.searchParams.get('page'));
  // Some of Gitea's lists have a count and no link.
  const { link = '', 'x-total-count': total } = reply.headers;
  const next = /<([^>]*)>; rel="next"/.exec(link)?.[1];
  const hasMore = data.length > 0 && (next !== undefined || page * data.length < Number(total));
  // The link is ours: behind a proxy, the server's may name a host that must not get the token.
  url.searchParams.set('page', String(page + 1));
  // Without its cursor, GitHub gives no page past the ten thousandth item.
  const cursor = URL.parse(next ?? '', address)?.searchParams.get('after');
  if (cursor) url.searchParams.set('after', cursor);
  return { ...reply, data, headers: { link: hasMore ? `<${url}>; rel="next"` : '' } };
}
