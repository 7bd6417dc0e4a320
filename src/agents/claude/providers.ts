// Where Claude Code's requests go when it has a key or a cloud's login, and what the gateway adds to them.
import { type Gateway, PLACEHOLDER, type Provider } from '../../sandbox/gateway.ts';
import { rememberSecretsIn } from '../../support/mask.ts';
import { type Login, requireUrl } from '../login.ts';
import {
  ANTHROPIC_ROUTES,
  awsRegion,
  bearer,
  withAwsSignature,
  withGoogleToken,
  withHeaders,
  withTokenFrom,
} from '../providers.ts';

type Env = NodeJS.ProcessEnv;

interface Cloud {
  /** As in CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_SKIP_BEDROCK_AUTH and ANTHROPIC_BEDROCK_BASE_URL. */
  name: string;
  variables: string[];
  provider(env: Env): Provider;
  /** Where one address does not serve every request. */
  hostFor?(url: URL): string;
  settings?(env: Env): Env;
}

const AZURE_TOKEN =
  'az account get-access-token --resource https://cognitiveservices.azure.com --query accessToken --output tsv';

const CLOUDS: Cloud[] = [
  {
    name: 'BEDROCK',
    variables: ['AWS_*'],
    provider: (env) => ({
      baseUrl: `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com`,
      routes: /^POST \/model\/.+\/(?:invoke|invoke-with-response-stream|count-tokens)$|^GET \/inference-profiles\b/,
      authorize: withAwsSignature('claude', 'bedrock', awsRegion(env), env),
    }),
    hostFor: ({ host, pathname }) => (pathname.startsWith('/model/') ? host : host.replace('-runtime', '')),
    settings: (env) => ({ AWS_REGION: awsRegion(env) }),
  },
  {
    name: 'VERTEX',
    variables: ['CLOUD_ML_REGION', 'VERTEX_*', 'GOOGLE_{APPLICATION_CREDENTIALS,CLOUD_*}', 'GCLOUD_PROJECT'],
    provider: (env) => ({
      baseUrl: 'https://aiplatform.googleapis.com/v1',
      routes:
        /^POST \/projects\/[^/]+\/locations\/[\w-]+\/publishers\/anthropic\/models\/[^/]+:(?:streamRawPredict|rawPredict)$/,
      authorize: withGoogleToken(env),
    }),
    hostFor({ host, pathname }) {
      const region = pathname.split('/')[5] ?? '';
      if (region === 'global') return host;
      return /^(?:us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-${host}`;
    },
  },
  {
    name: 'FOUNDRY',
    variables: ['AZURE_*'],
    provider: (env) => ({
      baseUrl: `https://${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic`,
      routes: ANTHROPIC_ROUTES,
      authorize:
        env.ANTHROPIC_FOUNDRY_API_KEY || env.ANTHROPIC_FOUNDRY_AUTH_TOKEN
          ? withHeaders({
              'x-api-key': env.ANTHROPIC_FOUNDRY_API_KEY,
              authorization: bearer(env.ANTHROPIC_FOUNDRY_AUTH_TOKEN),
            })
          : withTokenFrom(AZURE_TOKEN.split(' '), env),
    }),
    // It takes a resource or an address, and not both.
    settings: () => ({ ANTHROPIC_FOUNDRY_RESOURCE: undefined }),
  },
];

export function cloudsIn(env: Env): Cloud[] {
  return CLOUDS.filter(({ name }) => isOn(env[`CLAUDE_CODE_USE_${name}`]));
}

/** Nothing if there is neither a cloud nor a key. */
export function throughGateway(gateway: Gateway, env: Env): Pick<Login, 'env'> | undefined {
  const { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: token } = env;
  const [cloud] = cloudsIn(env);
  if (cloud) return { env: cloudThroughGateway(gateway, cloud, env) };
  if (!key && !token) return undefined;
  const ANTHROPIC_BASE_URL = gateway.add({
    baseUrl: anthropicUrl(env),
    routes: ANTHROPIC_ROUTES,
    authorize: withHeaders({ 'x-api-key': key, authorization: bearer(token), ...customHeaders(env) }),
  });
  return {
    env: { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: key && PLACEHOLDER, ANTHROPIC_AUTH_TOKEN: token && PLACEHOLDER },
  };
}

export function anthropicUrl(env: Env): string {
  return requireUrl(env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com', 'ANTHROPIC_BASE_URL');
}

function cloudThroughGateway(gateway: Gateway, cloud: Cloud, env: Env): Env {
  const [urlVariable, skipVariable] = [`ANTHROPIC_${cloud.name}_BASE_URL`, `CLAUDE_CODE_SKIP_${cloud.name}_AUTH`];
  const provider = cloud.provider(env);
  // The user's own gateway signs in for them.
  const signIn = isOn(env[skipVariable])
    ? withHeaders({ authorization: bearer(env.ANTHROPIC_AUTH_TOKEN) })
    : provider.authorize;
  const url = gateway.add({
    ...provider,
    baseUrl: requireUrl(env[urlVariable] || provider.baseUrl, urlVariable),
    authorize(request) {
      if (!env[urlVariable] && cloud.hostFor) request.url.host = cloud.hostFor(request.url);
      withHeaders(customHeaders(env))(request);
      return signIn(request);
    },
  });
  return { ...cloud.settings?.(env), [urlVariable]: url, [skipVariable]: '1' };
}

function customHeaders({ ANTHROPIC_CUSTOM_HEADERS = '' }: Env): Record<string, string> {
  const headers = Object.fromEntries(
    [...ANTHROPIC_CUSTOM_HEADERS.matchAll(/^\s*([\w-]+):\s*(.*\S)/gm)].map((line) => line.slice(1)),
  );
  rememberSecretsIn(headers);
  return headers;
}

function isOn(value: string = ''): boolean {
  return /^(?:1|true|yes|on)$/i.test(value);
}
