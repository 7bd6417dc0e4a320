// A run's state is its journal, folded. Resuming, status, the logs and the report all read this one fold.

import { pick, union } from 'es-toolkit';
import { addReview, resultsOf } from '../judge/dossier.ts';
import { openDoubts } from '../judge/result.ts';
import type { Feedback, Position, Recorded, RunEvent } from './events.ts';
import { isPushable, type Round, type RunState } from './state.ts';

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
    carriedAcceptances: [],
    remarks: [],
    claims: [],
    reviewsForClaims: 0,
    reruns: [],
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
      state.opened = event;
      state.ending = undefined;
      break;
    case 'baselined':
      state.baseIsRed = event.gates.some((gate) => gate.status === 'failed');
      break;
    case 'adopted':
      state.replaceable.push(event.head);
      state.offer = undefined;
      state.carriedAcceptances = event.acceptances ?? [];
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
    case 'relapsed':
      state.relapse = { tree: event.tree };
      state.repairs = 0;
      break;
    case 'claimed':
      state.claims = event.claims;
      if (!event.asksAgain) break;
      state.reviewsForClaims += 1;
      reviewAgain(state);
      break;
    case 'reran':
      state.reruns.push(event);
      break;
    case 'answered':
      state.unanswered = state.unanswered.filter(({ id }) => !event.ids.includes(id));
      state.answeredComments.push(...event.ids);
      break;
    case 'based':
      if (state.approved) state.replaceable.push(event.position.work);
      break;
    case 'implemented': {
      const { round: number, agent: implementer, commit, tree, leftOut, reply, title } = event;
      const acceptances = round?.acceptances ?? state.carriedAcceptances;
      const made = { base: position.base, commit, tree, leftOut };
      begin(state, { number, implementer, ...made, reply, title, verdicts: [], acceptances });
      state.position = { ...position, work: commit };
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
      round.evidence = undefined;
      // A verdict that is older than its screening has not seen these.
      if (!round.isFinal && openDoubts(resultsOf(round)).length > 0) round.verdicts = [];
      if (!isPushable(round)) break;
      state.position = { ...position, parents: [round.commit] };
      state.replaceable.push(round.commit);
      break;
    case 'reviewed':
      round.reviewer = event.spent.agent;
      state.question = undefined;
      addReview(round, event);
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
    case 'offered':
      state.offer = event.offer;
      break;
    case 'accepted':
      accept(state, event);
      break;
    case 'cleared':
      state.replaceable.push(event.commit);
      break;
    case 'pull_saved':
      state.pull = { number: event.number, url: event.url, draft: event.draft };
      break;
    case 'merged':
      state.mergeCommit = event.commit;
      state.isOurMerge = event.isOurs;
      break;
    case 'watched':
      state.watch = event;
      break;
    case 'revert_saved':
      state.revert = pick(event, ['number', 'url', 'commit']);
      break;
    case 'reverted':
      (state.revert as NonNullable<RunState['revert']>).mergeCommit = event.commit;
      break;
    case 'noted':
      state.notes = union(state.notes, [event.text]);
      state.refusedHosts = union(state.refusedHosts, event.refusedHosts ?? []);
      break;
    case 'ended':
      state.ending = pick(event, ['outcome', 'note', 'nextStep']);
      if (event.outcome === 'needs_human' || event.outcome === 'dismissed') countAfresh(state);
      break;
  }
}

function begin(state: RunState, round: Round): void {
  state.rounds.push(round);
  state.question = state.offer = undefined;
  state.isCutOff = false;
}

function accept(
  state: RunState,
  { round, offer, tree, name, reason, settled }: Extract<RunEvent, { type: 'accepted' }>,
): void {
  const { base, commit, doubts } = offer;
  const given = doubts.map(({ covers }) => ({ covers, by: 'maintainer' as const, name, round, reason }));
  const kept = pick(offer, ['base', 'commit', 'implementer', 'reviewer', 'reply', 'title']);
  const [verdicts, acceptances] = [[...offer.verdicts], [...offer.acceptances, ...given]];
  state.rounds = state.rounds.filter(({ decision }) => decision);
  // The same tree again is no stall.
  state.roundsAtRerun = state.rounds.length;
  begin(state, { ...kept, number: round, tree, verdicts, acceptances, isFinal: !offer.isUntried });
  state.position = { base, work: commit, parents: [commit] };
  state.replaceable.push(commit);
  state.answeredComments.push(...settled);
}

function sendBack(state: RunState, feedback: Feedback): void {
  state.approved = false;
  state.roundsAtFeedback = state.rounds.length;
  state.feedback = [...state.feedback.filter(({ cause }) => cause !== feedback.cause), feedback];
  state.answeredComments.push(...(feedback.commentIds ?? []));
  if (feedback.cause === 'check') state.repairs += 1;
  if (feedback.cause === 'maintainer' || feedback.cause === 'earlier_run') state.roundsAtRerun = state.rounds.length;
}

function hear(state: RunState, { remarks, news, gone, pull }: Extract<RunEvent, { type: 'heard' }>): void {
  state.heardOn = pull ?? state.heardOn;
  const replaced = [...gone, ...remarks.map(({ id }) => id)];
  state.remarks = [...state.remarks.filter(({ id }) => !replaced.includes(id)), ...remarks];
  if (remarks.length > 0) state.question = undefined;
  if (news.length === 0) return;
  state.unanswered.push(...news.map((id) => ({ id, afterRound: state.rounds.length })));
  // A verdict that was given without these words no longer counts, and the same round is reviewed again.
  for (const earlier of state.rounds) earlier.isOutdated = true;
  if (state.offer) state.offer = { ...state.offer, verdicts: [] };
  reviewAgain(state);
}

function reviewAgain(state: RunState): void {
  const round = state.rounds.at(-1);
  if (!round || (round.decision && !state.approved)) return;
  round.isOutdated = false;
  round.acceptances = round.acceptances.filter(({ by, round: given }) => by === 'maintainer' || given !== round.number);
  state.approved = false;
  round.verdicts = [];
  round.decision = round.evidence = undefined;
}

/** A review cannot tell that a check is green again, or that a maintainer is content. */
function outlivesReview(cause: Feedback['cause']): boolean {
  return cause === 'check' || cause === 'maintainer';
}

function countAfresh(state: RunState): void {
  state.roundsAtHandOff = state.rounds.filter((round) => round.decision).length;
  state.roundsAtFeedback = state.roundsAtHandOff;
  state.roundsAtRerun = state.roundsAtHandOff;
  state.repairs = state.reviewsForClaims = 0;
  state.isAsking = false;
}

function waitingFor(event: RunEvent): string | undefined {
  if (event.type === 'waiting') return event.what;
  return event.type === 'turn_started' ? `${event.agent}, the ${event.role} of round ${event.round}` : undefined;
}
