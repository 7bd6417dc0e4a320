// A run's state is its journal, folded. Resuming, status, the logs and the report all read this one fold.

import { pick, union } from 'es-toolkit';
import type { Role, Spent } from '../journal/spending.ts';
import type { Decision } from '../judge/decision.ts';
import type { Result } from '../judge/result.ts';
import type { Verdict } from '../judge/verdict.ts';
import type { Ending, Feedback, HeardRemark, Position, Recorded, RunEvent } from './events.ts';

export interface Round {
  number: number;
  implementer: string;
  base: string;
  commit: string;
  tree: string;
  reply: string;
  title?: string | undefined;
  screening?: Result[];
  reviewer?: string;
  /** A second one answers what the evidence showed. */
  verdicts: Verdict[];
  /** Gathered for the latest verdict. */
  evidence?: Result[] | undefined;
  /** What the reviewer was asked a second time about. */
  firstEvidence?: Result[] | undefined;
  decision?: Decision | undefined;
  decidedAt?: string;
}

export interface AskedQuestion {
  role: Role;
  text: string;
  issueDigest: string | undefined;
}

export interface RunState {
  opened?: Extract<RunEvent, { type: 'opened' }>;
  position?: Position;
  baseIsRed: boolean;
  rounds: Round[];
  /** How many rounds there were at the last hand-off; the limit counts from there. */
  roundsAtHandOff: number;
  /** How many there were when the task last changed; progress counts from there. */
  roundsAtFeedback: number;
  /** How many there were when a person last stepped in; a tree from before that may be judged again. */
  roundsAtRerun: number;
  /** How many there were at the last adoption; the earlier ones lack the adopted commits. */
  roundsAtAdoption: number;
  /** A round passed, and nothing has sent the work back since. */
  approved: boolean;
  /** The work holds the edits of a turn that did not finish. */
  isCutOff: boolean;
  /** A question has just been asked, so the run is about to be handed off. */
  isAsking: boolean;
  /** The last question, until a later turn ends or a maintainer says something. */
  question?: AskedQuestion | undefined;
  questions: AskedQuestion[];
  /** What maintainers have said, as it stands. */
  remarks: HeardRemark[];
  /** The remarks that are owed an answer, each with the number of rounds before it. */
  unanswered: { id: string; afterRound: number }[];
  /** A pull request that was closed before a restart, and so does not dismiss the run. */
  closedPull?: number | undefined;
  earlierMerge?: Extract<RunEvent, { type: 'reopened' }>;
  feedback: Feedback[];
  answeredComments: string[];
  repairs: number;
  /** Branch heads that a push may replace without losing anybody's work. */
  replaceable: string[];
  pull?: { number: number; url: string; draft: boolean };
  mergeCommit?: string;
  spending: Spent[];
  notes: string[];
  refusedHosts: string[];
  /** Whether the last start had no sandbox, and the rounds of which some step was taken in such a start. */
  isUnconfined: boolean;
  unconfinedRounds: number[];
  /** What the run is doing or waiting for, while it is under way. */
  waitingFor?: string | undefined;
  /** Absent while the run is under way, and after it was killed. */
  ending?: Ending | undefined;
}

export function fold(events: Recorded[]): RunState {
  const state: RunState = {
    baseIsRed: false,
    rounds: [],
    roundsAtHandOff: 0,
    roundsAtFeedback: 0,
    roundsAtRerun: 0,
    roundsAtAdoption: 0,
    approved: false,
    isCutOff: false,
    isAsking: false,
    questions: [],
    remarks: [],
    unanswered: [],
    feedback: [],
    answeredComments: [],
    repairs: 0,
    replaceable: [],
    spending: [],
    notes: [],
    refusedHosts: [],
    isUnconfined: false,
    unconfinedRounds: [],
  };
  for (const event of events) apply(state, event);
  return state;
}

export function apply(state: RunState, event: Recorded): void {
  const round = state.rounds.at(-1) as Round;
  const position = state.position as Position;
  if ('spent' in event && event.spent) state.spending.push(event.spent);
  if ('position' in event && event.position) state.position = event.position;
  if ('feedback' in event && event.feedback) sendBack(state, event.feedback);
  if (event.type !== 'noted') state.waitingFor = waitingFor(event);
  if (state.isUnconfined && 'round' in event && event.type !== 'decided')
    state.unconfinedRounds = union(state.unconfinedRounds, [event.round]);

  switch (event.type) {
    case 'opened':
      state.isUnconfined = event.withoutSandbox ?? false;
      forgetOldEvidence(state, event.format);
      state.opened = event;
      state.ending = undefined;
      break;
    case 'baselined':
      state.baseIsRed = event.gates.some((gate) => gate.status === 'failed');
      break;
    case 'adopted':
      state.replaceable.push(event.head);
      state.isCutOff &&= event.position.work !== event.position.base;
      // A round that was under way has been overtaken, and is played again.
      state.rounds = state.rounds.filter(({ decision }) => decision);
      state.roundsAtAdoption = state.roundsAtRerun = state.roundsAtFeedback = state.rounds.length;
      break;
    case 'inherited':
      state.replaceable.push(...event.commits);
      state.closedPull ??= event.closedPull;
      break;
    case 'reopened':
      state.earlierMerge = event;
      break;
    case 'heard':
      hear(state, event);
      break;
    case 'answered':
      state.unanswered = state.unanswered.filter(({ id }) => !event.ids.includes(id));
      state.answeredComments.push(...event.ids);
      break;
    case 'based':
      if (state.approved) state.replaceable.push(event.position.work);
      break;
    case 'implemented': {
      const { round: number, agent: implementer, commit, tree, reply, title } = event;
      state.rounds.push({ number, implementer, base: position.base, commit, tree, reply, title, verdicts: [] });
      state.position = { ...position, work: commit };
      state.question = undefined;
      state.isCutOff = false;
      break;
    }
    case 'cut_off':
      state.position = { ...position, work: event.commit };
      state.isCutOff = true;
      break;
    case 'gave_up':
      state.isCutOff = false;
      state.isAsking = true;
      state.question = { role: event.spent.role, text: event.reason, issueDigest: state.opened?.issueDigest };
      state.questions.push(state.question);
      state.position = { ...position, work: event.commit };
      break;
    case 'checked':
      round.screening = event.results;
      if (!isPushable(round)) break;
      state.position = { ...position, parents: [round.commit] };
      state.replaceable.push(round.commit);
      break;
    case 'reviewed':
      round.reviewer = event.spent.agent;
      state.question = undefined;
      round.verdicts.push(event.verdict);
      round.firstEvidence = round.evidence;
      round.evidence = undefined;
      break;
    case 'tested':
      round.evidence = event.results;
      break;
    case 'decided':
      round.decision = event.decision;
      round.decidedAt = event.at;
      state.approved = event.decision.outcome === 'passed';
      if (round.reviewer)
        state.feedback = state.feedback.filter(({ cause }) => !state.approved && outlivesReview(cause));
      break;
    case 'cleared':
      state.replaceable.push(event.commit);
      break;
    case 'pull_saved':
      state.pull = { number: event.number, url: event.url, draft: event.draft };
      break;
    case 'merged':
      state.mergeCommit = event.commit;
      break;
    case 'noted':
      // Before `opened` said so, a note did.
      if (event.text.startsWith('No sandbox (')) state.isUnconfined = true;
      else state.notes = union(state.notes, [event.text]);
      state.refusedHosts = union(state.refusedHosts, event.refusedHosts ?? []);
      break;
    case 'ended':
      state.ending = pick(event, ['outcome', 'note', 'nextStep']);
      if (event.outcome === 'needs_human' || event.outcome === 'dismissed') countAfresh(state);
      break;
  }
}

/** Whether the round made a new tree that passed the guards. */
export function isPushable({ screening }: Round): boolean {
  return screening?.every(({ outcome }) => outcome !== 'no_change' && outcome !== 'guard_failed') ?? false;
}

export function resultsOf({ screening = [], evidence = [] }: Round): Result[] {
  return [...screening, ...evidence];
}

export function lastReviewed(state: RunState): Round | undefined {
  return state.rounds.findLast((round) => round.reviewer && round.decision);
}

function sendBack(state: RunState, feedback: Feedback): void {
  state.approved = false;
  state.roundsAtFeedback = state.rounds.length;
  state.feedback = [...state.feedback.filter(({ cause }) => cause !== feedback.cause), feedback];
  state.answeredComments.push(...(feedback.commentIds ?? []));
  if (feedback.cause === 'check') state.repairs += 1;
  if (feedback.cause === 'maintainer' || feedback.cause === 'earlier_run') state.roundsAtRerun = state.rounds.length;
}

function hear(state: RunState, { remarks, news, gone }: Extract<RunEvent, { type: 'heard' }>): void {
  const replaced = [...gone, ...remarks.map(({ id }) => id)];
  state.remarks = [...state.remarks.filter(({ id }) => !replaced.includes(id)), ...remarks];
  if (remarks.length > 0) state.question = undefined;
  if (news.length === 0) return;
  state.unanswered.push(...news.map((id) => ({ id, afterRound: state.rounds.length })));
  // A verdict that was given without these words no longer counts, and the same round is reviewed again.
  const round = state.rounds.at(-1);
  if (!round || (round.decision && !state.approved)) return;
  state.approved = false;
  round.verdicts = [];
  round.decision = round.evidence = undefined;
}

/** A review cannot tell that a check is green again, or that a maintainer is content. */
function outlivesReview(cause: Feedback['cause']): boolean {
  return cause === 'check' || cause === 'maintainer';
}

/** Format 1 did not record whether its evidence vetoes, so a round that is still open gathers it again. */
function forgetOldEvidence(state: RunState, format: number): void {
  const round = state.rounds.at(-1);
  if (state.opened?.format === 1 && format > 1 && round && !round.decision) round.evidence = undefined;
}

function countAfresh(state: RunState): void {
  state.roundsAtHandOff = state.rounds.filter((round) => round.decision).length;
  state.roundsAtFeedback = state.roundsAtHandOff;
  state.roundsAtRerun = state.roundsAtHandOff;
  state.repairs = 0;
  state.isAsking = false;
}

function waitingFor(event: RunEvent): string | undefined {
  if (event.type === 'waiting') return event.what;
  return event.type === 'turn_started' ? `${event.agent}, the ${event.role} of round ${event.round}` : undefined;
}

/** The notes, after a warning about the rounds that had no sandbox. */
export function notesOf({ notes, rounds, unconfinedRounds }: RunState): string[] {
  const numbers = unconfinedRounds.filter((number) => number <= rounds.length);
  const warning = `${numbers.length > 1 ? 'Rounds' : 'Round'} ${numbers.join(', ')} ran with no sandbox, so agents and gates had the user's rights.`;
  return numbers.length > 0 ? [warning, ...notes] : notes;
}
