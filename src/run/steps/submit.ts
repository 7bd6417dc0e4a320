// What merges is the reviewed change, tested on the latest base seen.

import path from 'node:path';
import { roundDir } from '../../journal/layout.ts';
import { resultsOf } from '../../judge/dossier.ts';
import { judge } from '../../judge/judge.ts';
import { FOR_A_RETEST } from '../../judge/policy.ts';
import { doubtsIn, gatesIn } from '../../judge/result.ts';
import { describeGates } from '../../project/gate-result.ts';
import type { StepResult } from '../../session/ending.ts';
import { GO_ON } from '../../session/ending.ts';
import { matcher } from '../../support/globs.ts';
import { listSome, short } from '../../support/text.ts';
import { breakageOfBase, noteMerge, watches } from '../after-merge/last-merge.ts';
import { bringIn, push } from '../branch.ts';
import { awaitChecks, waitsForChecks } from '../ci/checks.ts';
import type { Ending } from '../events.ts';
import type { Holds } from '../listen.ts';
import { IS_DRAFT, listen } from '../listen.ts';
import { measureReadyChange } from '../measurement.ts';
import { answerRemarks } from '../pull/answer.ts';
import { mergeMessage, savePull } from '../pull/pull.ts';
import { currentRound, positionOf, type Run } from '../run.ts';
import { commandFor } from '../views/command.ts';
import { takeInBotCommits } from './bot-commits.ts';
import { handOffWith } from './hand-off.ts';
import { MergeTurn } from './merge-turn.ts';

const MOST_BASE_MOVES = 3;

/** `look_again` after the base has moved, or after a wait in which anything may have. */
type Attempt = StepResult<Ending> | 'look_again';

/** Goes on once the change has merged, or was sent back for another round. */
export async function submit(run: Run): Promise<StepResult<Ending>> {
  const { state, workspace, repository } = run;
  using turn = new MergeTurn(run);
  // Checks may be slow or never come, so no other run waits behind this one until they have been green once.
  if (mayMerge(run) && !waitsForChecks(run)) {
    const taken = await turn.take();
    if (!taken.ok) return stop(run, taken.reason);
  }
  for (let moves = 0, tries = 0; tries <= MOST_BASE_MOVES + 1; tries += 1) {
    const base = await workspace.origin.upstream.fetch(repository.baseBranch);
    if (base !== positionOf(run).base) {
      if (++moves > MOST_BASE_MOVES) break;
      await retestOn(run, base);
      if (!state.approved || state.mergeCommit) return GO_ON;
    }
    const result = await tryToMerge(run, turn);
    if (result !== 'look_again') return result;
  }
  const reason = `${repository.baseBranch} kept moving while the change was tested on it. Run again when it is quieter.`;
  return stop(run, reason);
}

async function tryToMerge(run: Run, turn: MergeTurn): Promise<Attempt> {
  const { forge, workspace, repository, state } = run;
  const round = currentRound(run);
  const { base, work: commit } = positionOf(run);
  const measured = await measureReadyChange(run);
  const beforePush = await listen(run);
  if ('over' in beforePush) return beforePush.over;
  if (!state.approved) return GO_ON;
  const beforeOurs = await takeInBotCommits(run);
  if (beforeOurs) return beforeOurs;
  const pushed = await push(run, commit);
  if (!pushed.ok) return stop(run, pushed.reason);
  if (pushed.head !== commit) return 'look_again';
  const pull = await savePull(run, round, measured.ok ? undefined : measured.reason);
  await answerRemarks(run, pull);
  if (!measured.ok) return stop(run, `${measured.reason}\n${pull.url}`);
  if (!run.options.merge)
    return {
      outcome: 'pr_open',
      note: pull.url,
      nextStep: `Merge it yourself, or run \`${commandFor(run.options.target)}\`.`,
    };
  const reserved = await reservedForPerson(run);
  const unapproved = ({ approvedCommit }: Holds): string[] => (approvedCommit === commit ? [] : reserved);
  // Many workflows skip a draft, so its checks are not awaited.
  const early = [...unapproved(beforePush), ...(pull.draft ? [IS_DRAFT] : [])];
  if (early.length > 0) return stop(run, [...early, pull.url].join('\n'));

  const checks = await awaitChecks(run, { base, commit }, await previousHeadOf(run, commit));
  const duringChecks = await takeInBotCommits(run);
  if (duringChecks) return duringChecks;
  if (checks.state === 'green' && mayMerge(run)) {
    const taken = await turn.take();
    if (!taken.ok) return stop(run, `${taken.reason}\n${pull.url}`);
    if (taken.hasWaited) return 'look_again';
    const breakage = await breakageOfBase(run);
    if (breakage) return stop(run, `${breakage}\n${pull.url}`);
  }
  const lastWord = await listen(run);
  if ('over' in lastWord) return lastWord.over;
  if (!state.approved) return GO_ON;
  const holds = [...lastWord.holds, ...unapproved(lastWord)];
  if (holds.length > 0 && checks.state !== 'red') return stop(run, [...holds, pull.url].join('\n'));
  if (checks.state === 'stuck') return stop(run, `${checks.reason}\n${pull.url}`);
  if (checks.state === 'red') {
    await run.record({ type: 'sent_back', feedback: checks.feedback });
    return GO_ON;
  }
  if (!mayMerge(run)) return stop(run, `Only a maintainer of ${repository.fork?.upstream} can merge it.\n${pull.url}`);
  // A forge guards the head of a merge, but not its base.
  if ((await workspace.origin.upstream.head(repository.baseBranch)) !== base) return 'look_again';
  const merge = await forge.merge(pull, commit, await mergeMessage(run, pull));
  if (merge.state === 'behind') return 'look_again';
  if (merge.state === 'blocked') return (await takeInBotCommits(run)) ?? stop(run, `${merge.reason}\n${pull.url}`);
  if (watches(run)) noteMerge(run, { before: base, commit: merge.commit, isSettled: false });
  await run.record({ type: 'merged', commit: merge.commit, isOurs: watches(run) });
  return GO_ON;
}

/** What the branch was at before this commit. Of one that another machine pushed, only its parent is known. */
async function previousHeadOf({ journal, workspace }: Run, commit: string): Promise<string | undefined> {
  const heads = journal.events.flatMap((event) =>
    event.type === 'pushed' ? (event.head ?? event.commit) : event.type === 'adopted' ? event.head : [],
  );
  const previous = heads.findLast((head) => head !== commit);
  if (previous && (await workspace.store.has(previous))) return previous;
  const isFirstPush = !previous && journal.events.some(({ type }) => type === 'pushed');
  return isFirstPush ? undefined : `${commit}^`;
}

/** The settings by which a person must merge this change, or approve it. */
async function reservedForPerson(run: Run): Promise<string[]> {
  const { tests, needsPerson } = run.settings;
  const round = currentRound(run);
  const { base, work: commit } = positionOf(run);
  const change = await run.workspace.store.change({ base, commit });
  const paths = change.map((file) => file.path).filter(matcher(needsPerson.paths, { nocase: true }));
  const exceptions = doubtsIn(resultsOf(round)).filter(({ accepted }) => accepted?.by === 'reviewer');
  const reasons = [
    paths.length > 0 && `The change touches ${listSome(paths, 5)}, and needsPerson.paths`,
    needsPerson.exceptions && exceptions.length > 0 && 'The reviewer made an exception, and needsPerson.exceptions',
    tests.acceptedChanges === 'person' &&
      exceptions.some(({ kind }) => kind === 'test') &&
      'The change alters existing tests, and tests.acceptedChanges',
  ];
  return reasons.flatMap((reason) => (reason ? `${reason} leaves that to a person, who may merge or approve it.` : []));
}

function stop(run: Run, reason: string): Promise<Ending> {
  return handOffWith(run, positionOf(run).work, reason);
}

function mayMerge({ options, repository }: Run): boolean {
  return options.merge && repository.fork?.mayMerge !== false;
}

async function retestOn(run: Run, base: string): Promise<void> {
  const { position, feedback } = await bringIn(run, base);
  if (feedback) return run.record({ type: 'sent_back', position, feedback });
  const revision = { base, commit: position.work };
  const change = await run.workspace.store.change(revision);
  const wasMergedByHand = change.length === 0;
  if (wasMergedByHand) return run.record({ type: 'merged', commit: base });
  const logDir = path.join(roundDir(run.journal.dir, currentRound(run).number), `base-${short(base)}`);
  const candidate = { ...revision, label: `the change on the moved base ${short(base)}`, change, logDir };
  const { dossier, decision } = await judge(run, candidate, FOR_A_RETEST, {
    acceptances: currentRound(run).acceptances,
  });
  if (decision.outcome !== 'passed') {
    const text = `The base moved, and with it brought in the change no longer passes.\n${decision.reasons.join('\n')}`;
    return run.record({ type: 'sent_back', position, feedback: { cause: 'base', text } });
  }
  await run.note(`Tested again on the moved base ${short(base)}: ${describeGates(gatesIn(dossier.screening))}.`);
  await run.record({ type: 'based', position: { ...position, parents: [position.work] } });
}
