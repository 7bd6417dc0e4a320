// What became of a run's issue and pull request since its journal last spoke.

import fs from 'node:fs';
import type { HostedForge, Pull } from '../../forge/forge.ts';
import { readIssueFile } from '../../forge/local/issues.ts';
import type { UserGit } from '../../git/user-git.ts';
import type { Ending } from '../../run/events.ts';
import { describeSplit, isDone, localSplitOf } from '../../run/issue/parts.ts';
import { dismissalBy } from '../../run/listen.ts';
import { isPushable, type RunState } from '../../run/state.ts';
import { short } from '../../support/text.ts';
import type { Housekeeper } from './rescue.ts';

type Opened = NonNullable<RunState['opened']>;

export type Aftermath = { pull?: Pull | undefined } & (
  | { is: 'open' }
  | { is: 'closed'; ending: Ending }
  /** With `awaitsClosing`, the forge did not close the issue along with the merge. */
  | { is: 'merged'; commit: string; where: string; awaitsClosing: boolean }
);

export async function localAftermath(
  state: RunState,
  opened: Opened,
  { project, user }: Housekeeper,
): Promise<Aftermath> {
  const { url: file } = opened.issue;
  const commit = await findMerge(user, state, opened.branch, `refs/heads/${opened.baseBranch}`);
  if (commit) return { is: 'merged', commit, where: `${short(commit)} on ${opened.baseBranch}`, awaitsClosing: false };
  const split = localSplitOf(project, opened.issue);
  if (split && isDone(split)) return { is: 'closed', ending: { outcome: 'dismissed', note: describeSplit(split) } };
  // A missing file may only be on another branch.
  const isClosed = fs.existsSync(file) && !readIssueFile(file).open;
  return isClosed ? { is: 'closed', ending: closing(opened) } : { is: 'open' };
}

export async function hostedAftermath(
  state: RunState,
  opened: Opened,
  user: UserGit,
  forge: HostedForge,
): Promise<Aftermath> {
  const { issue, branch, baseBranch } = opened;
  const [issueState, newest] = await Promise.all([forge.stateOf(issue.id), forge.findPull(branch, baseBranch)]);
  const pull = newest && belongsTo(newest, state) ? newest : undefined;
  const merged = (commit: string): Aftermath => {
    const where = `${short(commit)} on ${baseBranch}${pull ? `, ${pull.url}` : ''}`;
    return { is: 'merged', commit, where, awaitsClosing: issueState === 'open', pull };
  };
  if (pull?.state === 'merged') return merged(pull.mergeCommit ?? pull.head);
  const isPullClosed = pull?.state === 'closed' && pull.number !== state.closedPull;
  if (issueState !== 'closed' && !isPullClosed) return { is: 'open', pull };
  const pushedByHand = await findMerge(user, state, branch, `refs/remotes/origin/${baseBranch}`);
  if (pushedByHand) return merged(pushedByHand);
  return { is: 'closed', ending: isPullClosed ? dismissalBy(pull) : closing(opened), pull };
}

function closing({ issue }: Opened): Ending {
  return { outcome: 'dismissed', note: `Issue ${issue.id} was closed.` };
}

/** An older pull request from the branch is that of an earlier run. */
function belongsTo({ number, head }: Pull, { pull, rounds }: RunState): boolean {
  return pull ? number >= pull.number : rounds.some(({ commit }) => commit === head);
}

/** The head of `base`, if it holds the run's change: merged, squashed or picked. */
async function findMerge({ git }: UserGit, state: RunState, branch: string, base: string): Promise<string | undefined> {
  const rounds = state.rounds.filter(isPushable);
  const [head, tree] = (await git.textIfAny(['rev-parse', base, `${base}^{tree}`]))?.split('\n') ?? [];
  if (!head) return undefined;
  for (const { commit, base: started } of rounds) {
    // The branch counts with a person's commits on top of the round, and not where it was left at the base.
    const continues = await git.succeeds(['merge-base', '--is-ancestor', commit, `refs/heads/${branch}`]);
    for (const candidate of continues ? [commit, `refs/heads/${branch}`] : [commit]) {
      const isEmpty = await git.succeeds(['diff-tree', '--quiet', started, candidate]);
      if (!isEmpty && (await git.textIfAny(['merge-tree', '--write-tree', head, candidate])) === tree) return head;
    }
  }
  return undefined;
}
