// The tools' work. Each call opens the journal, takes one of the engine's steps, and leaves nothing in memory.
import * as z from 'zod';
import { renderPrompt } from '../agents/prompt.ts';
import { openProject } from '../config/project.ts';
import { briefing } from '../optimize/briefing.ts';
import { type Campaign, type CampaignOptions, openCampaign, segmentOf } from '../optimize/campaign.ts';
import type { Outcome } from '../optimize/events.ts';
import { type CampaignJournal, lockCampaign } from '../optimize/journal.ts';
import { finish } from '../optimize/loop.ts';
import { describeLimit, next } from '../optimize/next.ts';
import { saveNotes } from '../optimize/notes.ts';
import { chooseName, layersOf } from '../optimize/objective.ts';
import { start } from '../optimize/start.ts';
import { agentCheckout, descriptionIn, draft, prepare, propose } from '../optimize/steps/experiment.ts';
import { assess, conclude } from '../optimize/steps/judge.ts';
import { describeSegment } from '../optimize/views/story.ts';
import { runToEnding } from '../session/ending.ts';
import { Refusal } from '../support/errors.ts';
import { firstLine } from '../support/text.ts';
import { type Arguments, type Call, type Reply, TOOLS, type ToolName } from './tools.ts';

const AGENT = 'opencode';

const TOOL_STEPS: Record<ToolName, (campaign: Campaign, call: Call) => Promise<string>> = {
  init_experiment: init,
  run_experiment: run,
  log_experiment: log,
  update_notes: updateNotes,
};

export async function takeStep(call: Call, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Reply> {
  const flags = call.tool === 'init_experiment' ? argumentsOf(call, 'init_experiment') : {};
  const project = openProject(call.directory, env, layersOf(flags));
  const name = chooseName(project, { ...flags, name: flags.name ?? (flags.goal ? undefined : call.name) });
  using journal = lockCampaign(project.logsDir, name);
  await journal.load();
  try {
    const options = { project, flags, signal };
    const campaign = await (call.tool === 'init_experiment' ? start(options, journal) : reopen(options, journal, call));
    const text = await TOOL_STEPS[call.tool](campaign, call);
    const notes = journal.recent.flatMap((event) => (event.type === 'noted' ? `Note: ${event.text}` : []));
    // Notes may be saved in the middle of an experiment, whose edits the end of the campaign would remove.
    return await replyWith(campaign, [text, ...notes].join('\n'), call.tool !== 'update_notes');
  } catch (error) {
    await runToEnding(journal, signal, () => Promise.reject(error));
    throw error;
  }
}

/** Refuses a call that is out of turn before anything is recorded, so that it ends nothing. */
async function reopen(options: CampaignOptions, journal: CampaignJournal, { tool, name }: Call): Promise<Campaign> {
  const { opened, segments, ending, pending } = journal.state;
  const wasCutOff = ending?.outcome === 'interrupted' || ending?.outcome === 'aborted';
  if (!opened || segments.length === 0 || (ending && !wasCutOff) || !name)
    throw new Refusal('No campaign is under way in this session.', 'Call init_experiment first.');
  // Measuring again until the noise is kind would undo the statistics.
  if (tool === 'run_experiment' && pending?.outcome)
    throw new Refusal('This experiment is measured already.', 'Call log_experiment before the next one.');
  if (tool === 'log_experiment' && !pending?.outcome)
    throw new Refusal('Nothing is measured yet.', 'Call run_experiment first.');
  const campaign = await openCampaign(options, journal, opened.plan);
  if (tool === 'run_experiment' && !agentCheckout(campaign).installation)
    throw new Refusal('The working directory is gone.', 'Call init_experiment.');
  if (wasCutOff) await journal.record({ ...opened, lostPending: false });
  await campaign.workspace.findCommands(segmentOf(campaign).baseline.commit);
  return campaign;
}

async function init(campaign: Campaign): Promise<string> {
  const move = next(campaign.state, campaign.objective, Date.now());
  if ('step' in move && move.step !== 'conclude') await prepare(campaign);
  return `The campaign ${campaign.name} is open: ${describeSegment(segmentOf(campaign))}.`;
}

async function run(campaign: Campaign, call: Call): Promise<string> {
  const { description = '' } = argumentsOf(call, 'run_experiment');
  await propose(campaign, description, { agent: AGENT, commit: await draft(campaign) });
  await assess(campaign);
  const { status, reason } = outcomeOf(campaign);
  return `The verdict is ${status}. ${reason}`;
}

async function log(campaign: Campaign, call: Call): Promise<string> {
  const { status, description } = argumentsOf(call, 'log_experiment');
  const measured = outcomeOf(campaign);
  const isWaived = measured.status === 'keep' && status === 'discard';
  const outcome: Outcome = isWaived
    ? { ...measured, status, reason: `The agent waived a gain: ${measured.reason}` }
    : measured;
  await conclude(campaign, { outcome, ...(description !== undefined && { description: descriptionIn(description) }) });
  await prepare(campaign);
  if (outcome.status === 'keep') return `Kept. ${outcome.reason}`;
  const refusal = status === 'keep' ? 'The keep is refused. ' : '';
  return `${refusal}Logged as ${outcome.status} and rolled back. ${firstLine(outcome.reason)}`;
}

async function updateNotes(campaign: Campaign, call: Call): Promise<string> {
  const { text, replace } = argumentsOf(call, 'update_notes');
  await saveNotes(campaign, replace ? text : `${campaign.state.notes}\n${text}`);
  return 'The notes are saved.';
}

async function replyWith(campaign: Campaign, text: string, mayEnd: boolean): Promise<Reply> {
  const { name, state, objective, journal, workspace } = campaign;
  const move = next(state, objective, Date.now());
  if (mayEnd && 'end' in move) {
    const limit = { outcome: 'finished', note: describeLimit(move.end, objective) } as const;
    const ending = await runToEnding(journal, workspace.signal, () => finish(campaign, limit));
    const result = `${describeSegment(segmentOf(campaign))}, on the branch ${state.opened?.branch}`;
    return { name, isOver: true, text: `${text}\n${ending.note}\nStop, and tell the user: ${result}.` };
  }
  const directory = agentCheckout(campaign).dir;
  const todo = state.pending?.outcome
    ? 'call log_experiment'
    : `edit the files in ${directory}, then call run_experiment`;
  const loop = renderPrompt('opencode-loop', { ...briefing(campaign), directory, next: todo });
  return { name, state: loop, text: `${text}\nNext: ${todo}.` };
}

function outcomeOf({ state }: Campaign): Outcome {
  return state.pending?.outcome as Outcome;
}

function argumentsOf<Name extends ToolName>({ args }: Call, tool: Name): Arguments<Name> {
  return z.object(TOOLS[tool].args).parse(args) as Arguments<Name>;
}
