// The tools' work. Each call opens the journal, takes one of the engine's steps, and leaves nothing in memory.
import path from 'node:path';
import { pick } from 'es-toolkit';
import * as z from 'zod';
import { renderPrompt } from '../../agents/prompt.ts';
import { briefing } from '../../campaign/briefing.ts';
import {
  type Campaign,
  type CampaignOptions,
  openCampaign,
  segmentOf,
  withWorkspace,
} from '../../campaign/campaign.ts';
import type { Assignment, Outcome } from '../../campaign/events.ts';
import { type CampaignJournal, lockCampaign } from '../../campaign/journal.ts';
import { finish } from '../../campaign/loop.ts';
import { endingAt, type Move, next } from '../../campaign/next.ts';
import { saveNotes } from '../../campaign/notes.ts';
import { chooseName, layersOf } from '../../campaign/objective.ts';
import { start } from '../../campaign/start.ts';
import type { Pending } from '../../campaign/state.ts';
import { agentCheckout, assignExperiment, descriptionIn, prepare, propose } from '../../campaign/steps/experiment.ts';
import { JUDGING } from '../../campaign/steps/judge.ts';
import { describeGain } from '../../campaign/views/story.ts';
import { openProject } from '../../config/project.ts';
import { readProject } from '../../project/read.ts';
import { runToEnding } from '../../session/ending.ts';
import { Refusal } from '../../support/errors.ts';
import { firstLine } from '../../support/text.ts';
import { type Arguments, TOOLS, type ToolCall, type ToolName, type ToolReply } from './tools.ts';

const AGENT = 'opencode';

const TOOL_STEPS: Record<ToolName, (campaign: Campaign, call: ToolCall) => Promise<string>> = {
  init_experiment: init,
  run_experiment: run,
  log_experiment: log,
  update_notes: updateNotes,
};

export async function takeStep(call: ToolCall, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<ToolReply> {
  const flags = call.tool === 'init_experiment' ? flagsIn(call) : {};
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
async function reopen(options: CampaignOptions, journal: CampaignJournal, { tool, name }: ToolCall): Promise<Campaign> {
  const { opened, segments, ending, pending } = journal.state;
  const isMeasured = pending.some(({ outcome }) => outcome);
  const wasCutOff = ending?.outcome === 'interrupted' || ending?.outcome === 'aborted';
  if (
    !opened ||
    segments.length === 0 ||
    (ending && !wasCutOff) ||
    !name ||
    pending.some(({ agent }) => agent !== AGENT)
  )
    throw new Refusal('No campaign is under way in this session.', 'Call init_experiment first.');
  // Measuring again until the noise is kind would undo the statistics.
  if (tool === 'run_experiment' && isMeasured)
    throw new Refusal('This experiment is measured already.', 'Call log_experiment before the next one.');
  if (tool === 'log_experiment' && !isMeasured)
    throw new Refusal('Nothing is measured yet.', 'Call run_experiment first.');
  const campaign = await openCampaign(options, journal, opened.plan, { keepsEdits: true });
  if (tool === 'run_experiment' && !agentCheckout(campaign).installation)
    throw new Refusal('The working directory is gone.', 'Call init_experiment.');
  if (wasCutOff) await journal.record({ ...opened, lostPending: false });
  const [base, logDir] = [segmentOf(campaign).baseline.commit, path.join(journal.dir, 'baseline')];
  return withWorkspace(
    campaign,
    (await readProject(campaign.workspace, base, logDir, { needsTests: false })).workspace,
  );
}

async function init(campaign: Campaign): Promise<string> {
  await judge(campaign);
  await prepareNext(campaign);
  return `The campaign ${campaign.name} is open: ${describeGain(segmentOf(campaign))}.`;
}

async function run(campaign: Campaign, call: ToolCall): Promise<string> {
  const { description = '' } = argumentsOf(call, 'run_experiment');
  await propose(campaign, await assignmentOf(campaign), agentCheckout(campaign), description);
  await judge(campaign);
  const { status, reason } = outcomeOf(campaign);
  return `The verdict is ${status}. ${reason}`;
}

async function log(campaign: Campaign, call: ToolCall): Promise<string> {
  const { status, description } = argumentsOf(call, 'log_experiment');
  const measured = outcomeOf(campaign);
  const isWaived = measured.status === 'keep' && status === 'discard';
  const outcome: Outcome = isWaived
    ? { ...measured, status, reason: `The agent waived a gain: ${measured.reason}` }
    : measured;
  const amended = { outcome, ...(description !== undefined && { description: descriptionIn(description) }) };
  await JUDGING.conclude(campaign, { ...(campaign.state.pending[0] as Pending), ...amended });
  await prepareNext(campaign);
  if (outcome.status === 'keep') return `Kept. ${outcome.reason}`;
  const refusal = status === 'keep' ? 'The keep is refused. ' : '';
  return `${refusal}Logged as ${outcome.status} and rolled back. ${firstLine(outcome.reason)}`;
}

async function updateNotes(campaign: Campaign, call: ToolCall): Promise<string> {
  const { text, replace } = argumentsOf(call, 'update_notes');
  await saveNotes(campaign, replace ? text : `${campaign.state.notes}\n${text}`);
  return 'The notes are saved.';
}

/** Up to the verdict on this agent's experiment, which it logs itself. Those left by the command line are concluded. */
async function judge(campaign: Campaign): Promise<void> {
  for (let move = nextMove(campaign); 'pending' in move; move = nextMove(campaign)) {
    if (move.step === 'conclude' && move.pending.agent === AGENT) return;
    await JUDGING[move.step](campaign, move.pending);
  }
}

async function prepareNext(campaign: Campaign): Promise<void> {
  const move = nextMove(campaign);
  if ('turns' in move) await prepare(campaign, await assignExperiment(campaign, [AGENT], []), agentCheckout(campaign));
}

/** The experiment that the agent is on. None is assigned if the last call was killed just after it logged one. */
async function assignmentOf(campaign: Campaign): Promise<Assignment> {
  const { pending, assigned } = campaign.state;
  const known = [...pending, ...assigned.toReversed()].find(({ agent }) => agent === AGENT);
  return known ? pick(known, ['iteration', 'agent', 'kind']) : assignExperiment(campaign, [AGENT], []);
}

/** Each call is a process of its own, so the time counts from the journal's last start. */
function nextMove({ state, limits }: Campaign): Move {
  return next(state, limits, Date.now() - Date.parse(state.opened?.at ?? ''));
}

async function replyWith(campaign: Campaign, text: string, mayEnd: boolean): Promise<ToolReply> {
  const { name, state, limits, journal, workspace } = campaign;
  const move = nextMove(campaign);
  if (mayEnd && 'end' in move) {
    const limit = endingAt(move.end, state, limits);
    const ending = await runToEnding(journal, workspace.signal, () => finish(campaign, limit));
    const holdout = campaign.objective.holdout
      ? `. \`autoresearch logs ${journal.name}\` shows them the holdout's figures`
      : '';
    const result = `${describeGain(segmentOf(campaign))}, on the branch ${state.opened?.branch}${holdout}`;
    return { name, isOver: true, text: `${text}\n${ending.note}\nStop, and tell the user: ${result}.` };
  }
  const directory = agentCheckout(campaign).dir;
  const todo = state.pending[0]?.outcome
    ? 'call log_experiment'
    : `edit the files in ${directory}, then call run_experiment`;
  const loop = renderPrompt('opencode-loop', {
    ...briefing(campaign, await assignmentOf(campaign)),
    directory,
    next: todo,
  });
  return { name, state: loop, text: `${text}\nNext: ${todo}.` };
}

function outcomeOf({ state }: Campaign): Outcome {
  return state.pending[0]?.outcome as Outcome;
}

/** Models fill in a list that they have no use for with [], which must not lay open what the user has hidden. */
function flagsIn(call: ToolCall): Arguments<'init_experiment'> {
  const { hide, ...flags } = argumentsOf(call, 'init_experiment');
  return hide?.length ? { ...flags, hide } : flags;
}

function argumentsOf<Name extends ToolName>({ args }: ToolCall, tool: Name): Arguments<Name> {
  return z.object(TOOLS[tool].args).parse(args) as Arguments<Name>;
}
