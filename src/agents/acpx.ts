import { Output } from '../exec/output.ts';
import { mergeAccess, type Ran } from '../sandbox/sandbox.ts';
import type { AgentAnswer, AgentRequest } from './agent.ts';
import { Conversation } from './conversation.ts';
import { acpxInput, blameImages } from './images.ts';
import { acpxCommand, chooseMode, type Launch, launchOf, turnCommand } from './launch.ts';
import { onlyReads } from './profiles.ts';

/** One `acpx exec`. */
export async function askThroughAcpx(request: AgentRequest): Promise<AgentAnswer> {
  const { agent, role, round, prompt, images = [], workspace, checkout, beside } = request;
  using launch = await launchOf(workspace, checkout, agent);
  const { profile, model } = launch;
  const mode = await chooseMode(launch, role);

  const approval = onlyReads(role) && !workspace.isSandboxed ? '--approve-reads' : '--approve-all';
  const modelFlags = model && profile.modelByFlag ? ['--model', model] : [];
  const exec = ['exec', ...(mode ? ['--config-option', `mode=${mode}`] : []), '--file', '-'];
  using transcript = new Output(request.transcriptFile);
  const relative = (text: string): string => text.replaceAll(`${checkout.dir}/`, '');
  const conversation = new Conversation(
    (text) => transcript.write(relative(text)),
    (title) => request.onActivity(relative(title)),
    model,
  );
  const invocation = {
    command: [...acpxCommand(launch, turnCommand(launch)), approval, ...modelFlags, ...exec],
    env: { ...workspace.agentVariables, ...launch.env, AUTORESEARCH_ROLE: role, AUTORESEARCH_ROUND: String(round) },
    input: acpxInput(prompt, images),
    timeout: workspace.project.settings.timeouts.agent,
    onStdout: (lines: string) => conversation.readStdout(lines),
    onStderr: (lines: string) => conversation.readStderr(lines),
  };
  try {
    const ran = await workspace.run(
      checkout,
      invocation,
      mergeAccess(launch.access, { writable: beside ? [beside.dir] : [] }),
    );
    return blameImages(withCause(conversation.answer(ran), ran, launch), images);
  } catch (error) {
    const answer = conversation.answer({ code: undefined, timedOut: false });
    if (!workspace.signal.aborted || answer.tokens === undefined) throw error;
    return { ...answer, failure: { kind: 'interrupted', detail: 'it was interrupted' } };
  } finally {
    conversation.flush();
  }
}

/** Says what the sandbox had to do with a failure. */
export function withCause(answer: AgentAnswer, ran: Ran, { workspace, expires = Infinity }: Launch): AgentAnswer {
  if (!answer.failure) return answer;
  const { kind, detail } = answer.failure;
  if (kind === 'login' && expires < Date.now())
    return { ...answer, failure: { kind: 'api', detail: 'its token expired during the turn' } };
  return { ...answer, failure: { kind, detail: [detail, ...workspace.sandboxCauses(ran, detail)].join('\n') } };
}
