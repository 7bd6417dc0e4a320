// What Codex's and Claude's logins have in common.
import * as z from 'zod';
import type { Project } from '../config/project.ts';
import type { Access } from '../exec/sandbox.ts';
import { explain, Refusal } from '../support/errors.ts';
import { rememberSecret } from '../support/mask.ts';
import { readTextIfAny } from '../support/text.ts';

export interface LoginRequest {
  project: Project;
  /** The names or globs of the agent's own environment variables. */
  variables: string[];
  model: string | undefined;
  /** In the sandbox, a name that no turn beside this one has. */
  sandboxName: string | undefined;
}

/** What an agent needs to reach its model as the user does. */
export interface Login {
  env: NodeJS.ProcessEnv;
  access: Required<Access>;
  /** To be disposed of when the agent has ended. */
  held?: Disposable | undefined;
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

/** An agent can read its own login, and might print it. */
export function rememberSecretsInFile(file: string): void {
  const fields = (readTextIfAny(file) ?? '').matchAll(/"(\w+)":\s*"([^"]+)"/g);
  for (const [, name = '', value = ''] of fields) if (/(?:token|api_?key)$/i.test(name)) rememberSecret(value);
}
