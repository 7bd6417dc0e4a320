// The steps that judge a round. Each records one event.

import { uniqBy } from 'es-toolkit';
import { agentFor } from '../../agents/profiles.ts';
import { roundDir } from '../../journal/layout.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { archiveChange, archiveProgress } from '../../judge/archive.ts';
import { decide } from '../../judge/decision.ts';
import { evidenceFor, SCREENING } from '../../judge/policy.ts';
import type { Probe } from '../../judge/verifiers/probes.ts';
import { probesIn } from '../../judge/verifiers/probes.ts';
import { acceptanceOf, openDoubts } from '../../judge/result.ts';
import { askForVerdict } from '../../judge/review.ts';
import type { Candidate } from '../../judge/verifier.ts';
import { verify } from '../../judge/verifier.ts';
import { push } from '../branch.ts';
import { briefingFor, openPoints } from '../briefing.ts';
import type { Ending } from '../events.ts';
import { listen } from '../listen.ts';
import { repeatsItself } from '../next.ts';
import type { Run } from '../run.ts';
import { currentRound } from '../run.ts';
import type { RunState } from '../state.ts';
import { isPushable, lastReviewed, resultsOf } from '../state.ts';
import { leaveForPerson } from './hand-off.ts';

export async function screen(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run);
  const candidate = await candidateOf(run);
  await archiveChange(run, candidate);
  await archiveProgress(run, candidate, run.state.rounds.at(-2));
  await run.record({ type: 'checked', round: round.number, results: await verify(run, candidate, SCREENING) });
  if (!run.options.pushRounds || !isPushable(round)) return GO_ON;
  const hearing = await listen(run);
  if ('over' in hearing) return hearing.over;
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
    ...(await briefingFor(run, agent, round.number)),
    earlier: openPoints(state, lastReviewed(state)),
    reply: round.reply,
    results: resultsOf(round),
  });
  if ('overBudget' in turn) return leaveForPerson(run, turn.overBudget);
  const { value, spent } = turn;
  if ('question' in value) await run.record({ type: 'gave_up', commit: round.commit, reason: value.question, spent });
  else await run.record({ type: 'reviewed', round: round.number, verdict: value, spent });
  return GO_ON;
}

export async function gatherEvidence(run: Run): Promise<StepResult<Ending>> {
  const round = currentRound(run).number;
  const candidate = await candidateOf(run);
  const verifiers = evidenceFor(candidate.verdict, run.settings);
  await run.record({ type: 'waiting', what: `the evidence for round ${round}` });
  await run.record({ type: 'tested', round, results: await verify(run, candidate, verifiers) });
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
    probes: probesIn(verdicts),
    earlierProbes: bindingProbes(run.state),
  };
}

/** A probe that failed in one round binds the later ones, until a reviewer withdraws it. */
function bindingProbes({ rounds }: RunState): Probe[] {
  let binding: Probe[] = [];
  for (const { verdicts, evidence = [] } of rounds.filter(({ decision }) => decision)) {
    const verdict = verdicts.at(-1);
    const failed = openDoubts(evidence, verdict).flatMap(({ names }) => names);
    const kept = binding.filter(({ file }) => !acceptanceOf({ key: 'withdrawnProbes', names: [file] }, verdict));
    binding = uniqBy([...probesIn(verdicts).filter(({ file }) => failed.includes(file)), ...kept], ({ file }) => file);
  }
  return binding;
}
