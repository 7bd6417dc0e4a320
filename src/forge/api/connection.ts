import { paginateGraphQL, type paginateGraphQLInterface } from '@octokit/plugin-paginate-graphql';
import { Octokit } from '@octokit/rest';
import type { EndpointDefaults } from '@octokit/types';
import { delay, noop } from 'es-toolkit';
import pRetry from 'p-retry';
import prettyMs from 'pretty-ms';
import { deadlineIn } from '../../support/clock.ts';
import { explain, Fault, Refusal } from '../../support/errors.ts';
import type { Fetch } from '../../support/proxy.ts';
import { oneLine } from '../../support/text.ts';
import { ApiError } from './errors.ts';
import { isRateLimited, rateLimitDelay } from './rate-limit.ts';

export interface Credentials {
  /** The variable or command that they came from, for error messages. */
  source: string;
  token(): Promise<string>;
  /** Only where a token that the server rejected can be replaced. */
  renew?(): Promise<unknown>;
  /** The account, where it is known without asking. */
  login?: string | undefined;
}

export interface Waiting {
  signal: AbortSignal;
  onWait?: ((what: string) => void) | undefined;
}

/** How requests travel, and wait. */
export interface Transport extends Waiting {
  fetch: Fetch;
}

export type HttpReply = Awaited<ReturnType<Octokit['request']>>;
type Send = (options: Required<EndpointDefaults>) => HttpReply | Promise<HttpReply>;

const API_VERSION = '2022-11-28';
const DEADLINE = 60_000;
const MOST_RATE_LIMIT_WAITS = 5;
/** GitHub's allowance returns every hour. */
const LONGEST_RATE_LIMIT_WAIT = 65 * 60_000;
const RUN_AGAIN = 'The work so far is kept: run the same command again';

/** An Octokit that gets requests through to a server: the token, deadlines, rate limits and retries. */
export class Connection {
  readonly octokit: Octokit & paginateGraphQLInterface;
  readonly credentials: Credentials;
  readonly fetch: Fetch;
  readonly #waiting: Waiting;
  /** Until a request has worked, a failure points at the set-up rather than at a passing fault. */
  #hasWorked: boolean = false;

  constructor(baseUrl: string, credentials: Credentials, { fetch, ...waiting }: Transport) {
    this.fetch = fetch;
    this.credentials = credentials;
    this.#waiting = waiting;
    const log = { debug: noop, info: noop, warn: noop, error: noop };
    this.octokit = new (Octokit.plugin(paginateGraphQL))({
      baseUrl,
      userAgent: 'autoresearch',
      log,
      request: { fetch },
    });
    this.octokit.hook.wrap('request', (send, options) => this.#deliver(send, options));
  }

  /**
   * Repeats `work` after a server error or a lost answer. Work that writes must first look for its own result.
   * Octokit's retry plugin would send the write again without looking, and cannot be interrupted.
   */
  async retrying<T>(work: () => Promise<T>): Promise<T> {
    const isPassing = (error: unknown): error is ApiError => error instanceof ApiError && error.httpStatus >= 500;
    try {
      return await pRetry(work, {
        retries: this.#hasWorked ? 7 : 3,
        minTimeout: 200,
        randomize: true,
        signal: this.#waiting.signal,
        shouldRetry: ({ error }) => isPassing(error),
      });
    } catch (error) {
      // A plain Fault, so that the retries of enclosing work do not multiply these.
      throw isPassing(error) ? new Fault(error.message, `${RUN_AGAIN} once the server answers.`) : error;
    }
  }

  async pause(milliseconds: number, what: string): Promise<void> {
    const { signal, onWait } = this.#waiting;
    onWait?.(what);
    await delay(milliseconds, { signal }).catch(() => signal.throwIfAborted());
  }

  /** Sends again only what the server certainly did not apply. */
  async #deliver(send: Send, options: Required<EndpointDefaults>): Promise<HttpReply> {
    const { source, renew } = this.credentials;
    const { host, origin, pathname } = new URL(this.octokit.request.endpoint(options).url);
    const name = `${options.method} ${origin}${pathname}`;
    for (let waits = 0; ; waits++) {
      let reply = await this.#exchange(send, options, name);
      if (reply.status === 401 && renew) {
        await renew();
        reply = await this.#exchange(send, options, name);
      }
      if (reply.status === 401) {
        const cause = `${host} rejected the token from ${source}: ${complaintIn(reply)}`;
        throw this.#hasWorked
          ? new Fault(cause, `It has expired or was revoked. ${RUN_AGAIN} with a new token.`)
          : new Refusal(cause, `Check that ${source} gives a current token for this server.`);
      }
      if (!isRateLimited(reply)) {
        if (reply.status >= 400) throw new ApiError(name, reply.status, complaintIn(reply), reply.data);
        this.#hasWorked = true;
        return reply;
      }
      const wait = rateLimitDelay(reply, waits);
      if (waits === MOST_RATE_LIMIT_WAITS || wait > LONGEST_RATE_LIMIT_WAIT) {
        throw new Fault(`The rate limit of ${host} is spent.`, `${RUN_AGAIN} later.`);
      }
      await this.pause(wait, `the rate limit of ${host} (${prettyMs(wait)})`);
    }
  }

  /** Gives the answer whatever its status, and throws if none arrived. */
  async #exchange(send: Send, options: Required<EndpointDefaults>, name: string): Promise<HttpReply> {
    // Octokit's hooks share one `options` and ignore a copy.
    options.headers.authorization = `Bearer ${await this.credentials.token()}`;
    options.headers['x-github-api-version'] = API_VERSION;
    const deadline = deadlineIn(DEADLINE);
    options.request = { ...options.request, signal: AbortSignal.any([this.#waiting.signal, deadline]) };
    try {
      const reply = await send(options);
      if (wasCutShort(reply)) throw new Error('the answer was cut short');
      return reply;
    } catch (error) {
      this.#waiting.signal.throwIfAborted();
      const { response } = error as { response?: HttpReply };
      if (response) return response;
      throw new ApiError(name, 500, deadline.aborted ? `no answer in ${prettyMs(DEADLINE)}` : explain(error));
    }
  }
}

/** Octokit hands over JSON that it could not read to the end as text. */
function wasCutShort({ status, headers, data }: HttpReply): boolean {
  const promisedJson = /json/.test(String(headers['content-type'])) && String(headers['content-length']) !== '0';
  return status !== 204 && promisedJson && typeof data === 'string';
}

function complaintIn({ status, data }: HttpReply): string {
  const errors: { message?: string }[] = Array.isArray(data?.errors) ? data.errors : [];
  const details = errors.map((error) => error?.message ?? JSON.stringify(error));
  return oneLine([data?.message, ...details, `(HTTP ${status})`].filter(Boolean).join(' '), 500);
}
