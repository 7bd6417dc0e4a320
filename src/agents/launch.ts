// How one agent is started for one role: its mode, environment and paths.

import fs from 'node:fs';
import path from 'node:path';
import { attempt, compact, constantCase, range } from 'es-toolkit';
import { parse, quote } from 'shell-quote';
import which from 'which';
import type { Project } from '../config/project.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Role } from '../journal/spending.ts';
import { allowedEnvironment } from '../sandbox/environment.ts';
import { Gateway } from '../sandbox/gateway.ts';
import { programsAround } from '../sandbox/programs.ts';
import { type Access, mergeAccess } from '../sandbox/sandbox.ts';
import { stateOf } from '../sandbox/secret-paths.ts';
import type { OkOrReason } from '../support/errors.ts';
import { bundled } from '../support/package.ts';
import { oneLine } from '../support/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Login } from './login.ts';
import { onlyReads, type Profile, profileOf } from './profiles.ts';

export const ACPX: string = bundled('dist/acpx/cli.js');
export const START_DEADLINE: number = 120_000;
/** acpx queues all that we have not read yet in memory, and dies of it under a flood of output. */
const WAIT_FOR_READER = 'data:text/javascript,process.stdout._handle.setBlocking(true)';
/** If we are killed, the agent must not go on spending. acpx's own --timeout would count the time that a machine sleeps. */
const END_WITH_PARENT =
  'data:text/javascript,const { ppid } = process; setInterval(() => process.ppid === ppid || process.kill(0), 500).unref()';
/** With the default delays, these outlast a limit that is counted by the minute. */
const MOST_PAUSES = 6;

export interface Launch extends Login, Disposable {
  workspace: Workspace;
  checkout: Checkout;
  profile: Profile;
  model: string | undefined;
}

export async function launchOf(workspace: Workspace, checkout: Checkout, agent: string): Promise<Launch> {
  const { project, isSandboxed } = workspace;
  const configured = project.settings.agents[agent];
  const profile = profileOf(project, agent);
  const model = project.env[`AGENT_MODEL_${constantCase(agent)}`] || project.env.AGENT_MODEL || configured?.model;
  const listed = configured?.env ?? [];
  const gateways: Gateway[] = [];
  const close = (): void => {
    for (const gateway of gateways) gateway[Symbol.dispose]();
  };
  const openGateway: typeof Gateway.open = async (...settings) => {
    const gateway = await Gateway.open(...settings);
    gateways.push(gateway);
    return gateway;
  };
  const request = { project, variables: [...profile.variables, ...listed], listed, model, isSandboxed, openGateway };
  const login = await profile.login(request).catch((error) => {
    close();
    throw error;
  });
  const own = isSandboxed ? ownFiles(project, agent, profile) : {};
  const access = mergeAccess(own, login.access, { hosts: gateways.map(({ host }) => host) });
  return { ...login, workspace, checkout, profile, model, access, [Symbol.dispose]: close };
}

/** What the agent's command names, and its state. */
function ownFiles(project: Project, agent: string, { command }: Profile): Access {
  const state = stateOf(project, agent);
  // Where a user may not write, the agent will say so itself.
  for (const folder of state) attempt(() => fs.mkdirSync(folder, { recursive: true }));
  const words = parse(command).flatMap((word) => (typeof word === 'string' ? word.replace(/^-[\w-]+=/, '') : []));
  const program = which.sync(words[0] ?? '', { nothrow: true, path: allowedEnvironment(project).PATH });
  const files = compact([program, ...words]).filter(
    (word) => path.isAbsolute(word) && fs.existsSync(word) && fs.statSync(word).isFile(),
  );
  return { ...programsAround(project, files), writable: state };
}

/** acpx, up to its subcommand. */
export function acpxCommand({ checkout }: Launch, agentCommand: string): string[] {
  const acpx = [process.execPath, '--import', WAIT_FOR_READER, '--import', END_WITH_PARENT, ACPX];
  // Naming both leaves a .acpxrc.json in the checkout no say in what is started.
  const agent = ['--agent', agentCommand, '--mcp-config', bundled('config/agents/no-mcp-servers.json')];
  return [...acpx, '--cwd', checkout.dir, '--format', 'json', '--json-strict', ...agent];
}

/** The command line that starts the agent for a turn. */
export function turnCommand({ workspace, profile }: Launch): string {
  if (!profile.builtIn) return profile.command;
  const { retries, minDelay, maxDelay } = workspace.project.settings.retry;
  const pauses = range(Math.min(retries, MOST_PAUSES)).map((earlier) => Math.min(minDelay * 2 ** earlier, maxDelay));
  return `${quote([process.execPath, bundled('dist/relay.js'), JSON.stringify(pauses)])} ${profile.command}`;
}

/** Where Codex's own sandbox cannot start, each of its commands fails and the turn still looks like a success. */
export async function chooseMode(launch: Launch, role: Role): Promise<string | undefined> {
  const { workspace, profile } = launch;
  const mode = profile.modes?.[workspace.isSandboxed ? 'sandboxed' : onlyReads(role) ? 'reviewing' : 'unsandboxed'];
  if (!profile.ownSandbox || mode === profile.ownSandbox.offMode) return mode;
  return (await selfTest(launch, profile.ownSandbox.test)).ok ? mode : profile.ownSandbox.offMode;
}

/** Runs the agent's program with these arguments. */
export async function selfTest(launch: Launch, args: string): Promise<OkOrReason> {
  const { workspace, checkout, profile, env, access } = launch;
  let output = '';
  const keep = (lines: string): void => {
    output = (output + lines).slice(-500);
  };
  const command = ['/bin/sh', '-c', `${profile.command} ${args}`];
  const invocation = { command, env, timeout: START_DEADLINE, onStdout: keep, onStderr: keep };
  const { code } = await workspace.run(checkout, invocation, access);
  return code === 0 ? { ok: true } : { ok: false, reason: oneLine(output) || `exit ${code ?? 'by signal'}` };
}
