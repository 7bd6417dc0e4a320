// Where the work stands as a run starts: new, under way here, pushed from elsewhere, commented on, or merged already.

import path from 'node:path';
import { GO_ON } from '../../session/ending.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { watches } from '../after-merge/last-merge.ts';
import { takeUpBrokenMerge } from '../after-merge/relapse.ts';
import { bringIn } from '../branch.ts';
import type { Ending, Feedback } from '../events.ts';
import { dismissalBy, listen, noticeMerge } from '../listen.ts';
import { commitMessage, implementedBy } from '../pull/commits.ts';
import { signOffIfAsked } from '../pull/sign-off.ts';
import { positionOf, type Run } from '../run.ts';
import { adoptBranch, judgeAsItIs } from './adoption.ts';
import { checkProject, ROUTE_CHECKS } from './checks.ts';
import { overrule } from './overrule.ts';

const WORK_LOST: Feedback = {
  cause: 'earlier_run',
  text: 'The workspace was removed, so what was not pushed must be done again.',
};

/** Gives the run with its project read, or an ending if a person must act first. */
export async function findStartingPoint(opened: Run): Promise<Run | Ending> {
  const { state, forge, branch, repository } = opened;
  const pull = await forge.findPull(branch, repository.baseBranch);
  if (state.mergeCommit || (pull && (await noticeMerge(opened, pull)))) return opened;
  if (pull?.state === 'merged' && state.earlierMerge?.url !== pull.url)
    await opened.record({ type: 'reopened', title: pull.title, url: pull.url, commit: pull.mergeCommit ?? pull.head });
  if (pull?.state === 'closed' && pull.number !== state.closedPull) return dismissalBy(pull);

  const base = await opened.workspace.origin.upstream.fetch(repository.baseBranch);
  const run = { ...opened, workspace: await checkEverything(opened, base) };
  const refusal = await overrule(run, pull);
  if (refusal) return refusal;
  await catchUp(run, base);
  const adoption = await adoptBranch(run, pull);
  if (adoption.state === 'refused') return { outcome: 'needs_human', note: adoption.reason };
  const hasNoWork = state.rounds.length === 0 && !state.relapse && positionOf(run).work === base;
  if (pull?.state === 'merged' && hasNoWork && watches(run)) await takeUpBrokenMerge(run, pull);
  const hearing = await listen(run);
  if ('over' in hearing) return hearing.over === GO_ON ? run : hearing.over;
  const isSentBack = state.feedback.some(({ cause }) => cause === 'maintainer');
  if (adoption.state === 'by_hand' || (adoption.state === 'passed_elsewhere' && !isSentBack)) await judgeAsItIs(run);
  if (state.rounds.length === 0) await takeReadyChange(run);
  return run;
}

/** Gives the workspace with the project read. */
async function checkEverything(run: Run, base: string): Promise<Workspace> {
  const { workspace, state, journal, note, record } = run;
  // Nothing waits for checks where nothing is to merge.
  const settings = run.options.merge ? run.settings : { ...run.settings, checks: 'none' as const };
  for (const check of Object.values(ROUTE_CHECKS))
    for (const text of (await check({ ...run, settings, base })).warnings ?? []) await note(text);
  await signOffIfAsked(run, base);
  const project = await checkProject(workspace, base, path.join(journal.dir, 'baseline'), {
    isKnown: state.rounds.length > 0,
    onWait: (what) => record({ type: 'waiting', what }),
    note,
  });
  if (project.baseline) await record({ type: 'baselined', ...project.baseline });
  return project.workspace;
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
