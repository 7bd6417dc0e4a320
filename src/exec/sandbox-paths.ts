// The places on a developer's machine that the sandbox opens or hides.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, compact } from 'es-toolkit';
import which from 'which';
import { homeOf, type Project, resolvePath } from '../config/project.ts';

type Env = NodeJS.ProcessEnv;

/** By the program that uses them. Downloads and build output only: a tool's settings can run commands later. */
const CACHES: Record<string, (env: Env) => string[]> = {
  sh: (env) => [env.XDG_CACHE_HOME || '~/.cache'],
  npm: (env) => [env.npm_config_cache || env.NPM_CONFIG_CACHE || '~/.npm'],
  corepack: (env) => [env.COREPACK_HOME ?? ''],
  // The last two hold the version that packageManager pins. By Node, since Corepack and npx run it from outside PATH.
  node: (env) =>
    ['store', '.tools', 'package-manager-store'].map(
      (folder) => `${env.PNPM_HOME || `${dataHome(env)}/pnpm`}/${folder}`,
    ),
  yarn: (env) => [env.YARN_CACHE_FOLDER || '~/.yarn/berry'],
  bun: (env) => [`${env.BUN_INSTALL || '~/.bun'}/install/cache`],
  go: (env) => [`${env.GOPATH?.split(path.delimiter)[0] || '~/go'}/pkg`, env.GOMODCACHE ?? '', env.GOCACHE ?? ''],
  uv: (env) => [env.UV_PYTHON_INSTALL_DIR || `${dataHome(env)}/uv/python`, env.UV_CACHE_DIR ?? ''],
  python3: (env) => [env.PIP_CACHE_DIR ?? '', env.POETRY_CACHE_DIR ?? ''],
  bundle: (env) => [env.BUNDLE_USER_CACHE || `${env.BUNDLE_USER_HOME || '~/.bundle'}/cache`, env.GEM_SPEC_CACHE ?? ''],
  cmake: (env) => [env.CPM_SOURCE_CACHE ?? ''],
  ccache: (env) => [env.CCACHE_DIR ?? ''],
  cargo: (env) => ['registry', 'git'].map((folder) => `${env.CARGO_HOME || '~/.cargo'}/${folder}`),
  // Gradle writes all over its folder, and cannot be held to less.
  java: (env) => ['~/.m2/repository', '~/.m2/wrapper', env.GRADLE_USER_HOME || '~/.gradle'],
};

const CREDENTIALS =
  '.ssh .gnupg .netrc .git-credentials .git-credential-cache .aws .azure .kube .gem/credentials'.split(' ');
const CREDENTIALS_IN_CONFIG = ['gh', 'hub', 'tea', 'gcloud', 'git/credentials'];
const LOGINS = ['~/.codex', '~/.claude', '~/.claude.json'];
const LOGIN_VARIABLES = ['CODEX_HOME', 'CLAUDE_CONFIG_DIR'];
/** An Actions runner keeps each step's script and git's credentials in RUNNER_TEMP. */
const CREDENTIAL_VARIABLES = ['GH_CONFIG_DIR', 'SSH_AUTH_SOCK', 'RUNNER_TEMP', 'GOOGLE_APPLICATION_CREDENTIALS'];
/** A read-only socket still answers. The desktop's keyring is under /run/user, and the others can start any program. */
const SOCKETS_IN_RUN = ['user', 'dbus', 'systemd/private', 'docker.sock', 'containerd', 'podman'];
const SOCKETS = [...SOCKETS_IN_RUN.map((name) => `/run/${name}`), '~/.docker/run', '~/.docker/desktop'];

/** Creates those of installed programs, which cannot do it themselves once the home folder is read-only. */
export function openCaches(project: Project): string[] {
  return Object.entries(CACHES).flatMap(([program, foldersIn]) => {
    const named = foldersIn(project.env).filter((folder) => /^[~/]/.test(folder));
    const folders = resolveAll(project, named);
    if (isInstalled(program, project)) folders.forEach(createFolder);
    return folders;
  });
}

/**
 * Empty folders that a command may write, and whose content ends with it. Yarn 1 warns at every script unless it can
 * write its folder of global programs, and what is put there for good could be run outside the sandbox.
 */
export function openThrowaways(project: Project): string[] {
  const folders = isInstalled('yarn', project) ? resolveAll(project, ['~/.yarn/bin']) : [];
  folders.forEach(createFolder);
  return folders.filter((folder) => attempt(() => fs.readdirSync(folder))[1]?.length === 0);
}

/** The user's credentials and every agent's login. */
export function secretPaths(project: Project): string[] {
  const { env } = project;
  const { rotation, roles, agents: configured } = project.settings;
  const agents = ['codex', 'claude', ...rotation, ...Object.values(roles), ...Object.keys(configured)];
  return resolveAll(project, [
    ...CREDENTIALS.map((file) => `~/${file}`),
    ...CREDENTIALS_IN_CONFIG.map((file) => `${configHome(env)}/${file}`),
    `${env.XDG_CACHE_HOME || '~/.cache'}/git/credential`,
    `${dataHome(env)}/keyrings`,
    `${dataHome(env)}/gem/credentials`,
    ...SOCKETS,
    /^unix:\/\/(.+)/.exec(env.DOCKER_HOST ?? '')?.[1],
    ...CREDENTIAL_VARIABLES.map((name) => env[name]),
    ...LOGINS,
    ...LOGIN_VARIABLES.map((name) => env[name]),
    ...compact(agents).flatMap((agent) => stateOf(project, agent)),
  ]);
}

/** The folders that an agent may write. One that is started by its name gets the folders that bear it. */
export function stateOf(project: Project, agent: string): string[] {
  const { command, state } = project.settings.agents[agent] ?? {};
  const stateHome = project.env.XDG_STATE_HOME || '~/.local/state';
  const usual = [`~/.${agent}`, `${dataHome(project.env)}/${agent}`, `${stateHome}/${agent}`];
  // Codex and Claude get single files instead, so that one turn cannot leave instructions for the next.
  return resolveAll(project, state ?? (command || ['codex', 'claude'].includes(agent) ? [] : usual));
}

/** Where a user may not write, the tool that wants the folder will say so itself. */
export function createFolder(folder: string): void {
  attempt(() => fs.mkdirSync(folder, { recursive: true }));
}

export function configHome(env: Env): string {
  return env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config');
}

function isInstalled(program: string, { env }: Project): boolean {
  return which.sync(program, { nothrow: true, path: env.PATH }) !== null;
}

function dataHome(env: Env): string {
  return env.XDG_DATA_HOME || '~/.local/share';
}

function resolveAll({ root, env }: Project, files: (string | undefined)[]): string[] {
  return files.flatMap((file) => (file ? resolvePath(root, env, file) : []));
}
