// The tools' work. Each call opens the journal, takes one of the engine's steps, and leaves nothing in memory.
import * as z from 'zod';
import { renderPrompt } from '../agents/prompt.ts';
import { CampaignArchive } from '../archive/campaign-archive.ts';
import type { Outcome } from '../archive/experiment-events.ts';
import { describeSegment } from '../archive/experiment-story.ts';
import { openProject } from '../config/project.ts';
import { briefing } from '../optimize/briefing.ts';
import { agentCheckout, assess, conclude, draft, prepare, propose } from '../optimize/experiment.ts';
import { type Lab, openLab, segmentOf } from '../optimize/lab.ts';
import { finish, limitReached } from '../optimize/loop.ts';
import { saveNotes } from '../optimize/notes.ts';
import { chooseName, layersOf } from '../optimize/plan.ts';
import { start } from '../optimize/start.ts';
import { explain, Refusal } from '../support/errors.ts';
import { type Arguments, type Call, type Reply, TOOLS, type ToolName } from './tools.ts';

const AGENT = 'opencode';

export async function takeStep(call: Call, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Reply> {
  const argumentsOf = <Name extends ToolName>(tool: Name): Arguments<Name> =>
    z.object(TOOLS[tool].args).parse(call.args) as Arguments<Name>;
  const isInit = call.tool === 'init_experiment';
  const wishes = isInit ? argumentsOf('init_experiment') : {};
  const project = openProject(call.directory, env, layersOf(wishes));
  const name = chooseName(project, { ...wishes, name: wishes.name ?? (wishes.goal ? undefined : call.name) });
  const remarks: string[] = [];
  using archive = new CampaignArchive(project.logsDir, name, (event) => {
    if (event.type === 'noted') remarks.push(`Note: ${event.text}`);
  });
  archive.load();
  const options = { project, wishes, signal };
  // Notes may be saved in the middle of an experiment, whose edits the end of the campaign would remove.
  const reply = (lab: Lab, text: string): Promise<Reply> =>
    replyWith(lab, [text, ...remarks].join('\n'), call.tool !== 'update_notes');

  if (isInit) {
    const lab = await start(options, archive).catch(async (error) => {
      const outcome = error instanceof Refusal ? 'refused' : 'aborted';
      if (archive.isOpened) await archive.record({ type: 'ended', outcome, note: explain(error) });
      throw error;
    });
    if (!lab.campaign.pending?.outcome && !limitReached(lab)) await prepare(lab);
    return reply(lab, `The campaign ${name} is open: ${describeSegment(segmentOf(lab))}.`);
  }
  const { opened, segments, ending } = archive.campaign;
  if (!opened || segments.length === 0 || ending || !call.name)
    throw new Refusal('No campaign is under way in this session.', 'Call init_experiment first.');
  const lab = await openLab(options, archive, opened.plan);
  await lab.workspace.findCommands(segmentOf(lab).baseline.commit);
  if (call.tool === 'run_experiment') return reply(lab, await run(lab, argumentsOf('run_experiment')));
  if (call.tool === 'log_experiment') return reply(lab, await log(lab, argumentsOf('log_experiment')));
  const { text, replace } = argumentsOf('update_notes');
  await saveNotes(lab, replace ? text : `${lab.campaign.notes}\n${text}`);
  return reply(lab, 'The notes are saved.');
}

async function run(lab: Lab, { description = '' }: Arguments<'run_experiment'>): Promise<string> {
  // Measuring again until the noise is kind would undo the statistics.
  if (lab.campaign.pending?.outcome)
    throw new Refusal('This experiment is measured already.', 'Call log_experiment before the next one.');
  if (!agentCheckout(lab).installation) throw new Refusal('The working directory is gone.', 'Call init_experiment.');
  const proposal = await propose(lab, { agent: AGENT, commit: await draft(lab), message: description });
  const outcome = await assess(lab, proposal);
  await lab.record({ type: 'assessed', outcome });
  return `The verdict is ${outcome.status}. ${outcome.reason}`;
}

async function log(lab: Lab, { status, description }: Arguments<'log_experiment'>): Promise<string> {
  const { pending } = lab.campaign;
  if (!pending?.outcome) throw new Refusal('Nothing is measured yet.', 'Call run_experiment first.');
  const measured = pending.outcome;
  const isWaived = measured.status === 'keep' && status === 'discard';
  const outcome: Outcome = isWaived
    ? { ...measured, status, reason: `The agent waived a gain: ${measured.reason}` }
    : measured;
  await conclude(lab, { ...pending, description: description ?? pending.description }, outcome);
  await prepare(lab);
  if (outcome.status === 'keep') return `Kept. ${outcome.reason}`;
  const refusal = status === 'keep' ? 'The keep is refused. ' : '';
  return `${refusal}Logged as ${outcome.status} and rolled back. ${outcome.reason.split('\n')[0]}`;
}

async function replyWith(lab: Lab, text: string, mayEnd: boolean): Promise<Reply> {
  const { campaign, archive } = lab;
  const awaitsLog = campaign.pending?.outcome !== undefined;
  const limit = mayEnd && !awaitsLog && limitReached(lab);
  if (limit) {
    const ending = await finish(lab, limit);
    await lab.record({ type: 'ended', ...ending });
    const result = `${describeSegment(segmentOf(lab))}, on the branch ${campaign.opened?.branch}`;
    return { name: archive.name, isOver: true, text: `${text}\n${ending.note}\nStop, and tell the user: ${result}.` };
  }
  const directory = agentCheckout(lab).dir;
  const next = awaitsLog ? 'call log_experiment' : `edit the files in ${directory}, then call run_experiment`;
  const state = renderPrompt('opencode-loop', { ...briefing(lab), directory, next });
  return { name: archive.name, state, text: `${text}\nNext: ${next}.` };
}
