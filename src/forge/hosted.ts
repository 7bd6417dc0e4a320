import type { Remote } from '../git/origin.ts';
import { Api } from './api/api.ts';
import type { Waiting } from './api/connection.ts';
import { findCredentials } from './credentials.ts';
import type { HostedForge } from './forge.ts';
import { gitea } from './gitea/gitea.ts';
import { github } from './github/github.ts';
import { findServer, type ServerClues, webOrigin } from './server.ts';

/** The forge that origin, or GITHUB_API_URL and GITHUB_REPOSITORY, point at. */
export async function hostedForge(options: ServerClues & Waiting): Promise<HostedForge> {
  const { originUrl: url, env } = options;
  const server = await findServer(options);
  const credentials = await findCredentials(server, env, options);
  const api = new Api(server, credentials, options);

  const isOnForge = URL.canParse(url) && new URL(url).origin === webOrigin(server).origin;
  const remote = async (): Promise<Remote> => (isOnForge ? { url, token: await credentials.token() } : { url });
  return { ...(server.kind === 'gitea' ? gitea(api) : github(api)), remote };
}
