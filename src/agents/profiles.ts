// Which agents there are, and what each may do in each role.
import { createAgentRegistry } from 'acpx/agent-registry';
import { constantCase, uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import type { Project } from '../config/project.ts';
import type { Settings } from '../config/schema.ts';
import type { Role } from '../journal/spending.ts';
import { Refusal } from '../support/errors.ts';
import { claudeLogin } from './claude/login.ts';
import { codexLogin } from './codex/login.ts';
import { adapterOf, type OwnAgent } from './download.ts';
import type { Login, LoginRequest } from './login.ts';
import { otherLogin } from './other-login.ts';

const ROLES: Role[] = ['implementer', 'reviewer'];

export interface Profile {
  /** The command line that starts it as an ACP agent. */
  command: string;
  /** Codex or Claude Code, as we download it. We know how it reports its login and its failures. */
  builtIn?: OwnAgent;
  /** The agent's own modes: in our sandbox, and for each role without it. The default modes of Codex and Claude both write without asking. */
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

const BUILT_IN: (Omit<Profile, 'command'> & { builtIn: OwnAgent })[] = [
  {
    builtIn: 'codex',
    modes: { sandboxed: 'agent-full-access', unsandboxed: 'workspace-write', reviewing: 'read-only' },
    ownSandbox: { test: 'cli sandbox -- true', offMode: 'agent-full-access' },
    variables: ['OPENAI_*', 'CODEX_*'],
    login: codexLogin,
    loginRemedy: 'Log in with `codex login`, or set OPENAI_API_KEY.',
  },
  {
    builtIn: 'claude',
    modes: { sandboxed: 'default', unsandboxed: 'default', reviewing: 'default' },
    loginTest: '--cli auth status',
    variables: ['ANTHROPIC_*', 'CLAUDE_*'],
    login: claudeLogin,
    loginRemedy: 'Log in with `claude auth login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.',
  },
];

/** Throws a Refusal for an agent that cannot be started. */
export function profileOf({ settings, env }: Project, agent: string): Profile {
  const command = settings.agents[agent]?.command;
  const own = BUILT_IN.find(({ builtIn }) => builtIn === agent);
  if (own && !command) return { ...own, command: quote([process.execPath, adapterOf(env, own.builtIn)]) };
  return {
    command: command ?? installedCommand(agent),
    modelByFlag: true,
    variables: own?.variables ?? [`${constantCase(agent)}_*`],
    login: otherLogin,
    loginRemedy: `Log in with that agent, and list any variable that it needs under agents.${agent}.env.`,
  };
}

/** Whether nothing that the role writes is kept, so that it needs no right to write. */
export function onlyReads(role: Role): boolean {
  return role === 'reviewer' || role === 'planner';
}

/** Where one role is given to an agent, the other role goes round the rest of the rotation, if there is a rest. */
export function agentFor({ rotation, roles }: Settings, role: Role, round: number): string {
  const [fixed, opposite] = onlyReads(role) ? [roles.reviewer, roles.implementer] : [roles.implementer, roles.reviewer];
  const others = role === 'optimizer' ? rotation : rotation.filter((name) => name !== opposite);
  const pool = others.length > 0 ? others : rotation;
  return fixed ?? (pool[(round - (onlyReads(role) ? 0 : 1)) % pool.length] as string);
}

/** A warning for each agent that will review its own work. */
export function selfReviews(settings: Settings): string[] {
  const pairs = settings.rotation.map((_, index) => ROLES.map((role) => agentFor(settings, role, index + 1)));
  const alone = uniq(pairs.flatMap(([implementer, reviewer]) => (implementer === reviewer ? implementer : [])));
  return alone.map(
    (agent) =>
      `${agent} reviews its own work. For a second opinion, name another agent under rotation or roles.reviewer.`,
  );
}

/** The agents that may get a turn. */
export function agentNames(settings: Settings): string[] {
  const roles: Role[] = [...ROLES, 'optimizer'];
  const planned = settings.rotation.flatMap((_, index) => roles.map((role) => agentFor(settings, role, index + 1)));
  return uniq([...planned, ...(settings.retry.takeOver ? settings.rotation : [])]);
}

/** Throws a Refusal for an agent that cannot be started. */
export function requireAgents(project: Project): void {
  for (const name of agentNames(project.settings)) profileOf(project, name);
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
