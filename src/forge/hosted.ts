import { compact } from 'es-toolkit';
import type { Remote } from '../git/origin.ts';
import { Refusal } from '../support/errors.ts';
import { fetchThroughProxy } from '../support/proxy.ts';
import { Api } from './api/api.ts';
import type { Waiting } from './api/connection.ts';
import { forgeFiles } from './common/files.ts';
import { findCredentials } from './credentials.ts';
import { findServer, type ServerClues } from './find-server.ts';
import type { HostedForge } from './forge.ts';
import { type ForkClues, followFork } from './fork.ts';
import { platformOf } from './platforms.ts';
import { fullName, webOrigin, withRepository } from './server.ts';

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
  const { pageSize } = platformOf(named.kind);
  const first = new Api(named, credentials, transport, pageSize);
  const server = await followFork(first, { pushUrl, issue, isNamed: Boolean(env.GITHUB_REPOSITORY) });
  if (server.fork && (await credentials.token()).startsWith('ghs_')) {
    throw new Refusal(
      `origin is the fork ${server.fork}, and the token of an App or a workflow cannot reach both it and ${fullName(server)}.`,
      `Use a personal token, or run in a clone of ${fullName(server)}.`,
    );
  }
  const api = server === named ? first : new Api(server, credentials, transport, pageSize);

  const addresses = server.fork
    ? { url: pushUrl, upstreamUrl: withRepository(originUrl, fullName(server)) }
    : { url: originUrl, pushUrl: options.pushUrl };
  const isOnForge = URL.canParse(addresses.url) && new URL(addresses.url).origin === webOrigin(server).origin;
  const remote = async (): Promise<Remote> =>
    isOnForge ? { ...addresses, token: await credentials.token() } : addresses;
  const { kind, name, open } = platformOf(server.kind);
  const forge = open(api);
  // A campaign's submission is no issue of the server's.
  const numberOf = (id: string): number | undefined => (/^\d+$/.test(id) ? Number(id) : undefined);
  return {
    ...forge,
    ...{ kind, name, hasPulls: true, tracksIssues: true, remote, numberOf },
    reread: async (known) => (numberOf(known.id) ? forge.issue(known.id) : known),
    filesOf: ({ id }, dir, signal, pull) => forgeFiles(forge, dir, signal, compact([numberOf(id), pull])),
  };
}
