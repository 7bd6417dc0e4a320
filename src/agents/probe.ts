// Tries an agent out as a run would start it, with no request to its model.
import fs from 'node:fs';
import { quote } from 'shell-quote';
import { homeOf } from '../config/project.ts';
import { Fault } from '../support/errors.ts';
import { SANDBOX_REMEDY } from '../workspace/sandbox.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Failure } from './agent.ts';
import { acpxCommand, chooseMode, type Launch, launchOf, START_DEADLINE, selfTest } from './launch.ts';
import { Session } from './session.ts';

/** Says what is known to work, or throws a Fault. */
export async function probeAgent(workspace: Workspace, agent: string): Promise<string> {
  const checkout = workspace.checkout('agent');
  fs.mkdirSync(checkout.dir, { recursive: true });
  using launch = await launchOf(workspace, checkout, agent);
  const { profile } = launch;
  const failure = await openSession(launch);
  if (failure && failure.kind !== 'login') {
    throw new Fault(
      `It does not start: ${failure.detail}`,
      `Run \`${profile.command}\` yourself, and fix what it reports.`,
    );
  }
  if (failure || (profile.loginTest && (await selfTest(launch, profile.loginTest))))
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

async function openSession(launch: Launch): Promise<Failure | undefined> {
  const { workspace, checkout, profile, env, access } = launch;
  const session = new Session(
    () => {},
    () => {},
  );
  // acpx files the session under its home folder, so it gets one that is thrown away.
  const agentCommand = `${quote(['env', `HOME=${homeOf(env)}`])} ${profile.command}`;
  const job = {
    command: [...acpxCommand(launch, agentCommand), 'sessions', 'new'],
    env: { ...env, HOME: checkout.dir },
    timeout: START_DEADLINE,
    onStdout: (lines: string) => session.readStdout(lines),
    onStderr: (lines: string) => session.readStderr(lines),
  };
  const exit = await workspace.run(checkout, job, access);
  return exit.code === 0 ? undefined : session.answer(exit).failure;
}
