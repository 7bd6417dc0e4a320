// Which agents there are, and what each may do in each role.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { createAgentRegistry } from 'acpx/agent-registry';
import { constantCase, uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import type { Settings } from '../config/schema.ts';
import { allowedEnvironment } from '../exec/environment.ts';
import type { Role } from '../journal/spending.ts';
import { Refusal } from '../support/errors.ts';
import { claudeLogin } from './claude.ts';
import { codexLogin } from './codex.ts';
import type { Login, LoginRequest } from './login.ts';

export interface Profile {
  /** The command line that starts it as an ACP agent. */
  command: string;
  /** The agent's own modes. The default modes of Codex and Claude both write without asking. */
  modes?: { sandboxed: string; unsandboxed: string; reviewing: string };
  /** An agent that confines its own commands: the arguments that try this out, and the mode that does without. */
  ownSandbox?: { test: string; offMode: string };
  /** Arguments that make it say whether it has a login, for an agent that opens a session without one. */
  loginTest?: string;
  /** Whether acpx is to select the model. It refuses names that the agent does not list. */
  modelByFlag?: boolean;
  variables: string[];
  login(request: LoginRequest): Promise<Login>;
  loginRemedy: string;
}

const BUILT_IN: (Omit<Profile, 'command'> & { name: string; adapter: string })[] = [
  {
    name: 'codex',
    adapter: '@agentclientprotocol/codex-acp',
    modes: { sandboxed: 'agent-full-access', unsandboxed: 'workspace-write', reviewing: 'read-only' },
    ownSandbox: { test: 'cli sandbox -- true', offMode: 'agent-full-access' },
    variables: ['OPENAI_*', 'CODEX_*'],
    login: codexLogin,
    loginRemedy: 'Log in with `codex login`, or set OPENAI_API_KEY.',
  },
  {
    name: 'claude',
    adapter: '@agentclientprotocol/claude-agent-acp',
    modes: { sandboxed: 'default', unsandboxed: 'default', reviewing: 'default' },
    loginTest: '--cli auth status',
    variables: ['ANTHROPIC_*', 'CLAUDE_*'],
    login: claudeLogin,
    loginRemedy: 'Log in with `claude auth login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.',
  },
];

/** Throws a Refusal for an agent that cannot be started. */
export function profileOf(settings: Settings, agent: string): Profile {
  const command = settings.agents[agent]?.command;
  const builtIn = BUILT_IN.find(({ name }) => name === agent);
  if (builtIn && !command)
    return { ...builtIn, command: quote([process.execPath, scriptOf(builtIn.adapter, 'dist/index.js')]) };
  return {
    command: command ?? installedCommand(agent),
    modelByFlag: true,
    variables: builtIn?.variables ?? [`${constantCase(agent)}_*`],
    login: async ({ project, variables }) => ({
      env: allowedEnvironment(project, variables),
      access: { writable: [], readable: [] },
    }),
    loginRemedy: `Log in with that agent, and list any variable that it needs under agents.${agent}.env.`,
  };
}

export function agentFor({ rotation, roles }: Settings, role: Role, round: number): string {
  const fixed = role === 'reviewer' ? roles.reviewer : roles.implementer;
  return fixed ?? (rotation[(round - (role === 'reviewer' ? 0 : 1)) % rotation.length] as string);
}

/** The agents that will get a turn. */
export function agentNames(settings: Settings): string[] {
  const rounds = settings.rotation.map((_, index) => index + 1);
  return uniq(
    rounds.flatMap((round) => [agentFor(settings, 'implementer', round), agentFor(settings, 'reviewer', round)]),
  );
}

/** Throws a Refusal for an agent that cannot be started. */
export function requireAgents(settings: Settings): void {
  for (const name of agentNames(settings)) profileOf(settings, name);
}

export function scriptOf(packageName: string, script: string): string {
  const folders = createRequire(import.meta.url).resolve.paths(packageName) ?? [];
  const found = folders.map((folder) => path.join(folder, packageName, script)).find((file) => fs.existsSync(file));
  if (!found) throw new Refusal(`${packageName} is not installed.`, 'Install autoresearch again.');
  return fs.realpathSync(found);
}

/** Only what is installed: acpx itself would fetch some agents with npx, in a checkout whose .npmrc says from where. */
function installedCommand(agent: string): string {
  const registry = createAgentRegistry({ resolvePackageRoot: () => undefined });
  const known = registry.list().filter((name) => registry.inspect(name));
  const launch = known.includes(agent) ? registry.inspect(agent)?.launch : undefined;
  if (launch?.kind === 'installed') return quote(launch.argv);
  const byHand = `set agents.${agent}.command to the command line that starts it as an ACP agent.`;
  if (!launch)
    throw new Refusal(`There is no agent named ${agent}.`, `Use one of ${known.sort().join(', ')}, or ${byHand}`);
  const missing = launch.requirements.map(({ name }) => name).join(' and ');
  throw new Refusal(`The agent ${agent} needs ${missing}, which is not on PATH.`, `Install it, or ${byHand}`);
}
