// Tries an agent out as a run would start it, with no request to its model.
import fs from 'node:fs';
import { quote } from 'shell-quote';
import { homeOf } from '../config/project.ts';
import { SANDBOX_REMEDY } from '../exec/sandbox.ts';
import { Fault } from '../support/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { AgentAnswer } from './agent.ts';
import { Conversation } from './conversation.ts';
import { acpxCommand, chooseMode, type Launch, launchOf, START_DEADLINE, selfTest } from './launch.ts';

/** Says what is known to work, or throws a Fault. */
export async function probeAgent(workspace: Workspace, agent: string): Promise<string> {
  const checkout = workspace.checkout('agent');
  fs.mkdirSync(checkout.dir, { recursive: true });
  using launch = await launchOf(workspace, checkout, agent);
  const { profile } = launch;
  const { failure } = await openConversation(launch);
  if (failure && failure.kind !== 'login') {
    throw new Fault(
      `It does not start: ${failure.detail}`,
      `Run \`${profile.command}\` yourself, and fix what it reports.`,
    );
  }
  if (failure || (profile.loginTest && !(await selfTest(launch, profile.loginTest)).ok))
    throw new Fault('It is not logged in.', profile.loginRemedy);
  const { failure: blind } = await chooseMode(launch, 'reviewer');
  if (blind) {
    throw new Fault(
      `Its own sandbox cannot start: ${blind.detail}`,
      `${SANDBOX_REMEDY} In a container or a machine that is thrown away, set sandbox: off instead.`,
    );
  }
  return profile.modes ? 'Starts and has a login.' : 'Starts and opens a session.';
}

async function openConversation(launch: Launch): Promise<AgentAnswer> {
  const { workspace, checkout, profile, env, access } = launch;
  const conversation = new Conversation();
  // acpx files the session under its home folder, so it gets one that is thrown away.
  const agentCommand = `${quote(['env', `HOME=${homeOf(env)}`])} ${profile.command}`;
  const invocation = {
    command: [...acpxCommand(launch, agentCommand), 'sessions', 'new'],
    env: { ...env, HOME: checkout.dir },
    timeout: START_DEADLINE,
    onStdout: (lines: string) => conversation.readStdout(lines),
    onStderr: (lines: string) => conversation.readStderr(lines),
  };
  const exit = await workspace.run(checkout, invocation, access);
  return exit.code === 0 ? { message: '' } : conversation.answer(exit);
}
