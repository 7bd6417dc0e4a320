// The campaign's branch in the user's repository. Nothing else there is ever written.
import { Refusal } from '../support/errors.ts';
import { type Campaign, segmentOf } from './campaign.ts';
import type { Segment } from './state.ts';

/** A campaign keeps its branch. A new one never takes over a branch that exists. */
export async function chooseCampaignBranch({ state, name, workspace }: Campaign): Promise<string> {
  if (state.opened && state.segments.length > 0) return state.opened.branch;
  const now = new Date();
  const day = now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
  const prefix = await workspace.home.branchPrefix();
  for (let number = 1; ; number += 1) {
    const branch = `${prefix}${name}-${day}${number > 1 ? `-${number}` : ''}`;
    if (!(await workspace.home.head(branch))) return branch;
  }
}

/** Moves the branch to the best commit. If it cannot, the commit waits in the workspace for the next try. */
export async function saveBranch(campaign: Campaign): Promise<boolean> {
  const { home, store } = campaign.workspace;
  const branch = branchOf(campaign);
  const best = segmentOf(campaign).best.commit;
  const head = await home.head(branch);
  if (head === best) return true;
  const isBehind = !head || (await store.contains(best, head));
  if (isBehind && (await home.push(branch, best, head)).ok) return true;
  const text = isBehind
    ? `${branch} could not be moved to the best commit. If it is checked out, switch away from it and run again.`
    : `${branch} has a commit from somebody else, so it is left as it is. The next start merges that commit.`;
  await campaign.note(text);
  return false;
}

/** The best commit so far, with whatever a person has added to the branch. */
export async function latestWork(campaign: Campaign, { best }: Segment): Promise<string> {
  const { home, store } = campaign.workspace;
  const branch = branchOf(campaign);
  const head = (await home.head(branch)) && (await home.fetch(branch));
  if (!(await store.has(best.commit))) {
    if (head) return head;
    throw new Refusal(`Both ${branch} and the campaign's workspace are gone.`, 'Run with --restart.');
  }
  if (!head || (await store.contains(best.commit, head))) return best.commit;
  if (await store.contains(head, best.commit)) return head;
  const { commit, conflicts } = await store.merge(best.commit, head, `Merge ${branch}`);
  if (conflicts.length === 0) return commit;
  throw new Refusal(
    `${branch} has commits that conflict with the kept experiments, in ${conflicts.join(', ')}.`,
    'Rename that branch and run again, or run with --restart.',
  );
}

/** The commit that the user has checked out, on a branch or not. */
export async function fetchHead({ workspace }: Campaign): Promise<string> {
  const { home, store } = workspace;
  const head = await store.user.git.textIfAny(['rev-parse', '--verify', 'HEAD']);
  if (!head) throw new Refusal('The repository has no commit yet.', 'Commit the project, and run again.');
  await home.obtain(head);
  return head;
}

function branchOf({ state }: Campaign): string {
  return state.opened?.branch as string;
}
