// Codex's login and model. They go through its adapter's variables, so none of the user's files change.
// The provider is left as Codex or the user defines it, so that our requests are those of Codex itself.
import { createRequire } from 'node:module';
import path from 'node:path';
import { quote } from 'shell-quote';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { homeOf } from '../config/project.ts';
import { allowedEnvironment } from '../exec/environment.ts';
import { createFolder } from '../exec/sandbox-paths.ts';
import { rememberSecret } from '../support/mask.ts';
import { bundled } from '../support/package.ts';
import { readTextIfAny } from '../support/text.ts';
import { AUTH_FILE, TurnHome } from './codex-home.ts';
import { type Login, type LoginRequest, readSettings, rememberSecretsInFile } from './login.ts';
import { scriptOf } from './scripts.ts';

export const CODEX_ADAPTER = '@agentclientprotocol/codex-acp';

const CODEX_SETTINGS = {
  // On Debian and macOS a login shell resets or reorders PATH, and so loses nvm's Node and the project's .venv.
  allow_login_shell: false,
  // Left on, it would wait for a server that is down until the turn's deadline.
  features: { unbounded_connection_retries: false },
};

const providerSchema = z.object({
  env_key: z.string().optional(),
  env_http_headers: z.record(z.string(), z.string()).default({}),
});
const configSchema = z.object({
  model_provider: z.string().default('openai'),
  model_providers: z.record(z.string(), providerSchema).default({}),
  openai_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().default('file'),
});

export async function codexLogin({ project, variables, model, sandboxName }: LoginRequest): Promise<Login> {
  const home = path.resolve(project.env.CODEX_HOME || path.join(homeOf(project.env), '.codex'));
  const authFile = path.join(home, AUTH_FILE);
  createFolder(home);
  rememberSecretsInFile(authFile);
  const config = readSettings(path.join(home, 'config.toml'), parseToml, configSchema);
  const provider = config.model_providers[config.model_provider];
  const keys = [provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
  for (const key of keys) rememberSecret(project.env[key] ?? '');
  const isBedrock = config.model_provider === 'amazon-bedrock';
  const env = allowedEnvironment(project, [...variables, ...keys, ...(isBedrock ? ['AWS_*'] : [])]);

  // A saved login comes before a key.
  const saved = readTextIfAny(authFile);
  const hasLogin = Boolean(saved) || ['keyring', 'auto'].includes(config.cli_auth_credentials_store);
  const needsKey = config.model_provider === 'openai' && !hasLogin && (env.CODEX_API_KEY || env.OPENAI_API_KEY);
  // OPENAI_BASE_URL is often set for other tools, and a subscription's token is not theirs to see.
  const usesKey = needsKey || /"OPENAI_API_KEY":\s*"/.test(saved ?? '');
  const baseUrl = config.openai_base_url || (usesKey && env.OPENAI_BASE_URL) || undefined;

  const turnHome = sandboxName ? new TurnHome(home, sandboxName) : undefined;
  const { writable = [], readable = [] } = turnHome?.access ?? {};
  return {
    env: {
      ...env,
      ...(needsKey && loginByKey(env)),
      CODEX_HOME: turnHome?.dir ?? home,
      CODEX_CONFIG: JSON.stringify({ ...CODEX_SETTINGS, openai_base_url: baseUrl, model }),
    },
    access: { writable, readable: isBedrock ? [...readable, `${homeOf(env)}/.aws`] : readable },
    held: turnHome,
  };
}

/** Has the adapter log in with the key of the environment, in a Codex that will not save it. */
function loginByKey(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const ownCodex = createRequire(scriptOf(CODEX_ADAPTER, 'dist/index.js')).resolve('@openai/codex/bin/codex.js');
  return {
    DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: 'api-key' }),
    CODEX_PATH: bundled('config/codex.sh'),
    AUTORESEARCH_CODEX: quote(env.CODEX_PATH ? [env.CODEX_PATH] : [process.execPath, ownCodex]),
  };
}
