import { createAppAuth } from '@octokit/auth-app';
import { execa } from 'execa';
import * as z from 'zod';
import { deadlineIn } from '../support/clock.ts';
import { explain, Refusal } from '../support/errors.ts';
import { rememberSecret } from '../support/mask.ts';
import { Api } from './api/api.ts';
import type { Credentials, Transport } from './api/connection.ts';
import { optional, parseAnswer } from './api/errors.ts';
import { type Server, webOrigin } from './server.ts';

const GITHUB_VARIABLES = ['GITHUB_TOKEN', 'GH_TOKEN'];
const installationShape = z.object({ id: z.number(), app_slug: z.string().optional() });
const grantShape = z.object({ token: z.string(), expiresAt: z.string() });
/** Long enough for a slow push to finish on the token that it started with. */
const RENEW_AHEAD = 10 * 60_000;

export async function findCredentials(
  server: Server,
  env: NodeJS.ProcessEnv,
  transport: Transport,
): Promise<Credentials> {
  const isGitHub = server.kind === 'github';
  if (isGitHub && (env.GITHUB_APP_ID || env.GITHUB_APP_PRIVATE_KEY)) return fromApp(server, env, transport);
  // GITHUB_TOKEN is meant for Gitea only if GITHUB_API_URL names it, as in Gitea's own Actions.
  const forGitea = env.GITHUB_API_URL ? ['GITEA_TOKEN', ...GITHUB_VARIABLES] : ['GITEA_TOKEN'];
  for (const name of isGitHub ? GITHUB_VARIABLES : forGitea) {
    if (env[name]?.trim()) return fixed(name, env[name].trim());
  }
  const { host } = webOrigin(server);
  if (isGitHub) return fromGitHubCli(host, env);
  throw new Refusal(
    `There is no token for ${host}.`,
    'Set GITEA_TOKEN to an access token with the scopes write:repository, write:issue and read:user.',
  );
}

function fixed(source: string, token: string): Credentials {
  rememberSecret(token);
  return { source, token: async () => token };
}

async function fromGitHubCli(host: string, env: NodeJS.ProcessEnv): Promise<Credentials> {
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', cancelSignal: deadlineIn(15_000) } as const;
  const { failed, stdout } = await execa('gh', ['auth', 'token', '--hostname', host], options);
  if (!failed && stdout.trim()) return fixed('`gh auth token`', stdout.trim());
  throw new Refusal(`There is no token for ${host}.`, `Set GITHUB_TOKEN, or run \`gh auth login --hostname ${host}\`.`);
}

/** An App's tokens last an hour, which a run can outlive, so they are made as needed. */
async function fromApp(server: Server, env: NodeJS.ProcessEnv, transport: Transport): Promise<Credentials> {
  const { GITHUB_APP_ID: appId = '', GITHUB_APP_PRIVATE_KEY: privateKey = '' } = env;
  rememberSecret(privateKey);
  const source = 'GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY';
  const app = new Api(server, { source, token: () => signAsApp(appId, privateKey) }, transport);
  const installation = await optional(app.call(app.rest.apps.getRepoInstallation, {}, installationShape));
  if (!installation) {
    throw new Refusal(
      `The GitHub App ${appId} is not installed on ${server.owner}/${server.name}.`,
      "Install it on this repository from the App's settings page.",
    );
  }
  const auth = createAppAuth({ appId, privateKey, installationId: installation.id, request: app.octokit.request });
  async function grant(refresh: boolean): Promise<string> {
    // The library's own request hook would ask for a token to every repository of the installation.
    const data = await app.retrying(() => auth({ type: 'installation', repositoryNames: [server.name], refresh }));
    const { token, expiresAt } = parseAnswer(grantShape, { data, url: server.apiUrl });
    rememberSecret(token);
    // Its cache keeps a token until the last minute.
    return !refresh && Date.parse(expiresAt) - Date.now() < RENEW_AHEAD ? grant(true) : token;
  }
  const login = installation.app_slug && `${installation.app_slug}[bot]`;
  return { source, login, token: () => grant(false), renew: () => grant(true) };
}

async function signAsApp(appId: string, privateKey: string): Promise<string> {
  try {
    const { token } = await createAppAuth({ appId, privateKey })({ type: 'app' });
    rememberSecret(token);
    return token;
  } catch (error) {
    throw new Refusal(
      `Cannot sign in as a GitHub App: ${explain(error)}`,
      "Set GITHUB_APP_ID to the App's id and GITHUB_APP_PRIVATE_KEY to the whole text of its .pem file, or unset both.",
    );
  }
}
