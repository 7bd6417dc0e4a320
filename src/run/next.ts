// What a run does next follows from its state alone, so the first start and every later one take the same path.
import type { Settings } from '../config/schema.ts';
import { count } from '../support/text.ts';
import { approves } from '../judge/decision.ts';
import { probesIn } from '../judge/verifiers/probes.ts';
import { refusalIn } from '../judge/result.ts';
import type { Round, RunState } from './state.ts';

export type Step = 'implement' | 'screen' | 'review' | 'gather_evidence' | 'decide' | 'submit' | 'close_up';

/** The ways that the rounds end without a change to merge. */
export type Impasse = 'question' | 'out_of_rounds' | 'same_tree' | 'no_progress';

export function next(state: RunState, settings: Settings): { step: Step } | { end: Impasse } {
  const round = state.rounds.at(-1);
  if (state.mergeCommit) return { step: 'close_up' };
  if (state.approved) return { step: 'submit' };
  if (state.isAsking) return { end: 'question' };
  if (round && !round.decision) return { step: nextInRound(round, settings) };
  if (roundsPlayed(state) >= settings.maxRounds) return { end: 'out_of_rounds' };
  if (repeatsItself(state)) return { end: 'same_tree' };
  if (roundsWithoutProgress(state) >= settings.stallRounds) return { end: 'no_progress' };
  return { step: 'implement' };
}

function nextInRound({ screening, verdicts, evidence }: Round, settings: Settings): Step {
  if (!screening) return 'screen';
  if (refusalIn(screening)) return 'decide';
  if (verdicts.length === 0) return 'review';
  if (!evidence)
    return approves(verdicts.at(-1), settings) || probesIn(verdicts).length > 0 ? 'gather_evidence' : 'decide';
  return verdicts.length === 1 && evidence.some(({ secondLook }) => secondLook) ? 'review' : 'decide';
}

export function describeImpasse(impasse: Impasse, state: RunState, { stallRounds }: Settings): string {
  const asked = state.questions.at(-1);
  return {
    question: `The ${asked?.role} asks:\n${asked?.text}`,
    out_of_rounds: `${count(roundsPlayed(state), 'round')} did not get the change merged. Run again for more.`,
    same_tree: 'The rounds have stalled: the last one gave the same tree again.',
    no_progress: `The rounds have stalled: no progress in ${count(stallRounds, 'round')}.`,
  }[impasse];
}

function roundsPlayed({ rounds, roundsAtHandOff }: RunState): number {
  return rounds.length - roundsAtHandOff;
}

/** Whether the last round's tree was judged before, on the same base: on another it is another change. */
export function repeatsItself({ rounds, roundsAtRerun }: RunState): boolean {
  const changes = rounds.slice(roundsAtRerun).map(({ base, tree }) => `${base} ${tree}`);
  return changes.slice(0, -1).includes(changes.at(-1) as string);
}

function roundsWithoutProgress({ rounds, roundsAtFeedback }: RunState): number {
  const ranks = rounds.slice(roundsAtFeedback).map(rankOf);
  return ranks.length - 1 - ranks.indexOf(Math.max(...ranks));
}

/** Orders rounds: by score, and below any score by how far they got. */
export function rankOf({ decision, screening = [] }: Round): number {
  const refusal = refusalIn(screening);
  return decision?.score ?? (!refusal ? -1 : refusal.outcome === 'gate_failed' ? -2 : -3);
}
