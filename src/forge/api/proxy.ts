import { EnvHttpProxyAgent, fetch } from 'undici';
import { Refusal } from '../../support/errors.ts';
import { mask } from '../../support/mask.ts';

export type Fetch = typeof globalThis.fetch;

/** Node's own `fetch` knows nothing of HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export function fetchThroughProxy(env: NodeJS.ProcessEnv): Fetch {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyIn(env, 'http_proxy'),
    httpsProxy: proxyIn(env, 'https_proxy'),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    // As git does: many proxies open a tunnel only to port 443.
    proxyTunnel: false,
  });
  const send = (url: string, options?: object): Promise<unknown> =>
    fetch(url, { ...options, dispatcher }).catch((error) => {
      // A proxy's refusal lies under "fetch failed" and "Request was cancelled".
      if (error instanceof TypeError && error.cause) error.cause = rootCause(error);
      throw error;
    });
  return send as Fetch;
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

function proxyIn(env: NodeJS.ProcessEnv, lowerCase: string): string {
  const name = env[lowerCase] ? lowerCase : lowerCase.toUpperCase();
  const given = env[name]?.trim() ?? '';
  const address = given === '' || given.includes('://') ? given : `http://${given}`;
  if (address === '' || (/^(?:https?|socks5?):/.test(address) && URL.canParse(address))) return address;
  throw new Refusal(
    `${name} is not the address of a proxy: ${mask(address)}`,
    'Write it as http://host:port, or unset it.',
  );
}
