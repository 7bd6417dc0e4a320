// Codex's login, provider and model. They go through its adapter's CODEX_CONFIG, so none of the user's files change.
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { homeOf } from '../config/project.ts';
import { allowedEnvironment } from '../exec/environment.ts';
import { createFolder } from '../exec/sandbox-paths.ts';
import { rememberSecret } from '../support/mask.ts';
import { readTextIfAny } from '../support/text.ts';
import { AUTH_FILE, TurnHome } from './codex-home.ts';
import { type Login, type LoginRequest, readSettings, rememberSecretsInFile } from './login.ts';

const NO_RETRIES = { request_max_retries: 0, stream_max_retries: 0 };

const providerSchema = z.object({
  name: z.string().optional(),
  env_key: z.string().optional(),
  env_http_headers: z.record(z.string(), z.string()).default({}),
});
const configSchema = z.object({
  model_provider: z.string().default('openai'),
  model_providers: z.record(z.string(), providerSchema).default({}),
  openai_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().default('file'),
});
type Config = z.infer<typeof configSchema>;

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

  const overrides =
    config.model_provider === 'openai'
      ? { model_provider: 'autoresearch', model_providers: { autoresearch: openAi(config, env, authFile) } }
      : provider?.name && { model_providers: { [config.model_provider]: NO_RETRIES } };
  // Left on, it would wait for a server that is down until the turn's deadline.
  const features = { unbounded_connection_retries: false };
  const turnHome = sandboxName ? new TurnHome(home, sandboxName) : undefined;
  const { writable = [], readable = [] } = turnHome?.access ?? {};
  return {
    env: { ...env, CODEX_HOME: turnHome?.dir ?? home, CODEX_CONFIG: JSON.stringify({ ...overrides, features, model }) },
    access: { writable, readable: isBedrock ? [...readable, `${homeOf(env)}/.aws`] : readable },
    held: turnHome,
  };
}

/** A twin of the built-in provider, whose own retries cannot be turned off. A saved login comes before a key. */
function openAi(config: Config, env: NodeJS.ProcessEnv, authFile: string): object {
  const saved = readTextIfAny(authFile);
  const hasLogin = Boolean(saved) || ['keyring', 'auto'].includes(config.cli_auth_credentials_store);
  const key = hasLogin ? undefined : ['CODEX_API_KEY', 'OPENAI_API_KEY'].find((name) => env[name]);
  // OPENAI_BASE_URL is often set for other tools, and a subscription's token is not theirs to see.
  const usesKey = key || /"OPENAI_API_KEY":\s*"/.test(saved ?? '');
  return {
    name: 'OpenAI',
    base_url: config.openai_base_url || (usesKey && env.OPENAI_BASE_URL) || undefined,
    env_http_headers: { 'OpenAI-Organization': 'OPENAI_ORGANIZATION', 'OpenAI-Project': 'OPENAI_PROJECT' },
    ...(key ? { env_key: key } : { requires_openai_auth: true }),
    ...NO_RETRIES,
  };
}
