import { Octokit } from '@octokit/rest';
import { delay, noop } from 'es-toolkit';
import pRetry from 'p-retry';
import prettyMs from 'pretty-ms';
import { explain, Fault, Refusal } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { ApiError } from './errors.ts';
import { rateLimitDelay } from './rate-limit.ts';

export interface Credentials {
  /** The variable or command that they came from, for error messages. */
  source: string;
  token(): Promise<string>;
  /** Only where a token that the server rejected can be replaced. */
  renew?(): void;
  /** The account, where it is known without asking. */
  login?: string | undefined;
}

export interface Waiting {
  signal: AbortSignal;
  onWait?: ((what: string) => void) | undefined;
}

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  body?: object | undefined;
  etag?: string | undefined;
  /** Reads a successful answer as it arrives, for one that may not fit in memory. */
  consume?: (stream: ReadableStream<Uint8Array>) => Promise<unknown>;
}

export interface Answer {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

const API_VERSION = '2022-11-28';
const DEADLINE = 60_000;
const MOST_RATE_LIMIT_WAITS = 5;
/** GitHub's allowance returns every hour. */
const LONGEST_RATE_LIMIT_WAIT = 65 * 60_000;
const RUN_AGAIN = 'The work so far is kept: run the same command again';

/** Gets requests through to a server: the token, deadlines, rate limits and retries. */
export class Connection {
  readonly credentials: Credentials;
  readonly #waiting: Waiting;
  readonly #octokit: Octokit = new Octokit({
    userAgent: 'autoresearch',
    log: { debug: noop, info: noop, warn: noop, error: noop },
  });
  /** Until a request has worked, a failure points at the set-up rather than at a passing fault. */
  #hasWorked: boolean = false;

  constructor(credentials: Credentials, waiting: Waiting) {
    this.credentials = credentials;
    this.#waiting = waiting;
  }

  /** Sends again only what the server certainly did not apply. */
  async send(request: Request): Promise<Answer> {
    const name = `${request.method} ${request.url.split('?')[0]}`;
    for (let waits = 0; ; waits++) {
      const answer = await this.#sendAuthorized(request, name);
      const wait = rateLimitDelay(answer, waits);
      if (wait === undefined) {
        if (answer.status >= 400) throw new ApiError(name, answer.status, complaintIn(answer), answer.data);
        this.#hasWorked = true;
        return answer;
      }
      const host = new URL(request.url).host;
      if (waits === MOST_RATE_LIMIT_WAITS || wait > LONGEST_RATE_LIMIT_WAIT) {
        throw new Fault(`The rate limit of ${host} is spent.`, `${RUN_AGAIN} later.`);
      }
      await this.pause(wait, `the rate limit of ${host} (${prettyMs(wait)})`);
    }
  }

  /** Repeats `work` after a server error or a lost answer. Work that writes must first look for its own result. */
  async retrying<T>(work: () => Promise<T>): Promise<T> {
    const isPassing = (error: unknown): error is ApiError => error instanceof ApiError && error.status >= 500;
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

  async #sendAuthorized(request: Request, name: string): Promise<Answer> {
    const { source, renew } = this.credentials;
    let answer = await this.#exchange(request, name);
    if (answer.status === 401 && renew) {
      renew();
      answer = await this.#exchange(request, name);
    }
    if (answer.status !== 401) return answer;
    const cause = `${new URL(request.url).host} rejected the token from ${source}: ${complaintIn(answer)}`;
    throw this.#hasWorked
      ? new Fault(cause, `It has expired or was revoked. ${RUN_AGAIN} with a new token.`)
      : new Refusal(cause, `Check that ${source} gives a current token for this server.`);
  }

  async #exchange({ method, url, body, etag, consume }: Request, name: string): Promise<Answer> {
    const authorization = `Bearer ${await this.credentials.token()}`;
    const deadline = AbortSignal.timeout(DEADLINE);
    const signal = AbortSignal.any([this.#waiting.signal, deadline]);
    try {
      const answer: Answer = await this.#octokit.request({
        method,
        url,
        ...(body && { data: body }),
        headers: { authorization, 'x-github-api-version': API_VERSION, 'if-none-match': etag },
        request: { signal, parseSuccessResponseBody: !consume },
      });
      if (consume) return { ...answer, data: await consume(answer.data as ReadableStream<Uint8Array>) };
      if (wasCutShort(answer)) throw new Error('the answer was cut short');
      return answer;
    } catch (error) {
      this.#waiting.signal.throwIfAborted();
      const { response } = error as { response?: Answer };
      if (response) return response;
      throw new ApiError(name, 500, deadline.aborted ? `no answer in ${prettyMs(DEADLINE)}` : explain(error));
    }
  }
}

/** Octokit hands over JSON that it could not read to the end as text. */
function wasCutShort({ status, headers, data }: Answer): boolean {
  const promisedJson = /json/.test(String(headers['content-type'])) && headers['content-length'] !== '0';
  return status !== 204 && promisedJson && typeof data === 'string';
}

function complaintIn({ status, data }: Answer): string {
  const { message, errors } = (data ?? {}) as { message?: string; errors?: unknown };
  const details = Array.isArray(errors) ? errors.map((error) => error?.message ?? JSON.stringify(error)) : [];
  return oneLine([message, ...details, `(HTTP ${status})`].filter(Boolean).join(' '), 500);
}
