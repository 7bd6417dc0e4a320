import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { up } from 'empathic/find';
import { Refusal } from '../support/errors.ts';
import { rememberSecretsIn } from '../support/mask.ts';
import { digest } from '../support/text.ts';
import type { Settings } from './schema.ts';
import { type Layer, loadSettings } from './settings.ts';

/** The user's repository, with the settings and environment that the command started with. */
export interface Project {
  root: string;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  logsDir: string;
  /** Outside the repository: this project's workspaces, caches and locks. */
  stateDir: string;
}

export function openProject(directory: string, env: NodeJS.ProcessEnv, flags: Layer[] = []): Project {
  rememberSecretsIn(env);
  const root = findRoot(directory);
  const settings = loadSettings(root, env, flags);
  const name = `${path.basename(root).replace(/[^\w.-]+/g, '-')}-${digest(root).slice(0, 10)}`;
  const stateHome = env.XDG_STATE_HOME || path.join(homeOf(env), '.local/state');
  const stateDir = path.join(stateHome, 'autoresearch', name);
  return { root, settings, env, logsDir: resolvePath(root, env, settings.logsDir), stateDir };
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || os.homedir();
}

/** A path from the settings: absolute, under `~`, or relative to the repository. */
export function resolvePath(root: string, env: NodeJS.ProcessEnv, file: string): string {
  const expanded = file.replace(/^~(?=\/|$)/, () => homeOf(env));
  return path.resolve(root, expanded);
}

export function findRoot(directory: string): string {
  const gitDir = fs.existsSync(directory) && up('.git', { cwd: fs.realpathSync(directory) });
  if (gitDir) return path.dirname(gitDir);
  throw new Refusal(
    `${path.resolve(directory)} is not in a git repository.`,
    'Run autoresearch inside your project, or name it with --project DIR.',
  );
}
