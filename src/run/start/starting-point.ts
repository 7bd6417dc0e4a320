// Where the work stands as a run starts: new, under way here, pushed from elsewhere, commented on, or merged already.

import { GO_ON, type StepResult } from '../../session/ending.ts';
import { adoptBranch, judgeAsItIs } from './adoption.ts';
import { bringIn } from '../branch.ts';
import type { Ending, Feedback } from '../events.ts';
import { dismissalBy, listen, noticeMerge } from '../listen.ts';
import { checkProject } from './preflight.ts';
import { commitMessage, implementedBy } from '../pull/commits.ts';
import { positionOf, type Run } from '../run.ts';

const WORK_LOST: Feedback = {
  cause: 'earlier_run',
  text: 'The workspace was removed, so what was not pushed must be done again.',
};

/** Gives an ending if a person must act first. */
export async function findStartingPoint(run: Run): Promise<StepResult<Ending>> {
  const { state, workspace, forge } = run;
  const pull = await forge.findPull(run.branch, run.repository.baseBranch);
  if (state.mergeCommit || (pull && (await noticeMerge(run, pull)))) return GO_ON;
  if (pull?.state === 'merged' && state.earlierMerge?.url !== pull.url && forge.kind !== 'local')
    await run.record({ type: 'reopened', title: pull.title, url: pull.url, commit: pull.mergeCommit ?? pull.head });
  if (pull?.state === 'closed' && pull.number !== state.closedPull) return dismissalBy(pull);

  const base = await workspace.origin.upstream.fetch(run.repository.baseBranch);
  await checkProject(run, base);
  await catchUp(run, base);
  const adoption = await adoptBranch(run, pull);
  if (adoption.state === 'refused') return { outcome: 'needs_human', note: adoption.reason };
  const hearing = await listen(run);
  if ('over' in hearing) return hearing.over;
  const isSentBack = state.feedback.some(({ cause }) => cause === 'maintainer');
  if (adoption.state === 'by_hand' || (adoption.state === 'passed_elsewhere' && !isSentBack)) await judgeAsItIs(run);
  if (state.rounds.length === 0) await takeReadyChange(run);
  return GO_ON;
}

/** Starts on the latest base, or brings it in between rounds. A round that is under way finishes on its own base. */
async function catchUp(run: Run, base: string): Promise<void> {
  const { position, approved, rounds } = run.state;
  const isKept = position && (await run.workspace.store.has(position.work));
  if (!isKept || position.work === position.base) {
    const fresh = { base, work: base, parents: [base] };
    if (position && !isKept) await run.record({ type: 'adopted', head: base, position: fresh, feedback: WORK_LOST });
    else if (position?.base !== base) await run.record({ type: 'based', position: fresh });
    return;
  }
  if (position.base === base || approved || (rounds.length > 0 && !rounds.at(-1)?.decision)) return;
  const { feedback, ...moved } = await bringIn(run, base);
  await run.record(feedback ? { type: 'sent_back', ...moved, feedback } : { type: 'based', ...moved });
}

async function takeReadyChange(run: Run): Promise<void> {
  const { readyChange } = run.options;
  if (!readyChange) return;
  const { store, home } = run.workspace;
  const { work, parents } = positionOf(run);
  const merged = await store.merge(
    work,
    await home.fetch(readyChange.branch),
    commitMessage(run, `Merge ${readyChange.branch}.`),
  );
  const tree = await store.treeOf(merged.commit);
  const commit = await store.commit(tree, parents, commitMessage(run, implementedBy(readyChange.author)));
  await run.record({
    type: 'implemented',
    round: 1,
    agent: readyChange.author,
    commit,
    tree,
    reply: readyChange.reply,
  });
}
