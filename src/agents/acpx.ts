import { Output } from '../workspace/output.ts';
import type { Answer, Request } from './agent.ts';
import { acpxCommand, chooseMode, launchOf } from './launch.ts';
import { Session } from './session.ts';

/** One `acpx exec`. */
export async function askThroughAcpx(request: Request): Promise<Answer> {
  const { agent, role, round, prompt, workspace, checkout } = request;
  using launch = await launchOf(workspace, checkout, agent);
  const { profile, model } = launch;
  const { mode, failure } = await chooseMode(launch, role);
  if (failure) return { message: '', failure };

  const timeout = workspace.project.settings.timeouts.agent;
  const command = [
    ...acpxCommand(launch, profile.command),
    // acpx does not count start-up, so our own deadline comes first. Its limit ends an agent that outlives us.
    ...['--timeout', String(Math.ceil(timeout / 1000))],
    role === 'reviewer' ? '--approve-reads' : '--approve-all',
    ...(model && profile.modelByFlag ? ['--model', model] : []),
    ...['exec', ...(mode ? ['--config-option', `mode=${mode}`] : []), '--file', '-'],
  ];
  using transcript = new Output(request.transcriptFile);
  const relative = (text: string): string => text.replaceAll(`${checkout.dir}/`, '');
  const session = new Session(
    (text) => transcript.write(relative(text)),
    (title) => request.onActivity(relative(title)),
  );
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
