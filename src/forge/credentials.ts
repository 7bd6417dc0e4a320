import { createAppAuth } from '@octokit/auth-app';
import { execa } from 'execa';
import * as z from 'zod';
import { explain, Refusal } from '../support/errors.ts';
import { rememberSecret } from '../support/mask.ts';
import { Api } from './api/api.ts';
import type { Credentials, Waiting } from './api/connection.ts';
import { optional } from './api/errors.ts';
import { type Server, webOrigin } from './server.ts';

const installationShape = z.object({ id: z.number(), app_slug: z.string().optional() });
const grantShape = z.object({ token: z.string(), expires_at: z.string() });
/** Long enough for a slow push to finish on the token that it started with. */
const RENEW_AHEAD = 10 * 60_000;

export async function findCredentials(server: Server, env: NodeJS.ProcessEnv, waiting: Waiting): Promise<Credentials> {
  const { host } = webOrigin(server);
  if (server.kind === 'gitea') {
    // GITHUB_TOKEN is meant for this server only if GITHUB_API_URL names it, as in Gitea's own Actions.
    const found = fromVariables(
      env,
      env.GITHUB_API_URL ? ['GITEA_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN'] : ['GITEA_TOKEN'],
    );
    if (found) return found;
    throw new Refusal(
      `There is no token for ${host}.`,
      'Set GITEA_TOKEN to an access token with the scopes write:repository, write:issue and read:user.',
    );
  }
  if (env.GITHUB_APP_ID || env.GITHUB_APP_PRIVATE_KEY) return fromApp(server, env, waiting);
  const found = fromVariables(env, ['GITHUB_TOKEN', 'GH_TOKEN']) ?? (await fromGitHubCli(host, env));
  if (found) return found;
  throw new Refusal(`There is no token for ${host}.`, `Set GITHUB_TOKEN, or run \`gh auth login --hostname ${host}\`.`);
}

function fixed(source: string, text: string | undefined): Credentials | undefined {
  const token = text?.trim();
  if (!token) return undefined;
  rememberSecret(token);
  return { source, token: async () => token };
}

function fromVariables(env: NodeJS.ProcessEnv, names: string[]): Credentials | undefined {
  return names.map((name) => fixed(name, env[name])).find(Boolean);
}

async function fromGitHubCli(host: string, env: NodeJS.ProcessEnv): Promise<Credentials | undefined> {
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', timeout: 15_000 } as const;
  const { failed, stdout } = await execa('gh', ['auth', 'token', '--hostname', host], options);
  return failed ? undefined : fixed('`gh auth token`', stdout);
}

/** An App's tokens last an hour, which a run can outlive, so they are made as needed. */
async function fromApp(server: Server, env: NodeJS.ProcessEnv, waiting: Waiting): Promise<Credentials> {
  const source = 'GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY';
  const app = new Api(server, { source, token: () => signAsApp(env) }, waiting);
  const installation = await optional(app.get('installation', installationShape));
  if (!installation) {
    throw new Refusal(
      `The GitHub App ${env.GITHUB_APP_ID} is not installed on ${server.owner}/${server.name}.`,
      "Install it on this repository from the App's settings page.",
    );
  }
  const path = `/app/installations/${installation.id}/access_tokens`;
  let grant: z.infer<typeof grantShape> | undefined;
  return {
    source,
    login: installation.app_slug && `${installation.app_slug}[bot]`,
    renew: () => {
      grant = undefined;
    },
    token: async () => {
      if (!grant || Date.parse(grant.expires_at) - Date.now() < RENEW_AHEAD) {
        grant = await app.retrying(() => app.write('POST', path, { repositories: [server.name] }, grantShape));
        rememberSecret(grant.token);
      }
      return grant.token;
    },
  };
}

async function signAsApp(env: NodeJS.ProcessEnv): Promise<string> {
  const { GITHUB_APP_ID: appId = '', GITHUB_APP_PRIVATE_KEY: privateKey = '' } = env;
  rememberSecret(privateKey);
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
