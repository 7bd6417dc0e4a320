// How each agent is started and confined.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { constantCase, uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import type { Role } from '../archive/spending.ts';
import { homeOf, type Project } from '../config/project.ts';
import type { Settings } from '../config/schema.ts';
import { Refusal } from '../support/errors.ts';
import { allowedEnvironment } from '../workspace/environment.ts';
import type { Access } from '../workspace/sandbox.ts';

interface Permissions {
  /** The agent's own mode. The default modes of Codex and Claude both write without asking. */
  mode?: string;
  /** How acpx answers whatever the agent does ask. */
  approval: '--approve-all' | '--approve-reads';
}

interface Profile {
  adapter?: string;
  writing: Permissions;
  reviewing: Permissions;
  variables: string[];
  /** Under the home folder. */
  state: string[];
  login: string;
  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

const CODEX: Profile = {
  adapter: '@agentclientprotocol/codex-acp',
  writing: { mode: 'agent-full-access', approval: '--approve-all' },
  reviewing: { mode: 'read-only', approval: '--approve-reads' },
  variables: ['OPENAI_*', 'CODEX_*'],
  state: ['.codex'],
  login: 'Log in with `codex login`, or set OPENAI_API_KEY.',
  environment: (env) => (env.OPENAI_API_KEY ? { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' } : {}),
};

const CLAUDE: Profile = {
  adapter: '@agentclientprotocol/claude-agent-acp',
  writing: { mode: 'default', approval: '--approve-all' },
  reviewing: { mode: 'default', approval: '--approve-reads' },
  variables: ['ANTHROPIC_*', 'CLAUDE_*'],
  state: ['.claude', '.claude.json'],
  login: 'Log in with `claude /login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.',
  environment: () => ({ CLAUDE_CODE_MAX_RETRIES: '0' }),
};

const PLAIN: Profile = {
  writing: { approval: '--approve-all' },
  reviewing: { approval: '--approve-reads' },
  variables: ['{OPENAI,ANTHROPIC,GEMINI,OPENROUTER}_{API_KEY,BASE_URL}'],
  state: [],
  login: 'Log in with that agent, and list any variable that it needs under agents.<name>.env.',
  environment: () => ({}),
};

const BUILT_IN = new Map<string, Profile>([
  ['codex', CODEX],
  ['claude', CLAUDE],
]);

export interface Launch extends Permissions {
  command: string;
  model: string | undefined;
  env: NodeJS.ProcessEnv;
  access: Access;
}

export function launchOf(project: Project, agent: string, role: Role): Launch {
  const own = project.settings.agents[agent];
  const profile = profileOf(project.settings, agent);
  const env = allowedEnvironment(project, [...profile.variables, ...(own?.env ?? [])]);
  const state = profile.state.map((file) => path.join(homeOf(env), file));
  fs.mkdirSync(state[0] ?? homeOf(env), { recursive: true });
  return {
    ...(role === 'reviewer' ? profile.reviewing : profile.writing),
    command: own?.command ?? quote([process.execPath, scriptOf(profile.adapter as string, 'dist/index.js')]),
    model: project.env[`AGENT_MODEL_${constantCase(agent)}`] || project.env.AGENT_MODEL || own?.model,
    env: { ...env, ...profile.environment(env) },
    access: { writable: state },
  };
}

export function loginRemedy(settings: Settings, agent: string): string {
  return profileOf(settings, agent).login;
}

export function agentFor({ rotation, roles }: Settings, role: Role, round: number): string {
  const fixed = role === 'reviewer' ? roles.reviewer : roles.implementer;
  return fixed ?? (rotation[(round - (role === 'reviewer' ? 0 : 1)) % rotation.length] as string);
}

/** The agents that will get a turn. Throws a Refusal for one that cannot be started. */
export function agentsInUse(settings: Settings): string[] {
  const rounds = settings.rotation.map((_, index) => index + 1);
  const names = uniq(
    rounds.flatMap((round) => [agentFor(settings, 'implementer', round), agentFor(settings, 'reviewer', round)]),
  );
  for (const name of names) profileOf(settings, name);
  return names;
}

export function scriptOf(packageName: string, script: string): string {
  const folders = createRequire(import.meta.url).resolve.paths(packageName) ?? [];
  const found = folders.map((folder) => path.join(folder, packageName, script)).find((file) => fs.existsSync(file));
  if (!found) throw new Refusal(`${packageName} is not installed.`, 'Install autoresearch again.');
  return fs.realpathSync(found);
}

function profileOf(settings: Settings, agent: string): Profile {
  const profile = settings.agents[agent]?.command ? PLAIN : BUILT_IN.get(agent);
  if (profile) return profile;
  throw new Refusal(
    `There is no agent named ${agent}.`,
    `Use codex or claude, or set agents.${agent}.command to the command line that starts it as an ACP agent.`,
  );
}
