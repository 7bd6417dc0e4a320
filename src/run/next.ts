// What a run does next follows from its state alone, so the first start and every later one take the same path.

import type { Settings } from '../config/schema.ts';
import { approves } from '../judge/decision.ts';
import { resultsOf } from '../judge/dossier.ts';
import { type JudgingStep, nextStep } from '../judge/judge.ts';
import { FOR_A_MERGE } from '../judge/policy.ts';
import { isBarred, openDoubts, refusalIn } from '../judge/result.ts';
import { count, firstLine } from '../support/text.ts';
import type { Round, RunState } from './state.ts';

export type Step = 'implement' | JudgingStep | 'submit' | 'watch' | 'revert' | 'close_up';

/** The ways that the rounds end without a change to merge. */
export type Impasse = 'question' | 'beyond_reviewer' | 'not_enough' | 'out_of_rounds' | 'same_tree' | 'no_progress';

export function next(state: RunState, settings: Settings): { step: Step } | { end: Impasse } {
  const round = state.rounds.at(-1);
  if (state.watch?.state === 'red') return { step: 'revert' };
  if (state.mergeCommit) return { step: state.isOurMerge && !state.watch ? 'watch' : 'close_up' };
  if (state.approved) return { step: 'submit' };
  if (state.isAsking) return { end: 'question' };
  if (round && !round.decision) return { step: nextStep(round, FOR_A_MERGE, settings) };
  const isNew = round && state.rounds.length > state.roundsAtHandOff;
  if (isNew && round.isFinal && round.decision?.outcome !== 'passed') return { end: 'not_enough' };
  if (isNew && isAnswer(state) && needsOnlyMaintainer(round, settings)) return { end: 'beyond_reviewer' };
  if (isNew && repeatsItself(state) && isBarred(earlierTwins(state)[0]?.screening ?? []))
    return { end: 'beyond_reviewer' };
  if (roundsPlayed(state) >= settings.maxRounds) return { end: 'out_of_rounds' };
  if (isNew && repeatsItself(state)) return { end: 'same_tree' };
  if (roundsWithoutProgress(state) >= settings.stallRounds) return { end: 'no_progress' };
  return { step: 'implement' };
}

export function describeImpasse(impasse: Impasse, state: RunState, { stallRounds }: Settings): string {
  const asked = state.questions.at(-1);
  return {
    question: `The ${asked?.role} asks:\n${asked?.text}`,
    beyond_reviewer: 'The implementer has answered without editing, and what is left only a maintainer can accept.',
    not_enough: `With those doubts accepted, the change still does not pass: ${firstLine(state.rounds.at(-1)?.decision?.reasons[0] ?? '')}`,
    out_of_rounds: `${count(roundsPlayed(state), 'round')} did not get the change merged. Run again for more.`,
    same_tree: state.feedback.some(({ cause }) => cause === 'check')
      ? `The implementer found nothing to mend for the failed check. ${describeReruns(state)}`
      : 'The rounds have stalled: the last one gave the same tree again.',
    no_progress: `The rounds have stalled: no progress in ${count(stallRounds, 'round')}.`,
  }[impasse];
}

function describeReruns({ reruns }: RunState): string {
  const last = reruns.at(-1);
  if (last && !last.refusal) return 'It failed again when it was run once more.';
  return `We could not run it again. ${last?.refusal ?? 'Only its own service can.'} Start it again on the forge, and run again.`;
}

function roundsPlayed({ rounds, roundsAtHandOff, opened }: RunState): number {
  return rounds.length - roundsAtHandOff + (opened?.earlierRounds ?? 0);
}

/** Whether the last round's tree was judged before, on the same base: on another it is another change. */
export function repeatsItself(state: RunState): boolean {
  const { relapse, rounds, remarks } = state;
  // Unless a maintainer has said something of it, what broke the base does not merge a second time.
  const isReverted = relapse?.tree !== undefined && relapse.tree === rounds.at(-1)?.tree && remarks.length === 0;
  return isReverted || (earlierTwins(state).length > 0 && !isAnswer(state));
}

/** Whether the last round only replies to the review before it. Each tree may be answered for once. */
function isAnswer(state: RunState): boolean {
  const [previous, round] = [state.rounds.at(-2), state.rounds.at(-1)];
  const wasTurnedDown = previous?.reviewer !== undefined && previous.decision?.outcome !== 'passed';
  return wasTurnedDown && Boolean(round?.reply) && earlierTwins(state)[0] === previous;
}

function earlierTwins({ rounds, roundsAtRerun }: RunState): Round[] {
  const last = rounds.at(-1);
  return rounds.slice(roundsAtRerun, -1).filter(({ base, tree }) => base === last?.base && tree === last.tree);
}

function needsOnlyMaintainer(round: Round, settings: Settings): boolean {
  const open = openDoubts(resultsOf(round));
  return (
    approves(round.verdicts.at(-1), settings) && open.length > 0 && open.every(({ beyondReviewer }) => beyondReviewer)
  );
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
