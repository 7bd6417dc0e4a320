// How one agent is started for one role: its mode, environment and paths.
import fs from 'node:fs';
import path from 'node:path';
import { constantCase, range } from 'es-toolkit';
import { parse, quote } from 'shell-quote';
import { createFolder, stateOf } from '../exec/sandbox-paths.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Role } from '../journal/spending.ts';
import type { OkOrReason } from '../support/errors.ts';
import { bundled } from '../support/package.ts';
import { digest, oneLine } from '../support/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Failure } from './agent.ts';
import type { Login } from './login.ts';
import { onlyReads, type Profile, profileOf } from './profiles.ts';
import { scriptOf } from './scripts.ts';

export const START_DEADLINE: number = 120_000;
/** acpx queues all that we have not read yet in memory, and dies of it under a flood of output. */
const WAIT_FOR_READER = 'data:text/javascript,process.stdout._handle.setBlocking(true)';
/** If we are killed, the agent must not go on spending. acpx's own --timeout would count the time that a machine sleeps. */
const END_WITH_PARENT =
  'data:text/javascript,const { ppid } = process; setInterval(() => process.ppid === ppid || process.kill(0), 500).unref()';
/** With the default delays, these outlast a limit that is counted by the minute. */
const MOST_PAUSES = 6;

export interface Launch extends Omit<Login, 'held'>, Disposable {
  workspace: Workspace;
  checkout: Checkout;
  profile: Profile;
  model: string | undefined;
}

export async function launchOf(workspace: Workspace, checkout: Checkout, agent: string): Promise<Launch> {
  const { project } = workspace;
  const configured = project.settings.agents[agent];
  const profile = profileOf(project.settings, agent);
  const model = project.env[`AGENT_MODEL_${constantCase(agent)}`] || project.env.AGENT_MODEL || configured?.model;
  const variables = [...profile.variables, ...(configured?.env ?? [])];
  const sandboxName = workspace.sandbox && digest(checkout.dir).slice(0, 16);
  const { env, access, held } = await profile.login({ project, variables, model, sandboxName });
  const state = stateOf(project, agent);
  if (workspace.sandbox) state.forEach(createFolder);
  // Bound again, in case they lie under the sandbox's private /tmp.
  const programs = [acpxScript(), ...parse(profile.command)].flatMap((word) =>
    typeof word === 'string' && path.isAbsolute(word) && fs.statSync(word, { throwIfNoEntry: false })?.isFile()
      ? word.replace(/(\/node_modules)\/.*/, '$1')
      : [],
  );
  return {
    workspace,
    checkout,
    profile,
    model,
    env,
    access: { writable: [...access.writable, ...state], readable: [...access.readable, ...programs] },
    [Symbol.dispose]: () => held?.[Symbol.dispose](),
  };
}

/** acpx, up to its subcommand. */
export function acpxCommand({ checkout }: Launch, agentCommand: string): string[] {
  const acpx = [process.execPath, '--import', WAIT_FOR_READER, '--import', END_WITH_PARENT, acpxScript()];
  // Naming both leaves a .acpxrc.json in the checkout no say in what is started.
  const agent = ['--agent', agentCommand, '--mcp-config', bundled('config/no-mcp-servers.json')];
  return [...acpx, '--cwd', checkout.dir, '--format', 'json', '--json-strict', ...agent];
}

/** The command line that starts the agent for a turn. */
export function turnCommand({ workspace, profile }: Launch): string {
  if (!profile.isBuiltIn) return profile.command;
  const { retries, minDelay, maxDelay } = workspace.project.settings.retry;
  const pauses = range(Math.min(retries, MOST_PAUSES)).map((earlier) => Math.min(minDelay * 2 ** earlier, maxDelay));
  return `${quote([process.execPath, bundled('dist/relay.js'), JSON.stringify(pauses)])} ${profile.command}`;
}

/** Where Codex's own sandbox cannot start, each of its commands fails and the turn still looks like a success. */
export async function chooseMode(launch: Launch, role: Role): Promise<{ mode?: string; failure?: Failure }> {
  const { workspace, profile } = launch;
  const mode = profile.modes?.[workspace.sandbox ? 'sandboxed' : onlyReads(role) ? 'reviewing' : 'unsandboxed'];
  if (!profile.ownSandbox || mode === profile.ownSandbox.offMode) return { mode };
  const tested = await selfTest(launch, profile.ownSandbox.test);
  if (tested.ok) return { mode };
  if (workspace.project.settings.sandbox === 'off') return { mode: profile.ownSandbox.offMode };
  return { failure: { kind: 'environment', detail: tested.reason } };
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

function acpxScript(): string {
  return scriptOf('acpx', 'dist/cli.js');
}
