import { explain } from '../../support/errors.ts';
import { short } from '../../support/text.ts';
import { withdrawRevert } from '../after-merge/relapse.ts';
import { deleteBranch } from '../branch.ts';
import type { Ending } from '../events.ts';
import { closeParentsOf } from '../issue/parts.ts';
import type { Run } from '../run.ts';

/** After the merge. Every step is safe to repeat. */
export async function closeUp(run: Run): Promise<Ending> {
  const { state, forge } = run;
  const mayClose = run.repository.fork?.mayMerge !== false;
  // A forge closes the issue by itself only after a merge into its default branch.
  if (mayClose && forge.numberOf(run.issue.id)) await forge.setState(run.issue.id, 'closed');
  if (mayClose) await closeParents(run);
  await withdrawRevert(run);
  await deleteBranch(run);
  const where = state.pull?.number ? `, ${state.pull.url}` : '';
  const note = `${short(state.mergeCommit as string)} on ${run.repository.baseBranch}${where}`;
  // An open issue whose run has ended as merged would be taken for a reopened one, and run again.
  if (!mayClose && (await forge.stateOf(run.issue.id)) === 'open')
    return { outcome: 'needs_human', note: `It was merged as ${note}, but only a maintainer can close the issue.` };
  return { outcome: 'merged', note: state.watch?.text ? `${note}\n${state.watch.text}` : note };
}

/** The change has merged whatever comes of this. */
async function closeParents({ forge, issue, workspace, note }: Run): Promise<void> {
  if (!forge.tracksIssues) return;
  try {
    for (const id of await closeParentsOf(forge, issue)) await note(`Closed #${id}: all of its parts are done.`);
  } catch (error) {
    workspace.signal.throwIfAborted();
    await note(
      `The issue that this is part of may be done, and \`autoresearch backlog\` then closes it. ${explain(error)}`,
    );
  }
}
