import { maxBy } from 'es-toolkit';
import { violationsIn } from '../../judge/verifiers/guards.ts';
import type { StepResult } from '../../session/ending.ts';
import { someOf } from '../../support/text.ts';
import { push } from '../branch.ts';
import type { Ending } from '../events.ts';
import { postQuestion } from '../issue/question.ts';
import { listen } from '../listen.ts';
import { rankOf } from '../next.ts';
import { describeOffer, isAcceptable, offerOf } from '../offer.ts';
import { answerRemarks } from '../pull/answer.ts';
import { savePull } from '../pull/pull.ts';
import type { Run } from '../run.ts';
import { positionOf } from '../run.ts';
import type { AskedQuestion, RunState } from '../state.ts';
import { isPushable } from '../state.ts';
import { commandFor } from '../views/command.ts';

const MOST_GUARDS_SHOWN = 5;

/** Leaves the best round as a draft pull request: the highest score, and the latest on ties. */
export async function leaveForPerson(run: Run, why: string): Promise<StepResult<Ending>> {
  const { state } = run;
  const reason = [why, ...guardsAgainst(state)].join('\n');
  const hearing = await listen(run);
  if ('over' in hearing) return hearing.over;
  if (state.isAsking) await postQuestion(run, state.questions.at(-1) as AskedQuestion);
  const best = maxBy(state.rounds.slice(state.roundsAtAdoption).filter(isPushable).toReversed(), rankOf);
  const commit = (await unfinishedWork(run)) ?? best?.commit;
  if (!commit) {
    await answerRemarks(run, undefined);
    return handOffWith(run, positionOf(run).parents[0] as string, reason);
  }
  const pushed = await push(run, commit);
  if (!pushed.ok) return handOffWith(run, commit, `${reason}\n${pushed.reason}`);
  const offer =
    best?.commit === commit
      ? { ...offerOf(run, best, hearing.approvals), ...(pushed.head !== commit && { head: pushed.head }) }
      : undefined;
  if (offer) await run.record({ type: 'offered', offer });
  const doubts = offer ? describeOffer(run, offer) : [];
  const pull = best && (await savePull(run, best, [reason, ...doubts].join('\n')));
  await answerRemarks(run, pull);
  const where = pull ? [`Round ${best.number} is the best so far: ${pull.url}`] : [];
  return handOffWith(run, commit, [reason, ...where, ...doubts].join('\n'));
}

/** A refused round is in no pull request, and only a person can lift a guard. */
function guardsAgainst({ rounds, isAsking }: RunState): string[] {
  const last = rounds.findLast(({ decision }) => decision && decision.outcome !== 'no_change');
  if (isAsking || last?.decision?.outcome !== 'guard_failed') return [];
  return [`The guards refused round ${last.number}:`, ...someOf(last.decision.reasons, MOST_GUARDS_SHOWN)];
}

/** Also puts the branch in the user's repository, unless they have commits of their own on it. */
export async function handOffWith(run: Run, commit: string, note: string): Promise<Ending> {
  const { store, home } = run.workspace;
  const head = await home.head(run.branch);
  const mayMove = head === undefined || run.state.replaceable.includes(head) || (await store.contains(commit, head));
  if (head !== commit && mayMove && !(await home.push(run.branch, commit, head)).ok) {
    await run.note(`Your local ${run.branch} was left as it is, since git would not move it.`);
  }
  return { outcome: 'needs_human', note, nextStep: nextStepFor(run) };
}

/** On a machine that is thrown away, what an implementer made before it asked or was cut off must be pushed to be kept. */
export async function unfinishedWork(run: Run): Promise<string | undefined> {
  const { base, work: commit } = positionOf(run);
  const { isAsking, isCutOff, replaceable } = run.state;
  if (!run.options.pushRounds || !(isAsking || isCutOff) || replaceable.includes(commit)) return undefined;
  const isEmpty = (await run.workspace.store.change({ base, commit })).length === 0;
  if (isEmpty || (await violationsIn(run, { base, commit })).length > 0) return undefined;
  await run.record({ type: 'cleared', commit });
  return commit;
}

function nextStepFor(run: Run): string {
  const command = commandFor(run.options.target);
  if (run.state.isAsking) {
    const onIssue = run.forge.numberOf(run.issue.id) ? 'comment on the issue or edit it' : 'edit the issue';
    return `To answer, run \`${command} --say "your answer"\`, or ${onIssue} and run \`${command}\`.`;
  }
  if (run.state.approved)
    return `The change has passed its review. Merge it yourself, or deal with the above and run \`${command}\`.`;
  const accept = isAcceptable(run.state.offer)
    ? `To ${run.state.offer.isUntried ? 'go on' : 'merge it'} with these doubts, run \`${command} --accept\`. Otherwise run`
    : 'Run';
  return `${accept} \`${command}\` to go on. To steer, add \`--say "what to do"\`. To take over, commit to ${run.branch} first.`;
}
