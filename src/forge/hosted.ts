import type { Remote } from '../git/origin.ts';
import { Refusal } from '../support/errors.ts';
import { fetchThroughProxy } from '../support/proxy.ts';
import { Api } from './api/api.ts';
import type { Waiting } from './api/connection.ts';
import { findCredentials } from './credentials.ts';
import type { HostedForge } from './forge.ts';
import { type ForkClues, followFork } from './fork.ts';
import { gitea } from './gitea/gitea.ts';
import { github } from './github/github.ts';
import { findServer, fullName, type ServerClues, webOrigin, withRepository } from './server.ts';

export interface HostedOptions extends ServerClues, Waiting, Pick<ForkClues, 'issue'> {
  /** Where origin has an address of its own for pushing. */
  pushUrl?: string | undefined;
}

/** The forge that origin, or GITHUB_API_URL and GITHUB_REPOSITORY, point at. */
export async function hostedForge(options: HostedOptions): Promise<HostedForge> {
  const { originUrl, pushUrl = originUrl, env, issue } = options;
  const transport = { ...options, fetch: fetchThroughProxy(env) };
  const named = await findServer(options);
  const credentials = await findCredentials(named, env, transport);
  const first = new Api(named, credentials, transport);
  const server = await followFork(first, { pushUrl, issue, isNamed: Boolean(env.GITHUB_REPOSITORY) });
  if (server.fork && (await credentials.token()).startsWith('ghs_')) {
    throw new Refusal(
      `origin is the fork ${server.fork}, and the token of an App or a workflow cannot reach both it and ${fullName(server)}.`,
      `Use a personal token, or run in a clone of ${fullName(server)}.`,
    );
  }
  const api = server === named ? first : new Api(server, credentials, transport);

  const addresses = server.fork
    ? { url: pushUrl, upstreamUrl: withRepository(originUrl, fullName(server)) }
    : { url: originUrl, pushUrl: options.pushUrl };
  const isOnForge = URL.canParse(addresses.url) && new URL(addresses.url).origin === webOrigin(server).origin;
  const remote = async (): Promise<Remote> =>
    isOnForge ? { ...addresses, token: await credentials.token() } : addresses;
  return { ...(server.kind === 'gitea' ? gitea(api) : github(api)), remote };
}
