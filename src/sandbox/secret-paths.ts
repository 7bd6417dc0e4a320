// What stays hidden although a folder around it is opened, as when the settings open the whole home.
import path from 'node:path';
import { compact } from 'es-toolkit';
import { type Project, resolvePath } from '../config/project.ts';
import { entriesIn } from '../support/paths.ts';
import { configHome, dataHome } from '../toolchains/toolchain.ts';

const IN_HOME = `.ssh .gnupg .netrc .git-credentials .git-credential-cache .aws .azure .kube .docker .pypirc
  .gem/credentials .codex .claude .claude.json`.split(/\s+/);
const IN_CONFIG = ['gh', 'hub', 'tea', 'gcloud', 'git/credentials'];
/** An Actions runner keeps each step's script and git's credentials in RUNNER_TEMP. */
const VARIABLES =
  'CODEX_HOME CLAUDE_CONFIG_DIR GH_CONFIG_DIR SSH_AUTH_SOCK RUNNER_TEMP GOOGLE_APPLICATION_CREDENTIALS NETRC'.split(
    ' ',
  );
/** Root could read these. */
const IN_SYSTEM = `/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/letsencrypt /etc/credstore
  /etc/apt/auth.conf /etc/apt/auth.conf.d /etc/environment /etc/kubernetes /etc/rancher /etc/wireguard
  /etc/NetworkManager/system-connections`.split(/\s+/);
/** A read-only socket still answers. The desktop's keyring is under /run/user, and the others can start any program. */
const SOCKETS = ['user', 'dbus', 'systemd/private', 'docker.sock', 'containerd', 'podman'].map(
  (name) => `/run/${name}`,
);

/** The user's credentials and every agent's login. */
export function secretPaths(project: Project): string[] {
  const { env } = project;
  const { rotation, roles, agents: configured } = project.settings;
  const agents = compact([...rotation, ...Object.values(roles), ...Object.keys(configured)]);
  return resolveAll(project, [
    ...IN_HOME.map((file) => `~/${file}`),
    ...IN_CONFIG.map((file) => `${configHome(env)}/${file}`),
    `${env.XDG_CACHE_HOME || '~/.cache'}/git/credential`,
    `${dataHome(env)}/keyrings`,
    `${dataHome(env)}/gem/credentials`,
    ...IN_SYSTEM,
    ...entriesIn('/etc/ssh').flatMap(({ name }) => (name.endsWith('_key') ? path.join('/etc/ssh', name) : [])),
    ...SOCKETS,
    /^unix:\/\/(.+)/.exec(env.DOCKER_HOST ?? '')?.[1],
    ...VARIABLES.map((name) => env[name]),
    ...agents.flatMap((agent) => stateOf(project, agent)),
  ]);
}

/** The folders that an agent may write. One that is started by its name gets the folders that bear it. */
export function stateOf(project: Project, agent: string): string[] {
  const { command, state } = project.settings.agents[agent] ?? {};
  const stateHome = project.env.XDG_STATE_HOME || '~/.local/state';
  const usual = [`~/.${agent}`, `${dataHome(project.env)}/${agent}`, `${stateHome}/${agent}`];
  // Codex and Claude get none, so that one turn cannot leave instructions for the next.
  return resolveAll(project, state ?? (command || ['codex', 'claude'].includes(agent) ? [] : usual));
}

export function resolveAll({ root, env }: Project, files: (string | undefined)[]): string[] {
  return files.flatMap((file) => (file ? resolvePath(root, env, file) : []));
}
