// What a reader wants to know of the rounds, and the loop never needs to.

import { compact, pick, uniq } from 'es-toolkit';
import type { Spent } from '../../journal/spending.ts';
import { resultsOf } from '../../judge/dossier.ts';
import { openDoubts } from '../../judge/result.ts';
import { describeFinding, findingsOf, formatScore } from '../../judge/score.ts';
import { firstLine } from '../../support/text.ts';
import type { Feedback, HeardRemark, Recorded } from '../events.ts';
import { lastReviewed, type Round, type RunState } from '../state.ts';

const LONGEST_POINT = 400;
const SENDERS: Partial<Record<Feedback['cause'], string>> = {
  check: 'CI',
  base: 'a moved base',
  maintainer: 'a maintainer',
};

/** Why a round that was over had to be followed by another. */
export interface Setback {
  /** Such as `CI`. */
  by: string;
  text: string;
}

/** An agent's question, and what came of it. */
export interface Exchange extends Pick<Spent, 'round' | 'agent' | 'role'> {
  text: string;
  answers: HeardRemark[];
  /** Or its author commented. */
  isEdited?: boolean;
}

/** After a hand-off, the round that was pushed for a person, which is the best one and not always the last. */
export function roundOnOffer(state: RunState, events: Recorded[]): Round | undefined {
  const isHandedOff = state.ending?.outcome === 'needs_human' && !state.approved;
  const handed = state.offer ?? (isHandedOff ? events.findLast((event) => event.type === 'pushed') : undefined);
  return state.rounds.findLast(({ commit }) => commit === handed?.commit) ?? lastReviewed(state);
}

/** By round number. */
export function setbacksIn(events: Recorded[]): Map<number, Setback> {
  const setbacks = new Map<number, Setback>();
  let over: number | undefined;
  for (const event of events) {
    if (event.type === 'decided' || event.type === 'implemented')
      over = event.type === 'decided' ? event.round : undefined;
    if (event.type === 'decided') setbacks.delete(event.round);
    const feedback = 'feedback' in event ? event.feedback : undefined;
    const by = feedback && SENDERS[feedback.cause];
    if (!by || over === undefined) continue;
    const remarks = event.type === 'heard' ? event.remarks.map(({ author, body }) => `${author}: ${body}`) : [];
    setbacks.set(over, { by, text: remarks.join('\n') || feedback.text });
  }
  return setbacks;
}

/** The round that the next start goes on from, and what stands between it and a merge, a line each. */
export function openPointsIn(state: RunState, events: Recorded[]): { round?: Round | undefined; points: string[] } {
  // A job of the Action, which alone counts earlier rounds, starts on a new machine from what was pushed.
  const isInAction = state.opened?.earlierRounds !== undefined;
  const round = isInAction
    ? roundOnOffer(state, events)
    : state.rounds.findLast(({ decision }) => decision && decision.outcome !== 'no_change');
  if (!round || state.mergeCommit) return { round, points: [] };
  const setback = setbacksIn(events).get(round.number);
  const reviewed = round.reviewer ? undefined : lastReviewed(state);
  const [first, ...rest] = uniq([...pointsOf(round), ...(reviewed ? pointsOf(reviewed) : [])]);
  const veto = isVetoedAtHighScore(round, state) ? `Scored ${formatScore(round.decision?.score)}, but vetoed: ` : '';
  const sentBack = setback && `Sent back by ${setback.by}: ${firstLine(setback.text, LONGEST_POINT)}`;
  return { round, points: compact([sentBack, first && veto + first, ...rest]) };
}

export function isVetoedAtHighScore({ decision }: Round, { opened }: RunState): boolean {
  return decision?.outcome === 'vetoed' && (decision.score ?? 0) >= (opened?.threshold ?? Infinity);
}

/** The score comes up only if nothing explains it. */
function pointsOf(round: Round): string[] {
  const { decision, verdicts } = round;
  if (!decision || decision.outcome === 'passed') return [];
  const findings = verdicts.slice(-1).flatMap(findingsOf).map(describeFinding);
  const reasons = decision.outcome === 'below_threshold' && findings.length > 0 ? [] : decision.reasons;
  const doubts = openDoubts(resultsOf(round)).map(({ text }) => text);
  return [...reasons, ...doubts, ...findings].map((text) => firstLine(text, LONGEST_POINT));
}

export function questionsIn(events: Recorded[]): Exchange[] {
  const exchanges: Exchange[] = [];
  let open: Exchange | undefined;
  let issueDigest: string | undefined;
  for (const event of events) {
    if (event.type === 'opened' && open && event.issueDigest !== issueDigest) open.isEdited = true;
    if (event.type === 'opened') issueDigest = event.issueDigest;
    if (event.type === 'heard') open?.answers.push(...event.remarks);
    if (event.type === 'implemented' || event.type === 'reviewed') open = undefined;
    if (event.type !== 'gave_up') continue;
    open = { ...pick(event.spent, ['round', 'agent', 'role']), text: event.reason, answers: [] };
    exchanges.push(open);
  }
  return exchanges;
}
