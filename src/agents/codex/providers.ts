// Points Codex's provider at the gateway, which then holds whatever logs in there.
import { mapValues, omit } from 'es-toolkit';
import { type Gateway, PLACEHOLDER, type Provider } from '../../sandbox/gateway.ts';
import { requireUrl } from '../login.ts';
import { awsRegion, bearer, OPENAI_ROUTES, withAwsSignature, withHeaders, withTokenFrom } from '../providers.ts';
import type { CodexHome } from './config.ts';
import { standInLogin, withSubscription } from './subscription.ts';

/** What an account's administrator requires of Codex, which does not start without it. */
const ACCOUNT_ROUTES = /^GET \/wham\/(?:config\/[\w-]+|accounts\/check)$/;
const LOCAL_PROVIDERS: Record<string, string> = { ollama: 'localhost:11434', lmstudio: 'localhost:1234' };
const HOLD_SECRETS = [
  'env_key',
  'experimental_bearer_token',
  'http_headers',
  'env_http_headers',
  'query_params',
  'auth',
  'aws',
];

export interface Redirected {
  /** Keys of config.toml. */
  config: Record<string, unknown>;
  /** The text of auth.json. */
  auth?: string | undefined;
  env?: NodeJS.ProcessEnv;
  hosts?: string[];
}

export function redirect(gateway: Gateway, home: CodexHome, env: NodeJS.ProcessEnv): Redirected {
  const { config, provider } = home;
  const name = config.model_provider;
  if (LOCAL_PROVIDERS[name]) return { config: {}, hosts: [LOCAL_PROVIDERS[name]] };
  if (name === 'amazon-bedrock') return redirectBedrock(gateway, home, env);
  const account = name === 'openai' || provider.requires_openai_auth ? openAiAccount(gateway, home, env) : undefined;
  const usualUrl = account?.baseUrl ?? 'https://api.openai.com/v1';
  const key = provider.env_key ? env[provider.env_key] : provider.experimental_bearer_token;
  const signIn = key
    ? withHeaders({ authorization: bearer(key) })
    : provider.auth
      ? withTokenFrom([provider.auth.command, ...provider.auth.args], env)
      : account?.authorize;
  const builtInHeaders =
    name === 'openai' ? { 'openai-organization': env.OPENAI_ORGANIZATION, 'openai-project': env.OPENAI_PROJECT } : {};
  const url = gateway.add({
    baseUrl: requireUrl(provider.base_url ?? usualUrl, "Codex's base URL"),
    routes: OPENAI_ROUTES,
    ...(!key && account?.renew && { renew: account.renew }),
    authorize(request) {
      for (const [param, value] of Object.entries(provider.query_params ?? {}))
        request.url.searchParams.set(param, value);
      const fromVariables = mapValues(provider.env_http_headers ?? {}, (variable) => env[variable]);
      withHeaders({ ...builtInHeaders, ...provider.http_headers, ...fromVariables })(request);
      return signIn?.(request);
    },
  });
  // Where the key's variable is not set, Codex is left to say so.
  const own = {
    ...omit(provider, HOLD_SECRETS),
    ...(!key && provider.env_key && { env_key: provider.env_key }),
    base_url: url,
  };
  return {
    config: {
      ...account?.config,
      ...(name === 'openai' ? { openai_base_url: url } : { model_providers: { [name]: own } }),
    },
    auth: account?.auth,
  };
}

/** A saved login comes before a key. */
function openAiAccount(
  gateway: Gateway,
  { config, auth, authFile }: CodexHome,
  env: NodeJS.ProcessEnv,
): (Omit<Provider, 'routes'> & Redirected) | undefined {
  if (auth.tokens && (!auth.OPENAI_API_KEY || auth.auth_mode === 'chatgpt')) {
    const subscription = withSubscription(authFile, env);
    const backend = requireUrl(config.chatgpt_base_url ?? 'https://chatgpt.com/backend-api', 'chatgpt_base_url');
    return {
      ...subscription,
      // OPENAI_BASE_URL is often set for other tools, and a subscription's token is not theirs to see.
      baseUrl: config.openai_base_url ?? 'https://chatgpt.com/backend-api/codex',
      config: { chatgpt_base_url: gateway.add({ ...subscription, baseUrl: backend, routes: ACCOUNT_ROUTES }) },
      auth: standInLogin(auth.tokens),
    };
  }
  const key = auth.OPENAI_API_KEY || env.CODEX_API_KEY || env.OPENAI_API_KEY;
  if (!key) return undefined;
  return {
    baseUrl: config.openai_base_url || env.OPENAI_BASE_URL || 'https://api.openai.com/v1',
    authorize: withHeaders({ authorization: bearer(key) }),
    config: {},
    auth: JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: PLACEHOLDER }),
  };
}

function redirectBedrock(gateway: Gateway, { provider }: CodexHome, given: NodeJS.ProcessEnv): Redirected {
  const env = { ...given, AWS_PROFILE: provider.aws?.profile ?? given.AWS_PROFILE };
  const region = provider.aws?.region ?? awsRegion(env);
  const base_url = gateway.add({
    baseUrl: requireUrl(provider.base_url ?? `https://bedrock-mantle.${region}.api.aws/openai/v1`, "Codex's base URL"),
    routes: OPENAI_ROUTES,
    authorize: withAwsSignature('codex', 'bedrock-mantle', region, env),
  });
  return {
    config: { model_providers: { 'amazon-bedrock': { base_url, aws: { region } } } },
    env: { AWS_BEARER_TOKEN_BEDROCK: PLACEHOLDER },
  };
}
