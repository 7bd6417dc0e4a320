// What Codex's and Claude's logins have in common.

import { pickBy } from 'es-toolkit';
import { execa } from 'execa';
import * as z from 'zod';
import { homeOf, type Project } from '../config/project.ts';
import type { Gateway } from '../sandbox/gateway.ts';
import type { Access } from '../sandbox/sandbox.ts';
import { deadlineIn } from '../support/clock.ts';
import { explain, Refusal } from '../support/errors.ts';
import { matcher } from '../support/globs.ts';
import { isSecretName, mask, rememberCredential } from '../support/mask.ts';
import { oneLine, readTextIfAny } from '../support/text.ts';

const ALSO_SECRET = /_HEADERS$|_CLIENT_(?:CERT|KEY)|^(?:AWS|AZURE)_(?!(?:DEFAULT_)?REGION$)/;

export interface LoginRequest {
  project: Project;
  /** The names or globs of the agent's own environment variables. */
  variables: string[];
  model: string | undefined;
  /** Those of them that the settings list for it. They are passed as they are, secret or not. */
  listed: string[];
  isSandboxed: boolean;
  /** The agent can reach it, and it is closed when the agent has ended. */
  openGateway: typeof Gateway.open;
}

/** What an agent needs to reach its model as the user does. In the sandbox, it lacks the keys that the gateway adds. */
export interface Login {
  env: NodeJS.ProcessEnv;
  access: Access;
  /** When the login that it was given stops working. A new attempt gets a fresh one. */
  expires?: number | undefined;
}

/** `env` for the sandbox: without the secrets that the user has not asked to pass. */
export function withoutKeys(env: NodeJS.ProcessEnv, { project, listed }: LoginRequest): NodeJS.ProcessEnv {
  const isAskedFor = matcher([...project.settings.env.pass, ...listed]);
  return pickBy(
    env,
    (_, name) => isAskedFor(String(name)) || !(isSecretName(String(name)) || ALSO_SECRET.test(String(name))),
  );
}

/** Runs a command that prints a key. Outside the sandbox, since such commands tend to ask a keyring or a password store. */
export async function askForKey(
  command: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ key: string } | { failure: string }> {
  const [file = '', ...args] = command;
  const options = { cwd: homeOf(env), env, extendEnv: false, stdin: 'ignore', reject: false } as const;
  const {
    failed,
    stdout = '',
    stderr,
    code,
  } = await execa(file, args, { ...options, cancelSignal: deadlineIn(60_000) });
  const key = stdout.trim();
  rememberCredential(key);
  return key && !failed
    ? { key }
    : { failure: code === 'ENOENT' ? `${file} is not installed.` : oneLine(stderr ?? '') };
}

/** For a base URL from the user's settings. */
export function requireUrl(url: string, setting: string): string {
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  throw new Refusal(`${setting} is not an address: ${mask(url)}`, 'Write it as https://host/path, or unset it.');
}

/** One of the agent's own settings files, which may be absent or empty. */
export function readSettings<Value>(file: string, parse: (text: string) => unknown, schema: z.ZodType<Value>): Value {
  const text = readTextIfAny(file)?.trim();
  try {
    return schema.parse(text ? parse(text) : {});
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : explain(error).split('\n')[0];
    throw new Refusal(`${file} is invalid: ${problem}`, 'Correct it and run again.');
  }
}

/** Without the sandbox an agent can read its own login, and might print it. */
export function rememberSecretsInFile(file: string): void {
  const fields = (readTextIfAny(file) ?? '').matchAll(/"(\w+)":\s*"([^"]+)"/g);
  for (const [, name = '', value = ''] of fields) if (/(?:token|api_?key)$/i.test(name)) rememberCredential(value);
}
