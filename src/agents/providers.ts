// The APIs that the gateway forwards to, and how each takes its login.

import aws4 from 'aws4';
import ini from 'ini';
import * as z from 'zod';
import { homeOf } from '../config/project.ts';
import { Denial, type Outgoing, type Provider } from '../sandbox/gateway.ts';
import { rememberCredential } from '../support/mask.ts';
import { bundled } from '../support/package.ts';
import { readTextIfAny } from '../support/text.ts';
import { adapterOf, type OwnAgent } from './download.ts';
import { askForKey } from './login.ts';

export const ANTHROPIC_ROUTES = /^POST \/v1\/messages(?:\/count_tokens)?$|^GET \/v1\/models(?:\/[^/]+)?$/;
export const OPENAI_ROUTES = /^POST \/(?:responses(?:\/compact)?|chat\/completions)$|^GET \/models$/;

/** A cloud's token lasts an hour or more, and one that it gives out again has at least five minutes left. */
const KEPT_FOR = 4 * 60_000;

const awsSchema = z.object({
  accessKeyId: z.string(),
  secretAccessKey: z.string(),
  sessionToken: z.string().optional(),
});

type Authorize = Provider['authorize'];

export function withHeaders(added: Record<string, string | undefined>): Authorize {
  return ({ headers }) => {
    for (const [name, value] of Object.entries(added)) if (value) headers[name.toLowerCase()] = value;
  };
}

export function bearer(token: string | undefined): string | undefined {
  return token && `Bearer ${token}`;
}

/** With a token that this command prints. */
export function withTokenFrom(command: string[], env: NodeJS.ProcessEnv): Authorize {
  const token = printedBy(command, env);
  return async ({ headers }) => {
    headers.authorization = `Bearer ${await token()}`;
  };
}

export function withGoogleToken(env: NodeJS.ProcessEnv): Authorize {
  return withTokenFrom(cloudCommand('google', 'claude', env), env);
}

export function withAwsSignature(agent: OwnAgent, service: string, region: string, env: NodeJS.ProcessEnv): Authorize {
  if (env.AWS_BEARER_TOKEN_BEDROCK) return withHeaders({ authorization: bearer(env.AWS_BEARER_TOKEN_BEDROCK) });
  const printed = printedBy(cloudCommand('aws', agent, env), { ...env, AWS_REGION: region, NODE_USE_ENV_PROXY: '1' });
  return async ({ method, url, headers, body }: Outgoing) => {
    const credentials = awsSchema.parse(JSON.parse(await printed()));
    for (const secret of [credentials.secretAccessKey, credentials.sessionToken ?? '']) rememberCredential(secret);
    const given = { 'content-type': headers['content-type'] ?? 'application/json' };
    const signed = aws4.sign(
      { service, region, method, host: url.host, path: url.pathname + url.search, headers: given, body },
      credentials,
    );
    for (const [name, value] of Object.entries(signed.headers ?? {}))
      if (!/^(?:host|content-length)$/i.test(name)) headers[name.toLowerCase()] = String(value);
  };
}

export function awsRegion(env: NodeJS.ProcessEnv): string {
  const profiles = ini.parse(readTextIfAny(env.AWS_CONFIG_FILE || `${homeOf(env)}/.aws/config`) ?? '');
  const profile = profiles[`profile ${env.AWS_PROFILE}`] ?? profiles.default;
  return env.AWS_REGION || env.AWS_DEFAULT_REGION || profile?.region || 'us-east-1';
}

function cloudCommand(cloud: 'aws' | 'google', agent: OwnAgent, env: NodeJS.ProcessEnv): string[] {
  return [process.execPath, bundled('config/agents/cloud-login.cjs'), cloud, adapterOf(env, agent)];
}

function printedBy(command: string[], env: NodeJS.ProcessEnv): () => Promise<string> {
  let last: { at: number; key: string } | undefined;
  return async () => {
    if (last && Date.now() - last.at < KEPT_FOR) return last.key;
    const answer = await askForKey(command, env);
    if ('failure' in answer) throw new Denial(401, `The provider's login could not be had: ${answer.failure}`);
    last = { at: Date.now(), ...answer };
    return last.key;
  };
}
