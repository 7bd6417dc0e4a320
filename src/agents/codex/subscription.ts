// A ChatGPT subscription, held by the gateway. Codex gets a login that names the account and opens nothing.
import fs from 'node:fs';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { Denial, PLACEHOLDER, type Provider } from '../../sandbox/gateway.ts';
import { deadlineIn } from '../../support/clock.ts';
import { waitForLock } from '../../support/lock.ts';
import { fetchThroughProxy } from '../../support/proxy.ts';
import { type Auth, readAuth } from './config.ts';

type Tokens = NonNullable<Auth['tokens']>;

/** Codex's own, since it is Codex's login that is renewed. */
const CLIENT_ID = 'app_EMoamEEZ73f0CkXaXp7hrann';
const RENEWS_WITHIN = 5 * 60_000;
const ACCOUNT_CLAIM = 'https://api.openai.com/auth';

const claimsSchema = z.object({ exp: z.number().optional(), [ACCOUNT_CLAIM]: z.unknown().optional() }).catch({});
const renewalSchema = z.object({ id_token: z.string(), access_token: z.string(), refresh_token: z.string() }).partial();

/** The text of an auth.json. */
export function standInLogin({ id_token, account_id }: Tokens): string {
  const claims = {
    [ACCOUNT_CLAIM]: claimsOf(id_token)[ACCOUNT_CLAIM],
    exp: Math.floor(Date.now() / 1000) + 365 * 86_400,
  };
  const token = ['{}', JSON.stringify(claims), PLACEHOLDER]
    .map((part) => Buffer.from(part).toString('base64url'))
    .join('.');
  const tokens = { id_token: token, access_token: token, refresh_token: PLACEHOLDER, account_id };
  return JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: new Date() });
}

export function withSubscription(authFile: string, env: NodeJS.ProcessEnv): Pick<Provider, 'authorize' | 'renew'> {
  let sent = '';
  return {
    async authorize({ headers }) {
      // Read anew each time, since another turn or the user's own Codex may have renewed it.
      const current = (): string => readAuth(authFile).tokens?.access_token ?? '';
      if ((claimsOf(current()).exp ?? Infinity) * 1000 < Date.now() + RENEWS_WITHIN)
        await renew(authFile, current(), env);
      sent = current();
      headers.authorization = `Bearer ${sent}`;
    },
    renew: () => renew(authFile, sent, env),
  };
}

/** A refresh token works once, so renewals take turns. False if the account must log in again. */
async function renew(authFile: string, stale: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  using _ = await waitForLock(`${authFile}.lock`, deadlineIn(120_000));
  const auth = readAuth(authFile);
  if (!auth.tokens) return false;
  if (auth.tokens.access_token !== stale) return true;
  const response = await fetchThroughProxy(env)(
    env.CODEX_REFRESH_TOKEN_URL_OVERRIDE || 'https://auth.openai.com/oauth/token',
    {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        client_id: CLIENT_ID,
        grant_type: 'refresh_token',
        refresh_token: auth.tokens.refresh_token,
      }),
      signal: deadlineIn(60_000),
    },
  );
  if (response.status === 400 || response.status === 401) return false;
  if (!response.ok) throw new Denial(502, `The subscription's token could not be renewed: status ${response.status}.`);
  const tokens = { ...auth.tokens, ...renewalSchema.parse(await response.json()) };
  // In place, so that a link and the file's mode stay.
  fs.writeFileSync(authFile, JSON.stringify({ ...auth, tokens, last_refresh: new Date() }, null, 2), { flush: true });
  return true;
}

function claimsOf(token: string): z.infer<typeof claimsSchema> {
  return claimsSchema.parse(
    attempt(() => JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()))[1],
  );
}
