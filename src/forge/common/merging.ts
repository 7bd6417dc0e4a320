import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import type { MergeResult, Pull } from '../forge.ts';
import { ownerAndRepo } from '../server.ts';

/** `unsettled` may pass by itself; if it does not, its reason is why the merge is blocked. */
export type MergeProgress = MergeResult | { state: 'unsettled'; reason: string };

/** A server takes some seconds to notice a push or a passed check. */
const PAUSES = [100, 200, 500, 1000, 2000, 4000, 8000];

const tipShape = z.object({ commit: z.object({ sha: z.string().optional(), id: z.string().optional() }) });

export const blocked = (reason: string): MergeResult => ({ state: 'blocked', reason });
export const unsettled = (reason: string): MergeProgress => ({ state: 'unsettled', reason });

export async function mergeWhenSettled<T extends Pull>(
  api: Api,
  { baseBranch }: Pull,
  commit: string,
  read: () => Promise<T>,
  send: (pull: T) => Promise<MergeProgress>,
): Promise<MergeResult> {
  /** Reading the pull request first is also how a merge whose answer was lost is found. */
  async function ifStillToMerge(proceed: (pull: T) => Promise<MergeProgress>): Promise<MergeProgress> {
    const pull = await read();
    if (pull.state === 'closed') return blocked(`${pull.url} was closed. Reopen it, then run again.`);
    if (pull.head !== commit) {
      const reason = `The head of ${pull.url} is ${pull.head.slice(0, 12)}, not the tested commit ${commit.slice(0, 12)}. Look at what else was pushed to it.`;
      const lagsOurPush = pull.state === 'open' && (await isBranchAt(api, pull.branch, commit));
      return lagsOurPush ? unsettled(reason) : blocked(reason);
    }
    if (pull.state === 'merged') return { state: 'merged', commit: pull.mergeCommit ?? commit };
    if (pull.baseBranch !== baseBranch)
      return blocked(`${pull.url} is now headed for ${pull.baseBranch}. Run again to test it on that branch.`);
    if (pull.draft) return blocked(`${pull.url} is a draft. Mark it ready for review, then run again.`);
    return proceed(pull);
  }

  for (let tries = 0; ; tries++) {
    const progress = await api.retrying(() => ifStillToMerge(send));
    // What moved the base may be this very pull request, merged meanwhile by an earlier try.
    const result = progress.state === 'behind' ? await ifStillToMerge(async () => progress) : progress;
    if (result.state !== 'unsettled') return result;
    const pause = PAUSES[tries];
    if (pause === undefined) return blocked(result.reason);
    await api.pause(pause, 'the pull request to become mergeable');
  }
}

export function refused(pull: Pull, detail: string): string {
  return `The server refused to merge ${pull.url}: ${detail}. Meet that rule and run again, or merge it yourself.`;
}

async function isBranchAt(api: Api, branch: string, commit: string): Promise<boolean> {
  const { fork } = api.server;
  const tip = await optional(api.call(api.rest.repos.getBranch, { branch, ...(fork && ownerAndRepo(fork)) }, tipShape));
  return (tip?.commit.sha ?? tip?.commit.id) === commit;
}
