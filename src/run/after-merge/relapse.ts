// The next run of an issue whose merge broke the base. It asks the forge, since it may be on another machine.
import type { Pull } from '../../forge/forge.ts';
import { describeConflicts } from '../branch.ts';
import { namesOf } from '../ci/polling.ts';
import { commitMessage, implementedBy } from '../pull/commits.ts';
import { positionOf, type Run } from '../run.ts';
import { checksOnBase, describeFailures, regressionsIn } from './regressions.ts';
import { revertBranchOf } from './revert.ts';

/** For a run with no work yet. Starts it from the failure and, if the merge was reverted, from its change. */
export async function takeUpBrokenMerge(run: Run, { mergeCommit, url }: Pull): Promise<void> {
  const { forge, repository, workspace } = run;
  const { store } = workspace;
  const { base } = positionOf(run);
  if (!mergeCommit) return;
  const isKnown = (): Promise<boolean> => store.has(`${mergeCommit}^`);
  if (!(await isKnown())) await workspace.origin.upstream.fetch(repository.baseBranch, { wholeHistory: true });
  if (!(await isKnown())) return;
  const proposed = await forge.findPull(revertBranchOf(run), repository.baseBranch);
  const revert = proposed?.body.includes(mergeCommit) ? proposed.mergeCommit : undefined;
  const parent = await store.git.text(['rev-parse', `${mergeCommit}^`]);
  const red = regressionsIn(await checksOnBase(run, parent), await checksOnBase(run, mergeCommit));
  if (red.length === 0 && !proposed?.body.includes(mergeCommit)) return;

  // A person's revert is known by the line that git writes into it.
  const undone =
    revert ??
    (await store.git.textIfAny(['rev-list', '-1', `--grep=reverts commit ${mergeCommit}`, `${mergeCommit}..${base}`]));
  const { tree, conflicts } = undone
    ? await store.apply(base, undone, `${undone}^`)
    : { tree: undefined, conflicts: [] };
  const work = tree ? await store.commit(tree, [base], commitMessage(run, implementedBy('an earlier run'))) : base;
  const failing =
    red.length > 0 ? red : (await checksOnBase(run, mergeCommit)).filter(({ state }) => state === 'failed');
  const where = undone ? 'It was reverted, and its change is in your files again.' : 'It is still on the base.';
  const lines = [
    `After ${url} merged, the check ${namesOf(failing) || 'of the base'} failed on ${repository.baseBranch}. ${where} Mend the cause.`,
    ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : []),
    await describeFailures(failing),
  ];
  const feedback = { cause: 'check', text: lines.join('\n').trim() } as const;
  await run.record({ type: 'relapsed', feedback, position: { base, work, parents: [base] }, tree });
}

/** Once the mend has merged, nobody should merge the revert. */
export async function withdrawRevert(run: Run): Promise<void> {
  const pull = run.state.relapse && (await run.forge.findPull(revertBranchOf(run), run.repository.baseBranch));
  if (pull?.state !== 'open') return;
  await run.forge.comment(
    pull.number,
    'withdrawn',
    `The failure is mended by ${run.state.mergeCommit}, so this is not needed.`,
  );
  await run.forge.setState(String(pull.number), 'closed');
}
