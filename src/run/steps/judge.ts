// The steps that judge a round. Each records one event.

import { agentFor } from '../../agents/profiles.ts';
import { roundDir } from '../../journal/layout.ts';
import { archiveChange, archiveProgress, diffSince } from '../../judge/archive.ts';
import { decide } from '../../judge/decision.ts';
import { gatherEvidence, screen } from '../../judge/judge.ts';
import { FOR_A_MERGE } from '../../judge/policy.ts';
import { review } from '../../judge/review.ts';
import type { Candidate } from '../../judge/verifier.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { push } from '../branch.ts';
import { briefingFor, describeClaims, pointsForReviewer } from '../briefing.ts';
import { expectedSteps } from '../ci/expected.ts';
import type { Ending } from '../events.ts';
import { askingWordsOf } from '../issue/text.ts';
import { listen } from '../listen.ts';
import { repeatsItself } from '../next.ts';
import type { Run } from '../run.ts';
import { currentRound } from '../run.ts';
import { isPushable, lastReviewed } from '../state.ts';
import { leaveForPerson } from './hand-off.ts';

export async function screenRound(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  const candidate = await candidateOf(run);
  await archiveChange(run, candidate);
  await archiveProgress(run, candidate, run.state.rounds.at(-2));
  await run.record({ type: 'checked', round: round.number, results: await screen(run, candidate, FOR_A_MERGE) });
  if (!run.options.pushRounds || !isPushable(round)) return GO_ON;
  const hearing = await listen(run);
  if ('over' in hearing) return hearing.over;
  const pushed = await push(run, round.commit);
  return pushed.ok ? GO_ON : leaveForPerson(run, pushed.reason);
}

export async function reviewRound(run: Run): Promise<StepResult<Ending>> {
  const { state, settings } = run;
  const round = currentRound(run);
  const agent = agentFor(settings, 'reviewer', round.number);
  const candidate = await candidateOf(run);
  const reviewed = lastReviewed(state);
  const turn = await review(run, candidate, round, {
    agent,
    round: round.number,
    ...(await briefingFor(run, agent, round.number)),
    askingWords: askingWordsOf(run.issue, state.remarks),
    earlier: pointsForReviewer(state),
    claims: describeClaims(state),
    sinceLastReview: await diffSince(run, candidate, reviewed),
    reply: round.reply,
  });
  if ('overBudget' in turn) return leaveForPerson(run, turn.overBudget);
  const { value, spent } = turn;
  if ('question' in value) await run.record({ type: 'gave_up', commit: round.commit, reason: value.question, spent });
  else await run.record({ type: 'reviewed', round: round.number, ...value, spent });
  return GO_ON;
}

export async function gatherForRound(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  await run.record({ type: 'waiting', what: `the evidence for round ${round.number}` });
  const results = await gatherEvidence(run, await candidateOf(run), round, FOR_A_MERGE);
  await run.record({ type: 'tested', round: round.number, results });
  return GO_ON;
}

export async function decideRound(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  const decision = decide(round, FOR_A_MERGE, run.settings);
  await run.record({ type: 'decided', round: round.number, decision });
  return GO_ON;
}

async function candidateOf(run: Run): Promise<Candidate> {
  const { number, base, commit, leftOut, acceptances } = currentRound(run);
  const change = await run.workspace.store.change({ base, commit });
  return {
    base,
    commit,
    label: `round ${number}`,
    change,
    ciSteps: () =>
      expectedSteps(
        run,
        commit,
        change.map((file) => file.path),
      ),
    logDir: roundDir(run.journal.dir, number),
    leftOut,
    acceptances,
    isRepeat: repeatsItself(run.state),
    earlier: run.state.rounds.filter(({ decision }) => decision),
  };
}
