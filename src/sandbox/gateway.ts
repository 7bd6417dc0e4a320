// Holds a model's key outside the sandbox. The agent is given the gateway's address and a placeholder, and the gateway
// adds the key to the requests for the model, and forwards no others.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import tls from 'node:tls';
import { attempt, compact, omit } from 'es-toolkit';
import { type Dispatcher, request } from 'undici';
import { explain } from '../support/errors.ts';
import { mask } from '../support/mask.ts';
import { dispatcherFor, rootCause } from '../support/proxy.ts';
import { readTextIfAny } from '../support/text.ts';
import { hostedFetchIn } from './hosted-tools.ts';

/** What agents have in place of a key. */
export const PLACEHOLDER = 'held-by-autoresearch';

const LARGEST_REQUEST = 100_000_000;
const OF_ONE_HOP = [
  'host',
  'connection',
  'keep-alive',
  'transfer-encoding',
  'upgrade',
  'expect',
  'proxy-authorization',
];
const OF_A_LOGIN = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
/** The agents trust the system's certificates, which a company's proxy needs, and Node only its own. */
const SYSTEM_CERTIFICATES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: Buffer;
}

/** One API. */
export interface Provider {
  baseUrl: string;
  /** Matches `METHOD /path`, from the base. */
  routes: RegExp;
  /** Adds the login, and may correct the address. */
  authorize(request: Outgoing): void | Promise<void>;
  /** Is told that the login was refused, and says whether to try once more. */
  renew?(): Promise<boolean>;
}

/** An answer of our own. */
export class Denial extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class Gateway implements Disposable {
  /** Other users of the machine can reach its port, and cannot guess this. */
  private readonly secret = randomUUID();
  private readonly providers = new Map<string, Provider>();
  private readonly offers = new Map<string, string>();

  private constructor(
    private readonly server: http.Server,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** `env` names the company's proxy and certificates. */
  static async open(env: NodeJS.ProcessEnv, identity: tls.SecureContextOptions = {}): Promise<Gateway> {
    const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE, env.CODEX_CA_CERTIFICATE, ...SYSTEM_CERTIFICATES];
    const secure = { ...identity, ca: [...tls.rootCertificates, ...compact(compact(files).map(readTextIfAny))] };
    // A model may think for long, and the turn has its own deadline.
    const dispatcher = dispatcherFor(env, { connect: secure, requestTls: secure, headersTimeout: 0, bodyTimeout: 0 });
    const gateway = new Gateway(http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }), dispatcher);
    gateway.server
      .on('request', (incoming, response) => gateway.answer(incoming, response))
      // At this answer Codex turns to plain requests, which we can read.
      .on('upgrade', (_, socket) =>
        socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n'),
      );
    await once(gateway.server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  /** What a command must be allowed to reach. */
  get host(): string {
    return `localhost:${(this.server.address() as AddressInfo).port}`;
  }

  /** Gives the base URL for the agent. It keeps the provider's, by which agents tell one provider from another. */
  add(provider: Provider): string {
    const { host, pathname } = new URL(provider.baseUrl);
    const prefix = `/${this.secret}/${this.providers.size}/${host.replace(/[^\w.-]/g, '-')}${pathname.replace(/\/$/, '')}`;
    this.providers.set(prefix, provider);
    return this.origin + prefix;
  }

  /** Gives an address at which the first to ask gets this text, and nobody after. */
  offerOnce(text: string): string {
    const route = `/${randomUUID()}`;
    this.offers.set(route, text);
    return this.origin + route;
  }

  [Symbol.dispose](): void {
    this.server.close().closeAllConnections();
    void this.dispatcher.destroy();
  }

  private get origin(): string {
    return `http://${this.host.replace('localhost', '127.0.0.1')}`;
  }

  private async answer(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const offer = this.offers.get(incoming.url ?? '');
    if (this.offers.delete(incoming.url ?? '')) return void response.end(offer);
    const left = new AbortController();
    response.on('close', () => left.abort());
    try {
      const { statusCode, headers, body } = await this.forward(incoming, left.signal);
      await pipeline(body, response.writeHead(statusCode, omit(headers, [...OF_ONE_HOP, 'set-cookie'])));
    } catch (error) {
      if (response.headersSent) return void response.destroy();
      const message = mask(
        error instanceof Denial ? error.message : `The model cannot be reached: ${explain(rootCause(error))}`,
      );
      response.writeHead(error instanceof Denial ? error.status : 502, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ type: 'error', error: { type: 'gateway_error', message } }));
    }
  }

  private async forward(incoming: http.IncomingMessage, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    const { method = '' } = incoming;
    const asked = new URL(incoming.url ?? '', 'http://gateway');
    const [prefix = '', provider] = [...this.providers].find(([start]) => asked.pathname.startsWith(`${start}/`)) ?? [];
    const route = asked.pathname.slice(prefix.length);
    if (!provider?.routes.test(`${method} ${route}`) || /\.\.|%2e|%5c/i.test(route))
      throw new Denial(404, 'autoresearch forwards only requests for the model.');
    const body = await readBody(incoming);
    const send = async (): Promise<Dispatcher.ResponseData> => {
      const url = new URL(provider.baseUrl);
      url.pathname = url.pathname.replace(/\/$/, '') + route;
      for (const [name, value] of asked.searchParams) url.searchParams.append(name, value);
      const headers = omit(incoming.headers, [...OF_ONE_HOP, ...OF_A_LOGIN, 'content-length']) as Outgoing['headers'];
      await provider.authorize({ method, url, headers, body });
      return request(url, {
        method,
        headers,
        body: body.length > 0 ? body : null,
        signal,
        dispatcher: this.dispatcher,
      });
    };
    const first = await send();
    if (first.statusCode !== 401 || !(await provider.renew?.())) return first;
    await first.body.dump();
    return send();
  }
}

/** Anything in the sandbox can send one, so a request that would have the provider reach out for it is refused. */
async function readBody(incoming: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size > LARGEST_REQUEST) throw new Denial(413, 'The request is too large.');
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  const [unreadable, json] = attempt(() => (size > 0 ? JSON.parse(body.toString()) : {}));
  if (unreadable) throw new Denial(400, 'autoresearch forwards only plain JSON.');
  const hosted = hostedFetchIn(json);
  if (hosted)
    throw new Denial(400, `autoresearch does not forward a request with ${hosted}, which can fetch an address.`);
  return body;
}
