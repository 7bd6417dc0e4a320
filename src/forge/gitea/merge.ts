import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { blocked, type MergeProgress, mergeWhenSettled, refused, unsettled } from '../common/merging.ts';
import { readRepository } from '../common/repository.ts';
import type { CommitMessage, MergeResult, Pull } from '../forge.ts';
import { giteaPull } from './pulls.ts';

/** Each merge method with the repository's setting for it, in our order of preference. */
const METHODS = {
  squash: 'allow_squash_merge',
  merge: 'allow_merge_commits',
  rebase: 'allow_rebase',
  'rebase-merge': 'allow_rebase_explicit',
  'fast-forward-only': 'allow_fast_forward_only_merge',
};

const comparisonShape = z.object({ total_commits: z.number() });

export function merge(api: Api, saved: Pull, commit: string, message: CommitMessage): Promise<MergeResult> {
  const read = (): Promise<Pull> => api.call(api.rest.pulls.get, { pull_number: saved.number }, giteaPull(api));
  return mergeWhenSettled(api, saved, commit, read, (pull) => send(api, pull, message));
}

export async function mergeMethods(api: Api): Promise<string[]> {
  const repository = await readRepository(api);
  return Object.entries(METHODS).flatMap(([method, setting]) => (repository[setting] ? method : []));
}

async function send(api: Api, pull: Pull, { title, body }: CommitMessage): Promise<MergeProgress> {
  const [method] = await mergeMethods(api);
  if (!method) return blocked(refused(pull, 'the repository allows no merge method'));
  if (await baseHasMoved(api, pull)) return { state: 'behind' };
  try {
    // Gitea ignores `sha`. Without `force_merge` it holds an admin to the rules too.
    const fields = { Do: method, head_commit_id: pull.head, MergeTitleField: title, MergeMessageField: body };
    await api.call('POST /repos/{owner}/{repo}/pulls/{number}/merge', { number: pull.number, ...fields });
  } catch (error) {
    if (!hasStatus(error, 403, 405, 409, 422)) throw error;
    if (/behind the base|conflict/i.test(error.detail)) return { state: 'behind' };
    const mayPass = error.httpStatus === 409 || /try again later|already merged/i.test(error.detail);
    return (mayPass ? unsettled : blocked)(refused(pull, error.detail));
  }
  const merged = await api.call(api.rest.pulls.get, { pull_number: pull.number }, giteaPull(api));
  return merged.mergeCommit
    ? { state: 'merged', commit: merged.mergeCommit }
    : unsettled(`Gitea took the merge of ${pull.url} but does not show it. Run again in a while.`);
}

/** This also finds a conflict, which Gitea reports in the same words as a check that it has not finished. */
async function baseHasMoved(api: Api, { baseBranch, head }: Pull): Promise<boolean> {
  const reversed = { base: head, head: baseBranch, files: false };
  return Boolean((await optional(api.call(api.rest.repos.compareCommits, reversed, comparisonShape)))?.total_commits);
}
