// The steps that judge a round. Each records one event.
import { agentFor } from '../../agents/profiles.ts';
import { roundDir } from '../../journal/layout.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { decide } from '../../verify/decision.ts';
import { existingTests } from '../../verify/existing-tests.ts';
import { gates } from '../../verify/gates.ts';
import { guards } from '../../verify/guards.ts';
import { lostTests } from '../../verify/lost-tests.ts';
import { novelty } from '../../verify/novelty.ts';
import { proof } from '../../verify/proof.ts';
import { askForVerdict } from '../../verify/review.ts';
import { archiveChange, type Candidate, type Verifier, verify } from '../../verify/verifier.ts';
import { push } from '../branch.ts';
import { contextFor, openPoints } from '../briefing.ts';
import type { Ending } from '../events.ts';
import { repeatsItself } from '../next.ts';
import { currentRound, type Run } from '../run.ts';
import { isPushable, lastReviewed, resultsOf } from '../state.ts';
import { leaveForPerson } from './hand-off.ts';

/** What a round must pass to be worth a review. */
const SCREENING: Verifier[] = [novelty, guards, gates, lostTests];

/** What the program finds out for itself about a round that the reviewer passed. */
const EVIDENCE: Verifier[] = [existingTests, proof];

export async function screen(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  const candidate = await candidateOf(run);
  await archiveChange(run, candidate);
  await run.record({ type: 'checked', round: round.number, results: await verify(run, candidate, SCREENING) });
  if (!run.options.pushRounds || !isPushable(round)) return GO_ON;
  const pushed = await push(run, round.commit);
  return pushed.ok ? GO_ON : leaveForPerson(run, pushed.reason);
}

export async function review(run: Run): Promise<StepResult<Ending>> {
  const { state, settings } = run;
  const round = currentRound(run);
  const agent = agentFor(settings, 'reviewer', round.number);
  const turn = await askForVerdict(run, await candidateOf(run), {
    agent,
    round: round.number,
    context: contextFor(run, agent, round.number),
    earlier: openPoints(state, lastReviewed(state)),
    reply: round.reply,
    results: resultsOf(round),
  });
  if ('overBudget' in turn) return leaveForPerson(run, turn.overBudget);
  await run.record({ type: 'reviewed', round: round.number, verdict: turn.value, spent: turn.spent });
  return GO_ON;
}

export async function gatherEvidence(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run).number;
  await run.record({ type: 'waiting', what: `the evidence for round ${round}` });
  await run.record({ type: 'tested', round, results: await verify(run, await candidateOf(run), EVIDENCE) });
  return GO_ON;
}

export async function decideRound(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  const decision = decide(resultsOf(round), round.verdicts.at(-1), run.settings);
  await run.record({ type: 'decided', round: round.number, decision });
  return GO_ON;
}

async function candidateOf(run: Run): Promise<Candidate> {
  const { number, base, commit, verdicts } = currentRound(run);
  return {
    base,
    commit,
    label: `round ${number}`,
    change: await run.workspace.store.change({ base, commit }),
    logDir: roundDir(run.journal.dir, number),
    isRepeat: repeatsItself(run.state),
    verdict: verdicts.at(-1),
  };
}
