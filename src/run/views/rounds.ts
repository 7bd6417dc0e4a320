// What a reader wants to know of the rounds, and the loop never needs to.

import { resultsOf } from '../../judge/dossier.ts';
import { openDoubts } from '../../judge/result.ts';
import { describeFinding, findingsOf } from '../../judge/score.ts';
import { firstLine } from '../../support/text.ts';
import type { Feedback, Recorded } from '../events.ts';
import { lastReviewed, type Round, type RunState } from '../state.ts';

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

/** After a hand-off, the round that was pushed for a person, which is the best one and not always the last. */
export function roundOnOffer(state: RunState, events: Recorded[]): Round | undefined {
  const pushed = events.findLast((event) => event.type === 'pushed');
  const isHandedOff = state.ending?.outcome === 'needs_human' && !state.approved;
  const offered = isHandedOff ? state.rounds.findLast(({ commit }) => commit === pushed?.commit) : undefined;
  return offered ?? lastReviewed(state);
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

/** What stands between a round and a merge, a line each. The score comes up only if nothing explains it. */
export function openPointsOf(round: Round): string[] {
  const { decision, verdicts } = round;
  const verdict = verdicts.at(-1);
  if (!decision || decision.outcome === 'passed') return [];
  const findings = verdict ? findingsOf(verdict).map(describeFinding) : [];
  const reasons = decision.outcome === 'below_threshold' && findings.length > 0 ? [] : decision.reasons;
  const doubts = openDoubts(resultsOf(round)).map(({ text }) => text);
  return [...new Set([...reasons, ...doubts, ...findings].map((text) => firstLine(text, 400)))];
}
