// The login of an agent that is neither Codex nor Claude Code, of which we know only its variables.
import { compact } from 'es-toolkit';
import { allowedEnvironment } from '../sandbox/environment.ts';
import { PLACEHOLDER } from '../sandbox/gateway.ts';
import { hostPatternOf } from '../support/hosts.ts';
import { type Login, type LoginRequest, requireUrl } from './login.ts';
import { ANTHROPIC_ROUTES, bearer, OPENAI_ROUTES, withHeaders } from './providers.ts';

/** The keys whose libraries take another address from a variable. */
const APIS = [
  {
    keys: { OPENAI_API_KEY: 'authorization', CODEX_API_KEY: 'authorization' },
    variable: 'OPENAI_BASE_URL',
    usual: 'https://api.openai.com/v1',
    routes: OPENAI_ROUTES,
  },
  {
    keys: { ANTHROPIC_API_KEY: 'x-api-key', ANTHROPIC_AUTH_TOKEN: 'authorization' },
    variable: 'ANTHROPIC_BASE_URL',
    usual: 'https://api.anthropic.com',
    routes: ANTHROPIC_ROUTES,
  },
  {
    keys: { GEMINI_API_KEY: 'x-goog-api-key' },
    variable: 'GOOGLE_GEMINI_BASE_URL',
    usual: 'https://generativelanguage.googleapis.com',
    routes: /^POST \/v1\w*\/models\/[^/]+:(?:generateContent|streamGenerateContent|countTokens)$/,
  },
];

export async function otherLogin({
  project,
  variables,
  listed,
  isSandboxed,
  openGateway,
}: LoginRequest): Promise<Login> {
  const env = allowedEnvironment(project, variables);
  if (!isSandboxed) return { env, access: {} };
  const gateway = await openGateway(project.env);
  const hosts: string[] = [];
  for (const { keys, variable, usual, routes } of APIS) {
    const found = Object.entries(keys).filter(([name]) => env[name]);
    if (found.length === 0) continue;
    const baseUrl = requireUrl(project.env[variable] || usual, variable);
    if (found.some(([name]) => listed.includes(name))) {
      hosts.push(baseUrl);
      continue;
    }
    const headers = found.map(([name, header]) => [header, header === 'authorization' ? bearer(env[name]) : env[name]]);
    env[variable] = gateway.add({ baseUrl, routes, authorize: withHeaders(Object.fromEntries(headers)) });
    for (const [name] of found) env[name] = PLACEHOLDER;
  }
  const shared = allowedEnvironment(project);
  const addresses = Object.entries(env).flatMap(([name, value = '']) =>
    !(name in shared) && /^https?:\/\//.test(value) ? value : [],
  );
  return { env, access: { hosts: compact([...hosts, ...addresses].map(hostPatternOf)) } };
}
