import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import type { Server } from '../server.ts';
import { type Answer, Connection, type Credentials, type Request, type Waiting } from './connection.ts';
import { ApiError, optional } from './errors.ts';

type Query = Record<string, string>;

const graphqlAnswer = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).nullish(),
});

/** One repository's API. A path is relative to the repository, unless it starts with a slash. */
export class Api extends Connection {
  readonly server: Server;
  /** The last answer from each address. Asking again with its ETag costs nothing of the rate limit. */
  readonly #answers: Map<string, Answer> = new Map();

  constructor(server: Server, credentials: Credentials, waiting: Waiting) {
    super(credentials, waiting);
    this.server = server;
  }

  async get<T>(path: string, shape: z.ZodType<T>, query: Query = {}): Promise<T> {
    const url = this.#url(path, query);
    return parse(shape, (await this.#read(url)).data, url);
  }

  /** Every item on every page. `within` names the field that holds them, where the answer is not a bare list. */
  async list<T>(path: string, item: z.ZodType<T>, { within, ...query }: Query = {}): Promise<T[]> {
    const size: Query = this.server.kind === 'gitea' ? { limit: '50' } : { per_page: '100' };
    const items: T[] = [];
    // Pages are counted, not followed: behind a proxy, a link may name a host that must not get the token.
    for (let page = 1; ; page++) {
      const url = this.#url(path, { ...query, ...size, page: String(page) });
      const { data, headers } = await this.#read(url);
      const found = parse(z.array(item).nullable(), within ? Object(data)[within] : data, url) ?? [];
      items.push(...found);
      const more = /rel="next"/.test(String(headers.link)) || items.length < Number(headers['x-total-count']);
      if (!more || found.length === 0) return items;
    }
  }

  /** The end of a text of any size. */
  async tail(path: string, characters: number): Promise<string> {
    const consume = async (stream: ReadableStream<Uint8Array>): Promise<string> => {
      const decoder = new TextDecoder();
      let text = '';
      for await (const chunk of stream) text = (text + decoder.decode(chunk, { stream: true })).slice(-characters);
      return text;
    };
    return String((await this.retrying(() => this.send({ method: 'GET', url: this.#url(path), consume }))).data);
  }

  /** Sent once. See `retrying` for how to repeat it safely. */
  async write<T>(method: Request['method'], path: string, body?: object, shape?: z.ZodType<T>): Promise<T> {
    const url = this.#url(path);
    const { data } = await this.send({ method, url, body });
    return shape ? parse(shape, data, url) : (undefined as T);
  }

  /** For queries, and mutations that are safe to repeat. Gives nothing where the server has no GraphQL. */
  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T | undefined> {
    const url = `${this.server.apiUrl.replace(/\/v3$/, '')}/graphql`;
    const answer = await optional(this.retrying(() => this.send({ method: 'POST', url, body: { query, variables } })));
    if (!answer) return undefined;
    const { data, errors } = parse(graphqlAnswer, answer.data, url);
    if (errors?.length) throw new ApiError(`POST ${url}`, 422, errors.map((error) => error.message).join(' '));
    return parse(shape, data, url);
  }

  async #read(url: string): Promise<Answer> {
    const last = this.#answers.get(url);
    const answer = await this.retrying(() => this.send({ method: 'GET', url, etag: last?.headers.etag?.toString() }));
    if (last && answer.status === 304) return last;
    if (answer.headers.etag && !mayGainPage(answer)) this.#answers.set(url, answer);
    return answer;
  }

  #url(path: string, query: Query = {}): string {
    const { apiUrl, owner, name } = this.server;
    const absolute = path.startsWith('/') ? path : `/repos/${owner}/${name}${path && `/${path}`}`;
    const search = new URLSearchParams(query).toString();
    return `${apiUrl}${absolute}${search && `?${search}`}`;
  }
}

/** A full page keeps its ETag when another page appears after it, and a 304 would hide that. */
function mayGainPage({ data }: Answer): boolean {
  return Array.isArray(data) && data.length >= 50;
}

function parse<T>(shape: z.ZodType<T>, data: unknown, source: string): T {
  const result = shape.safeParse(data);
  if (result.success) return result.data;
  throw new Fault(
    `The answer from ${source} is not what a forge sends: ${oneLine(z.prettifyError(result.error), 300)}`,
    'Check that origin, GITHUB_API_URL and the `forge` setting describe this server.',
  );
}
