// One task for one agent, seen through to an answer: budget, back-off, and asking again.

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type { Project } from '../config/project.ts';
import type { TurnEvent } from '../journal/events.ts';
import { saveRecord } from '../journal/layout.ts';
import type { Role, Spent } from '../journal/spending.ts';
import { timeAwake } from '../support/clock.ts';
import { Fault } from '../support/errors.ts';
import { listSome } from '../support/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { AgentRequest, Ask, Failure } from './agent.ts';
import type { Budget } from './budget.ts';
import { type DownloadWatcher, download } from './download.ts';
import { unseenNotice } from './images.ts';
import { costOf } from './prices.ts';
import { profileOf } from './profiles.ts';
import { renderPrompt } from './prompt.ts';
import { agentsInLine, QUOTA_PAUSE } from './stand-in.ts';

const MOST_HOSTS = 20;
const FAILED_TURNS_IN_A_ROW = 3;
const QUOTA_REMEDY =
  'Add credit or wait for it to return. retry.waitForQuota does the waiting for you, and retry.takeOver lets another agent step in.';
const OVERFLOW_REMEDY = 'Shorten or split the task, or choose a model with a larger context.';

export interface TurnContext {
  workspace: Workspace;
  budget: Budget;
  ask: Ask;
  record(event: TurnEvent): Promise<void>;
  onActivity(title: string): void;
}

export interface Turn<Value> extends Pick<AgentRequest, 'agent' | 'role' | 'round' | 'checkout' | 'beside' | 'images'> {
  /** Where its prompts and transcripts are archived. */
  dir: string;
  /** Runs before every attempt, and decides what it inherits from the last. `agent` may be a stand-in. */
  prepare(agent: string): Promise<void>;
  /** `complaint` says what was wrong with the last answer, if anything. */
  prompt(complaint: string, agent: string): string;
  read(message: string): { value: Value } | { complaint: string };
}

/** The caller records `spent` in the same event as the value, so a finished turn is never paid for twice. It names the agent that took the turn. */
export type TurnResult<Value> = { value: Value; spent: Spent } | { overBudget: string };

type Attempted<Value> = TurnResult<Value> | { failure: Failure };

class TransientFault extends Error {}

export async function takeTurn<Value>(context: TurnContext, turn: Turn<Value>): Promise<TurnResult<Value>> {
  const { project, signal } = context.workspace;
  const { spentQuotas } = context.budget;
  const available = (): string | undefined =>
    agentsInLine(project.settings, turn).find((name) => !spentQuotas.has(name));
  let quotaWait = project.settings.retry.waitForQuota;
  let complaint = '';
  let offered = turn;
  for (let failedTurns = 0; ; ) {
    const agent = available() ?? turn.agent;
    if (agent !== turn.agent) {
      const text = `${turn.agent} is out of quota, so ${agent} takes over as the ${turn.role} of round ${turn.round}.`;
      await context.record({ type: 'noted', text });
    }
    const result = await attemptWithBackOff(context, { ...offered, agent }, complaint);
    if (!('failure' in result)) return result;
    const { kind, detail } = result.failure;
    if (kind === 'quota') spentQuotas.add(agent);
    if (kind === 'quota' && available()) continue;
    if (kind === 'quota' && quotaWait > 0) {
      await context.record({ type: 'waiting', what: `${turn.agent}'s quota to return` });
      await sleep(Math.max(0, Math.min(QUOTA_PAUSE, quotaWait, context.budget.timeLeft)), undefined, { signal });
      quotaWait -= QUOTA_PAUSE;
      spentQuotas.clear();
      continue;
    }
    if (kind === 'images' && offered === turn) {
      await context.record({
        type: 'noted',
        text: `${agent} would not take the attached images, and did not see them.`,
      });
      offered = withoutImages(turn);
      continue;
    }
    stopIfStuck(project, agent, result.failure);
    if (kind === 'unusable') complaint = detail;
    if (++failedTurns === FAILED_TURNS_IN_A_ROW) {
      const cause = `${agent} failed ${failedTurns} turns in a row. The last time, ${detail}`;
      throw stop(cause, `Read the transcripts in ${turn.dir} and fix the cause.`);
    }
  }
}

/** Throws for a failure that only a person can mend. */
export function stopIfStuck(project: Project, agent: string, { kind, detail }: Failure): void {
  if (kind === 'login') throw stop(`${agent} is not logged in: ${detail}`, profileOf(project, agent).loginRemedy);
  if (kind === 'quota') throw stop(`${agent} is out of quota: ${detail}`, QUOTA_REMEDY);
  if (kind === 'overflow')
    throw stop(`The prompt does not fit the context of ${agent}'s model: ${detail}`, OVERFLOW_REMEDY);
  if (kind === 'environment')
    throw stop(`${agent}'s sandbox cannot start: ${detail}`, '`autoresearch doctor` shows the fix.');
}

export function watcherIn({ workspace, record, onActivity }: TurnContext): DownloadWatcher {
  return { signal: workspace.signal, onWait: (what) => record({ type: 'waiting', what }), onActivity };
}

function aboutSandbox({ isSandboxed, project, refusedHosts }: Workspace): string {
  if (!isSandboxed || project.settings.network.allow.includes('*')) return '';
  return `${renderPrompt('sandbox', { refused: listSome([...refusedHosts], MOST_HOSTS) })}\n`;
}

function withoutImages<Value>(turn: Turn<Value>): Turn<Value> {
  return { ...turn, images: [], prompt: (...given) => unseenNotice(turn.images ?? []) + turn.prompt(...given) };
}

function stop(cause: string, remedy: string): Fault {
  return new Fault(cause, `${remedy} Then run the same command again; the work so far is kept.`);
}

async function attemptWithBackOff<Value>(
  context: TurnContext,
  turn: Turn<Value>,
  complaint: string,
): Promise<Attempted<Value>> {
  const { project, signal } = context.workspace;
  const { retries, minDelay, maxDelay } = project.settings.retry;
  const attemptOrThrow = async (): Promise<Attempted<Value>> => {
    const result = await attempt(context, turn, complaint);
    if ('failure' in result && result.failure.kind === 'api') throw new TransientFault(result.failure.detail);
    return result;
  };
  const backOff = { retries, minTimeout: minDelay, maxTimeout: maxDelay, randomize: true, signal };
  try {
    return await pRetry(attemptOrThrow, { ...backOff, shouldRetry: ({ error }) => error instanceof TransientFault });
  } catch (error) {
    if (!(error instanceof TransientFault)) throw error;
    return { failure: { kind: 'api', detail: `its API failed: ${error.message}` } };
  }
}

async function attempt<Value>(context: TurnContext, turn: Turn<Value>, complaint: string): Promise<Attempted<Value>> {
  const { workspace, budget, ask, record, onActivity } = context;
  const { agent, role, round } = turn;
  const allowance = budget.allowsMore();
  if (!allowance.ok) return { overBudget: allowance.reason };

  const { builtIn } = profileOf(workspace.project, agent);
  if (builtIn) await download(workspace.project.env, builtIn, watcherIn(context));
  for (const text of budget.blindSpots()) await record({ type: 'noted', text });
  await record({ type: 'turn_started', round, role, agent });
  await turn.prepare(agent);
  const prompt = aboutSandbox(workspace) + turn.prompt(complaint, agent);
  const stem = nextStem(turn.dir, role);
  saveRecord(`${stem}.prompt.md`, prompt);
  const started = timeAwake();
  const answer = await ask({ ...turn, prompt, workspace, transcriptFile: `${stem}.transcript.md`, onActivity });
  const seconds = (timeAwake() - started) / 1000;
  const spent: Spent = { agent, role, round, seconds, ...(await costOf(answer)) };
  budget.spending.push(spent);

  const reading = answer.failure ? { failure: answer.failure } : turn.read(answer.message);
  if ('value' in reading) return { value: reading.value, spent };
  const failure: Failure = 'failure' in reading ? reading.failure : { kind: 'unusable', detail: reading.complaint };
  await record({ type: 'attempt_failed', reason: failure.detail, spent });
  workspace.signal.throwIfAborted();
  return { failure };
}

/** Such as `round-2/reviewer-3`, for the third attempt. */
function nextStem(dir: string, role: Role): string {
  let number = 1;
  while (fs.existsSync(path.join(dir, `${role}-${number}.prompt.md`))) number += 1;
  return path.join(dir, `${role}-${number}`);
}
