// The user's Codex folder.
import path from 'node:path';
import { parseEnv } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { homeOf } from '../../config/project.ts';
import { rememberSecretsIn } from '../../support/mask.ts';
import { readTextIfAny } from '../../support/text.ts';
import { readSettings, rememberSecretsInFile } from '../login.ts';

const strings = z.record(z.string(), z.string());
const providerSchema = z.looseObject({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  experimental_bearer_token: z.string().optional(),
  http_headers: strings.optional(),
  env_http_headers: strings.optional(),
  query_params: strings.optional(),
  requires_openai_auth: z.boolean().optional(),
  auth: z.object({ command: z.string(), args: z.array(z.string()).default([]) }).optional(),
  aws: z.object({ profile: z.string().optional(), region: z.string().optional() }).optional(),
});
const configSchema = z.looseObject({
  model_provider: z.string().default('openai'),
  model_providers: z.record(z.string(), providerSchema).default({}),
  openai_base_url: z.string().optional(),
  chatgpt_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().default('file'),
  features: z.record(z.string(), z.unknown()).default({}),
});
const authSchema = z.looseObject({
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z
    .looseObject({
      id_token: z.string(),
      access_token: z.string(),
      refresh_token: z.string(),
      account_id: z.string().nullish(),
    })
    .nullish(),
});

export type ProviderConfig = z.infer<typeof providerSchema>;
export type Auth = z.infer<typeof authSchema>;

export interface CodexHome {
  dir: string;
  authFile: string;
  config: z.infer<typeof configSchema>;
  /** The one that is chosen. Empty for one that Codex defines itself. */
  provider: ProviderConfig;
  auth: Auth;
  /** Codex adds these to its environment. */
  variables: NodeJS.ProcessEnv;
}

export function readCodexHome(env: NodeJS.ProcessEnv): CodexHome {
  const dir = path.resolve(env.CODEX_HOME || path.join(homeOf(env), '.codex'));
  const authFile = path.join(dir, 'auth.json');
  const config = readSettings(path.join(dir, 'config.toml'), parseToml, configSchema);
  const variables = parseEnv(readTextIfAny(path.join(dir, '.env')) ?? '') as NodeJS.ProcessEnv;
  rememberSecretsIn(variables);
  return {
    dir,
    authFile,
    config,
    provider: config.model_providers[config.model_provider] ?? {},
    auth: readAuth(authFile),
    variables,
  };
}

export function readAuth(file: string): Auth {
  rememberSecretsInFile(file);
  return readSettings(file, JSON.parse, authSchema);
}
