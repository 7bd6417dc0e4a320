// A subscription's token is for Claude Code alone to send, so the gateway does not add it to requests. Claude Code gets
// it once, through a pipe, and closes its own memory to other processes. No file or variable in the sandbox holds it.
import os from 'node:os';
import path from 'node:path';
import { attempt, compact } from 'es-toolkit';
import { execa } from 'execa';
import * as z from 'zod';
import type { Gateway } from '../../sandbox/gateway.ts';
import { deadlineIn } from '../../support/clock.ts';
import { hostPatternOf } from '../../support/hosts.ts';
import { rememberCredential } from '../../support/mask.ts';
import { readTextIfAny } from '../../support/text.ts';
import { askForKey, type Login } from '../login.ts';
import { anthropicUrl } from './providers.ts';

/** Claude Code renews a token this long before it expires, and no earlier. */
const RENEWS_WITHIN = 5 * 60_000;
/** It needs a login and calls no model. */
const RENEWING_COMMAND = [
  '--print',
  '/usage',
  '--setting-sources',
  '',
  '--strict-mcp-config',
  '--no-session-persistence',
];

const credentialsSchema = z.object({
  claudeAiOauth: z.object({
    accessToken: z.string(),
    refreshToken: z.string().nullish(),
    expiresAt: z.number().nullish(),
    subscriptionType: z.string().nullish(),
    rateLimitTier: z.string().nullish(),
  }),
});
type Subscription = z.infer<typeof credentialsSchema>['claudeAiOauth'];

interface Installed {
  /** The user's Claude folder. */
  home: string;
  program: string;
  env: NodeJS.ProcessEnv;
}

/** Nothing if there is no subscription. */
export async function handOverSubscription(gateway: Gateway, claude: Installed): Promise<Login | undefined> {
  const { CLAUDE_CODE_OAUTH_TOKEN: given, ANTHROPIC_CUSTOM_HEADERS } = claude.env;
  const found: Subscription | undefined = given ? { accessToken: given } : await freshSubscription(claude);
  if (!found) return undefined;
  return {
    env: {
      AUTORESEARCH_CLAUDE_LOGIN: gateway.offerOnce(found.accessToken),
      AUTORESEARCH_NODE: process.execPath,
      CLAUDE_CODE_SUBSCRIPTION_TYPE: found.subscriptionType ?? undefined,
      CLAUDE_CODE_RATE_LIMIT_TIER: found.rateLimitTier ?? undefined,
      ANTHROPIC_CUSTOM_HEADERS,
    },
    access: { hosts: compact([hostPatternOf(anthropicUrl(claude.env))]) },
    expires: found.expiresAt && found.expiresAt > Date.now() ? found.expiresAt : undefined,
  };
}

/** Claude Code renews it itself, outside the sandbox and in no project. */
async function freshSubscription(claude: Installed): Promise<Subscription | undefined> {
  const saved = await readSubscription(claude);
  if (!saved?.expiresAt || saved.expiresAt > Date.now() + RENEWS_WITHIN) return saved;
  await execa(claude.program, RENEWING_COMMAND, {
    cwd: os.tmpdir(),
    env: claude.env,
    extendEnv: false,
    stdio: 'ignore',
    reject: false,
    cancelSignal: deadlineIn(60_000),
  });
  return readSubscription(claude);
}

async function readSubscription({ home, env }: Installed): Promise<Subscription | undefined> {
  const inKeychain =
    process.platform === 'darwin' &&
    !env.CLAUDE_CONFIG_DIR &&
    (await askForKey(['/usr/bin/security', 'find-generic-password', '-s', 'Claude Code-credentials', '-w'], env));
  const text = inKeychain && 'key' in inKeychain ? inKeychain.key : readTextIfAny(path.join(home, '.credentials.json'));
  const found = attempt(() => credentialsSchema.parse(JSON.parse(text ?? '')))[1]?.claudeAiOauth;
  for (const secret of compact([found?.accessToken, found?.refreshToken])) rememberCredential(secret);
  return found;
}
