import net from 'node:net';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { Refusal } from './errors.ts';
import { mask } from './mask.ts';

export type Fetch = typeof globalThis.fetch;

/** Node's own `fetch` knows nothing of HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export function fetchThroughProxy(env: NodeJS.ProcessEnv): Fetch {
  const dispatcher = dispatcherFor(env);
  const send = (url: string, options?: object): Promise<unknown> =>
    fetch(url, { ...options, dispatcher }).catch((error) => {
      // A proxy's refusal lies under "fetch failed" and "Request was cancelled".
      if (error instanceof TypeError && error.cause) error.cause = rootCause(error);
      throw error;
    });
  return send as Fetch;
}

export function dispatcherFor(env: NodeJS.ProcessEnv, options: EnvHttpProxyAgent.Options = {}): EnvHttpProxyAgent {
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn(env, 'http_proxy'),
    httpsProxy: proxyIn(env, 'https_proxy'),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    // As git does: many proxies open a tunnel only to port 443.
    proxyTunnel: false,
    ...options,
  });
}

/** The company's proxy for this host, or nothing to go straight there. */
export function proxyFor(env: NodeJS.ProcessEnv, host: string, port: number, isPlainHttp: boolean): string | undefined {
  const isExempt = (entry: string): boolean => {
    const [, range, bits] = /^([\d.]+)\/([12]?\d|3[0-2])$/.exec(entry) ?? [];
    if (range && net.isIPv4(range) && net.isIPv4(host)) {
      const subnet = new net.BlockList();
      subnet.addSubnet(range, Number(bits));
      return subnet.check(host);
    }
    const domain = entry.replace(/^\*?\./, '').toLowerCase();
    return entry === '*' || [host, `${host}:${port}`].some((name) => `.${name}`.endsWith(`.${domain}`));
  };
  if ((env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/).some((entry) => entry && isExempt(entry))) return undefined;
  const names = [...(isPlainHttp ? [] : ['https_proxy']), 'http_proxy', 'all_proxy'];
  return names.map((name) => proxyIn(env, name)).find(Boolean);
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

function proxyIn(env: NodeJS.ProcessEnv, lowerCase: string): string {
  const name = env[lowerCase] ? lowerCase : lowerCase.toUpperCase();
  const given = env[name]?.trim() ?? '';
  const address = given === '' || given.includes('://') ? given : `http://${given}`;
  if (address === '' || (/^(?:https?|socks5?h?):/.test(address) && URL.canParse(address))) return address;
  throw new Refusal(
    `${name} is not the address of a proxy: ${mask(address)}`,
    'Write it as http://host:port, or unset it.',
  );
}
