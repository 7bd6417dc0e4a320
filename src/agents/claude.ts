// Claude Code's login and model. Of the user's settings.json only these apply: its hooks and allow rules are for
// a person at a terminal, and would run a change's code in the reviewer's turn.
import path from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { homeOf } from '../config/project.ts';
import { allowedEnvironment } from '../exec/environment.ts';
import { configHome, createFolder } from '../exec/sandbox-paths.ts';
import { deadlineIn } from '../support/clock.ts';
import { Refusal } from '../support/errors.ts';
import { rememberSecret, rememberSecretsIn } from '../support/mask.ts';
import { oneLine } from '../support/text.ts';
import { type Login, type LoginRequest, readSettings, rememberSecretsInFile } from './login.ts';

/** Half a minute of them, as Codex has. By default it tries for three minutes, even with a key that is refused. */
const OWN_RETRIES = '6';

/** By the variable that selects it. */
const CLOUDS: Record<string, { variables: string[]; files(env: NodeJS.ProcessEnv): (string | undefined)[] }> = {
  CLAUDE_CODE_USE_BEDROCK: { variables: ['AWS_*'], files: (env) => [`${homeOf(env)}/.aws`] },
  CLAUDE_CODE_USE_FOUNDRY: { variables: ['AZURE_*'], files: (env) => [`${homeOf(env)}/.azure`] },
  CLAUDE_CODE_USE_VERTEX: {
    variables: ['CLOUD_ML_REGION', 'VERTEX_*', 'GOOGLE_{APPLICATION_CREDENTIALS,CLOUD_*}', 'GCLOUD_PROJECT'],
    files: (env) => [`${configHome(env)}/gcloud`, env.GOOGLE_APPLICATION_CREDENTIALS],
  },
};

const settingsSchema = z.object({
  env: z.record(z.string(), z.coerce.string()).default({}),
  apiKeyHelper: z.string().optional(),
  model: z.string().optional(),
});

export async function claudeLogin({ project, variables, model }: LoginRequest): Promise<Login> {
  const { CLAUDE_CONFIG_DIR: chosen } = project.env;
  const home = path.resolve(chosen || path.join(homeOf(project.env), '.claude'));
  const settingsFile = path.join(home, 'settings.json');
  const credentials = path.join(home, '.credentials.json');
  const account = path.join(chosen ? home : path.dirname(home), '.claude.json');
  createFolder(home);
  const settings = readSettings(settingsFile, JSON.parse, settingsSchema);
  for (const file of [credentials, account]) rememberSecretsInFile(file);
  rememberSecretsIn(settings.env);

  const all = { ...project.env, ...settings.env };
  const clouds = Object.entries(CLOUDS).flatMap(([name, cloud]) =>
    /^(?:1|true)$/i.test(all[name] ?? '') ? cloud : [],
  );
  const names = [...variables, ...Object.keys(settings.env), ...clouds.flatMap((cloud) => cloud.variables)];
  const env = allowedEnvironment({ ...project, env: all }, names);
  const hasKey = env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN;
  const key = settings.apiKeyHelper && !hasKey && (await askHelper(settings.apiKeyHelper, all, settingsFile));
  return {
    env: {
      ...env,
      // Claude Code sends a helper's key in both headers.
      ...(key && { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: key }),
      ...(chosen && { CLAUDE_CONFIG_DIR: home }),
      ANTHROPIC_MODEL: model ?? env.ANTHROPIC_MODEL ?? settings.model,
      CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? OWN_RETRIES,
      // Nobody is there to read a suggested next prompt.
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
    },
    access: {
      // The rest of its folder is empty in each turn. Claude Code can renew a subscription in place.
      writable: [credentials],
      readable: [account, ...clouds.flatMap((cloud) => cloud.files(env).flatMap((file) => file ?? []))],
    },
  };
}

/** Outside the sandbox, since helpers tend to ask a keyring or a password store. */
async function askHelper(command: string, env: NodeJS.ProcessEnv, settingsFile: string): Promise<string> {
  const options = { cwd: homeOf(env), env, extendEnv: false, stdin: 'ignore', reject: false } as const;
  const { failed, stdout, stderr } = await execa('sh', ['-c', command], {
    ...options,
    cancelSignal: deadlineIn(60_000),
  });
  const key = stdout.trim();
  rememberSecret(key);
  if (key && !failed) return key;
  throw new Refusal(
    `The apiKeyHelper in ${settingsFile} gave no key. ${oneLine(stderr)}`.trim(),
    'Make it print a key without asking questions, or set ANTHROPIC_API_KEY.',
  );
}
