// Tries an agent out as a run would start it, with no request to its model.
import fs from 'node:fs';
import path from 'node:path';
import { without } from 'es-toolkit';
import { parse, quote } from 'shell-quote';
import which from 'which';
import { homeOf } from '../config/project.ts';
import { allowedEnvironment } from '../sandbox/environment.ts';
import { Fault } from '../support/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { withCause } from './acpx.ts';
import type { AgentAnswer, Failure } from './agent.ts';
import { Conversation } from './conversation.ts';
import { type DownloadWatcher, download } from './download.ts';
import { acpxCommand, type Launch, launchOf, START_DEADLINE, selfTest } from './launch.ts';
import { agentNames, profileOf } from './profiles.ts';
import { stopIfStuck, type TurnContext, watcherIn } from './turn.ts';

/** For `doctor`. Says what is known to work, or throws a Fault. */
export async function probeAgent(workspace: Workspace, agent: string, watcher: DownloadWatcher): Promise<string> {
  const { command, loginRemedy, builtIn } = profileOf(workspace.project, agent);
  if (builtIn) await download(workspace.project.env, builtIn, watcher);
  const failure = await tryOut(workspace, agent, { isThorough: true });
  if (!failure) return builtIn ? 'Starts and has a login.' : 'Starts and opens a session.';
  if (failure.kind === 'login') throw new Fault('It is not logged in.', loginRemedy);
  throw new Fault(`It does not start: ${failure.detail}`, `Run \`${command}\` yourself, and fix what it reports.`);
}

/**
 * Before `first` is paid for a turn, throws if another agent could not take the one after it. What may pass by itself,
 * such as a slow start, is left to that turn. Of an agent with a command of its own, only the program is looked for.
 */
export async function requireOthers(context: TurnContext, first: string): Promise<void> {
  const { workspace } = context;
  const { project } = workspace;
  for (const agent of without(agentNames(project.settings), first)) {
    const { builtIn, command } = profileOf(project, agent);
    if (builtIn) await download(project.env, builtIn, watcherIn(context));
    else requireProgram(workspace, agent, command);
    const failure = builtIn && (await tryOut(workspace, agent, { isThorough: false }));
    if (failure) stopIfStuck(project, agent, failure);
  }
}

function requireProgram({ project }: Workspace, agent: string, command: string): void {
  const [program] = parse(command);
  // A relative path leads into the checkout, which is not there yet.
  if (typeof program !== 'string' || (program.includes('/') && !path.isAbsolute(program))) return;
  if (which.sync(program, { nothrow: true, path: allowedEnvironment(project).PATH })) return;
  throw new Fault(
    `${agent} cannot start, since ${program} is not installed.`,
    `Install it, or correct agents.${agent}.command.`,
  );
}

/** Unless thorough, an agent that can be asked about its login opens no session, which takes it some seconds. */
async function tryOut(
  workspace: Workspace,
  agent: string,
  { isThorough }: { isThorough: boolean },
): Promise<Failure | undefined> {
  const checkout = workspace.checkout('agent');
  fs.mkdirSync(checkout.dir, { recursive: true });
  using launch = await launchOf(workspace, checkout, agent);
  const { loginTest } = launch.profile;
  const failure = (isThorough || !loginTest) && (await openConversation(launch)).failure;
  if (failure) return failure;
  if (loginTest && !(await selfTest(launch, loginTest)).ok) return { kind: 'login', detail: 'it has no login or key.' };
  return undefined;
}

async function openConversation(launch: Launch): Promise<AgentAnswer> {
  const { workspace, checkout, profile, env, access } = launch;
  const conversation = new Conversation();
  // acpx files the session under its home folder, so it gets one that is thrown away. In the sandbox, every home is.
  const agentCommand =
    `${workspace.isSandboxed ? '' : quote(['env', `HOME=${homeOf(env)}`])} ${profile.command}`.trim();
  const invocation = {
    command: [...acpxCommand(launch, agentCommand), 'sessions', 'new'],
    env: { ...env, HOME: checkout.dir },
    timeout: START_DEADLINE,
    onStdout: (lines: string) => conversation.readStdout(lines),
    onStderr: (lines: string) => conversation.readStderr(lines),
  };
  const exit = await workspace.run(checkout, invocation, access);
  return exit.code === 0 ? { message: '' } : withCause(conversation.answer(exit), exit, launch);
}
