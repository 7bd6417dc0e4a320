// Phase 2. Each step records one event, and the next step is chosen from the state alone, so a rerun needs no special path.
import { isPushable, type Round, type RunState } from '../archive/state.ts';
import { type Decision, decide, decideBeforeReview } from '../judge/decision.ts';
import { count } from '../support/text.ts';
import { push } from './branch.ts';
import { checkUp } from './checkup.ts';
import { gatherEvidence } from './evidence.ts';
import { implement } from './implement.ts';
import { review } from './review.ts';
import type { Run } from './run.ts';

/** Plays until a round passes. Otherwise gives the reason why a person must take over. */
export async function playRounds(run: Run): Promise<string | undefined> {
  while (!run.state.approved) {
    const round = run.state.rounds.at(-1);
    const stop = round && !round.decision ? await advance(run, round) : (reasonToStop(run) ?? (await implement(run)));
    if (stop) return stop;
  }
  return undefined;
}

async function advance(run: Run, round: Round): Promise<string | undefined> {
  const conclude = (decision: Decision): Promise<undefined> =>
    run.record({ type: 'decided', round: round.number, decision });
  if (!round.checkup) {
    await checkUp(run, round);
    return run.options.pushRounds && isPushable(round) ? push(run, round.commit) : undefined;
  }
  const refusal = decideBeforeReview(round.checkup);
  if (refusal) return conclude(refusal);

  const verdict = round.verdicts.at(-1);
  if (!verdict) return review(run, round);
  const decision = decide(verdict, round.evidence, run.settings);
  if (!round.evidence && decision.outcome === 'passed') return gatherEvidence(run, round, verdict);
  // The reviewer may only have forgotten to accept a file, which should not cost a round.
  if (round.evidence?.existingTests === 'failed' && round.verdicts.length === 1) return review(run, round);
  return conclude(decision);
}

function reasonToStop({ state, settings }: Run): string | undefined {
  if (state.gaveUp) return `The implementer gave up: ${state.gaveUp}`;
  const played = state.rounds.slice(state.roundsAtHandOff);
  if (played.length >= settings.maxRounds)
    return `${count(played.length, 'round')} did not get the change merged. Run again for more.`;
  if (repeatsItself(state)) return 'The rounds have stalled: the last one gave the same tree again.';
  if (roundsWithoutProgress(state) >= settings.stallRounds)
    return `The rounds have stalled: no progress in ${count(settings.stallRounds, 'round')}.`;
  return undefined;
}

function repeatsItself({ rounds, roundsAtRerun }: RunState): boolean {
  const trees = rounds.slice(roundsAtRerun).map(({ tree }) => tree);
  return trees.slice(0, -1).includes(trees.at(-1) as string);
}

function roundsWithoutProgress({ rounds, roundsAtFeedback }: RunState): number {
  const standings = rounds.slice(roundsAtFeedback).map(standing);
  return standings.length - 1 - standings.indexOf(Math.max(...standings));
}

/** Orders rounds: by score, and below any score by how far they got. */
export function standing({ decision, checkup }: Round): number {
  const early = checkup && decideBeforeReview(checkup)?.outcome;
  return decision?.score ?? (early === undefined ? -1 : early === 'gate_failed' ? -2 : -3);
}
