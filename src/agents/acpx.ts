import { bundled } from '../support/package.ts';
import { Output } from '../workspace/output.ts';
import type { Answer, Request } from './agent.ts';
import { launchOf, scriptOf } from './profiles.ts';
import { Session } from './session.ts';

/** One `acpx exec`. */
export async function askThroughAcpx({
  agent,
  role,
  round,
  prompt,
  workspace,
  checkout,
  ...request
}: Request): Promise<Answer> {
  const launch = launchOf(workspace.project, agent, role);
  const timeout = workspace.project.settings.timeouts.agent;
  const command = [
    ...[process.execPath, scriptOf('acpx', 'dist/cli.js'), '--cwd', checkout.dir, '--format', 'json', '--json-strict'],
    // Naming both leaves a .acpxrc.json in the checkout no say in what is started.
    ...['--agent', launch.command, '--mcp-config', bundled('config/no-mcp-servers.json')],
    // acpx does not count start-up, so our own deadline comes first. Its limit ends an agent that outlives us.
    ...['--timeout', String(Math.ceil(timeout / 1000)), launch.approval],
    ...(launch.model ? ['--model', launch.model] : []),
    ...['exec', ...(launch.mode ? ['--config-option', `mode=${launch.mode}`] : []), '--file', '-'],
  ];
  using transcript = new Output(request.transcriptFile);
  const session = new Session((text) => transcript.write(text), request.onActivity);
  const job = {
    command,
    env: { ...launch.env, AUTORESEARCH_ROLE: role, AUTORESEARCH_ROUND: String(round) },
    input: prompt,
    timeout,
    onStdout: (lines: string) => session.readStdout(lines),
    onStderr: (lines: string) => session.readStderr(lines),
  };
  try {
    return session.answer(await workspace.run(checkout, job, launch.access));
  } finally {
    session.flush();
  }
}
