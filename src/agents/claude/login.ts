// Claude Code's login and model. Of the user's settings.json only these apply: its hooks and allow rules are for
// a person at a terminal, and would run a change's code in the reviewer's turn.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { homeOf } from '../../config/project.ts';
import { allowedEnvironment } from '../../sandbox/environment.ts';
import { programsAround } from '../../sandbox/programs.ts';
import { mergeAccess } from '../../sandbox/sandbox.ts';
import { Refusal } from '../../support/errors.ts';
import { rememberSecretsIn } from '../../support/mask.ts';
import { bundled } from '../../support/package.ts';
import { adapterOf } from '../download.ts';
import {
  askForKey,
  type Login,
  type LoginRequest,
  readSettings,
  rememberSecretsInFile,
  withoutKeys,
} from '../login.ts';
import { cloudsIn, throughGateway } from './providers.ts';
import { handOverSubscription } from './subscription.ts';

/** Half a minute of them, as Codex has. By default it tries for three minutes, even with a key that is refused. */
const OWN_RETRIES = '6';

const UNATTENDED = {
  // Nobody is there to read a suggested next prompt.
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
  // A subscription brings the account's connectors, which can send mail or merge a pull request.
  ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  // It would move a slow command to the background, and end its turn to wait for it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
};

const settingsSchema = z.object({
  env: z.record(z.string(), z.coerce.string()).default({}),
  apiKeyHelper: z.string().optional(),
  model: z.string().optional(),
});
const accountSchema = z.object({ primaryApiKey: z.string().optional() });

export async function claudeLogin(request: LoginRequest): Promise<Login> {
  const { project, variables, model } = request;
  const { CLAUDE_CONFIG_DIR: chosen } = project.env;
  const home = path.resolve(chosen || path.join(homeOf(project.env), '.claude'));
  const settingsFile = path.join(home, 'settings.json');
  const accountFile = path.join(chosen ? home : path.dirname(home), '.claude.json');
  const settings = readSettings(settingsFile, JSON.parse, settingsSchema);
  for (const file of [path.join(home, '.credentials.json'), accountFile]) rememberSecretsInFile(file);
  rememberSecretsIn(settings.env);

  const all = { ...project.env, ...settings.env };
  const names = [...variables, ...Object.keys(settings.env), ...cloudsIn(all).flatMap((cloud) => cloud.variables)];
  const given = allowedEnvironment({ ...project, env: all }, names);
  const hasKey = given.ANTHROPIC_API_KEY || given.ANTHROPIC_AUTH_TOKEN;
  const key = settings.apiKeyHelper && !hasKey && (await askHelper(settings.apiKeyHelper, all, settingsFile));
  const program = given.CLAUDE_CODE_EXECUTABLE || (await ownClaude(project.env));
  const env: NodeJS.ProcessEnv = {
    ...given,
    // Claude Code sends a helper's key in both headers.
    ...(key && { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: key }),
    ...(chosen && { CLAUDE_CONFIG_DIR: home }),
    ...UNATTENDED,
    ANTHROPIC_MODEL: model ?? given.ANTHROPIC_MODEL ?? settings.model,
    CLAUDE_CODE_MAX_RETRIES: given.CLAUDE_CODE_MAX_RETRIES ?? OWN_RETRIES,
    BASH_DEFAULT_TIMEOUT_MS: String(project.settings.timeouts.gate),
    BASH_MAX_TIMEOUT_MS: String(project.settings.timeouts.gate),
    CLAUDE_CODE_EXECUTABLE: bundled('config/agents/claude.sh'),
    AUTORESEARCH_CLAUDE: program,
  };
  if (!request.isSandboxed) return { env, access: {} };

  const outside = { ...all, ...env, PATH: all.PATH };
  const gateway = await request.openGateway(outside, identityIn(outside));
  const consoleKey = (): string | undefined => readSettings(accountFile, JSON.parse, accountSchema).primaryApiKey;
  const login: Partial<Login> =
    throughGateway(gateway, outside) ??
    (await handOverSubscription(gateway, { home, program, env: outside })) ??
    throughGateway(gateway, { ...outside, ANTHROPIC_API_KEY: consoleKey() }) ??
    {};
  return {
    ...login,
    // Its own folder is the one in the sandbox's home, which is empty in each turn.
    env: {
      ...withoutKeys(env, request),
      CLAUDE_CONFIG_DIR: undefined,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...login.env,
    },
    access: mergeAccess(programsAround(project, [program]), login.access ?? {}),
  };
}

/** The one that we download. Its adapter knows which build fits this machine. */
async function ownClaude(env: NodeJS.ProcessEnv): Promise<string> {
  const { claudeCliPath } = await import(pathToFileURL(adapterOf(env, 'claude', 'claude-cli.js')).href);
  return claudeCliPath();
}

/** For a provider that asks its clients for a certificate. */
function identityIn(env: NodeJS.ProcessEnv): { cert?: Buffer; key?: Buffer; passphrase?: string | undefined } {
  const {
    CLAUDE_CODE_CLIENT_CERT: cert,
    CLAUDE_CODE_CLIENT_KEY: key,
    CLAUDE_CODE_CLIENT_KEY_PASSPHRASE: passphrase,
  } = env;
  return cert && key ? { cert: fs.readFileSync(cert), key: fs.readFileSync(key), passphrase } : {};
}

async function askHelper(command: string, env: NodeJS.ProcessEnv, settingsFile: string): Promise<string> {
  const answer = await askForKey(['sh', '-c', command], env);
  if ('key' in answer) return answer.key;
  throw new Refusal(
    `The apiKeyHelper in ${settingsFile} gave no key. ${answer.failure}`.trim(),
    'Make it print a key without asking questions, or set ANTHROPIC_API_KEY.',
  );
}
