import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import { clip } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { blocked, type MergeProgress, mergeWhenSettled, refused, unsettled } from '../common/merging.ts';
import { pullShape, toPull } from '../common/pulls.ts';
import { BODY_LIMIT, text } from '../common/shapes.ts';
import type { CommitMessage, MergeResult, Pull } from '../forge.ts';
import { askAbout, awaitsApproval } from './reviews.ts';
import { readMergeRules } from './rules.ts';

type LivePull = Pull & { mergeable: boolean | null | undefined; mergeState: string };
const queueShape = z.object({ isMergeQueueEnabled: z.boolean().optional() });
const comparisonShape = z.object({ behind_by: z.number().optional() });

interface MergeAnswer {
  /** `pending`, `merged`, `enqueued` or `failed`. */
  status: string;
  message: string;
  sha?: string;
  uuid?: string;
}

const backgroundShape = z
  .object({ status: z.string(), details: z.object({ message: text, sha: text, uuid: text }).optional() })
  .transform(({ status, details }): MergeAnswer => ({ status, message: '', ...details }));
const directShape = z
  .object({ merged: z.boolean().optional(), message: text, sha: text })
  .transform(({ merged, ...details }): MergeAnswer => ({ status: merged === false ? 'failed' : 'merged', ...details }));

/** Octokit has no method for it yet. */
const MERGE_ASYNC = '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
/** With pauses that grow to five seconds, about three minutes. */
const MOST_POLLS = 40;

export function merge(api: Api, saved: Pull, commit: string, message: CommitMessage): Promise<MergeResult> {
  async function read(): Promise<LivePull> {
    const pull = await api.call(api.rest.pulls.get, { pull_number: saved.number }, pullShape);
    return { ...toPull(pull, api.server), mergeable: pull.mergeable, mergeState: pull.mergeable_state.toLowerCase() };
  }
  return mergeWhenSettled(api, saved, commit, read, (pull) => sendIfAllowed(api, pull, message));
}

/** We look for ourselves, because GitHub lets an admin's token past a rule without a word. */
async function sendIfAllowed(api: Api, pull: LivePull, message: CommitMessage): Promise<MergeProgress> {
  const { mergeable, mergeState: state } = pull;
  if (mergeable === null || state === 'unknown') {
    return unsettled(`GitHub has not worked out whether ${pull.url} can be merged. Run again in a while.`);
  }
  if (mergeable === false || state === 'dirty' || state === 'behind') return { state: 'behind' };
  if (state !== 'blocked') return send(api, pull, message);
  if (await awaitsApproval(api, pull)) {
    return blocked(`${pull.url} needs an approving review. Approve it, then run again.`);
  }
  return unsettled(
    `GitHub reports ${pull.url} as blocked by a rule of ${pull.baseBranch}, such as a required review, check or ` +
      'signature. Its page says which: meet that rule, then run again.',
  );
}

async function send(api: Api, pull: Pull, { title, body }: CommitMessage): Promise<MergeProgress> {
  const { mergeMethods, mergeQueue } = await readMergeRules(api, pull.baseBranch);
  const isQueued = mergeQueue || (await askAbout(api, pull, 'isMergeQueueEnabled', queueShape))?.isMergeQueueEnabled;
  // Last of all, to leave the base the least time to move: `sha` guards only the head.
  if (await baseHasMoved(api, pull)) return { state: 'behind' };
  if (isQueued) return interpret(pull, await requestMerge(api, pull));

  let refusal = 'the repository and its rules have no merge method in common';
  for (const method of mergeMethods) {
    const fields = { merge_method: method, commit_title: title, commit_message: clip(body, BODY_LIMIT) };
    const answer = await requestMerge(api, pull, fields);
    // Some tokens cannot see which methods are allowed, and learn it only here.
    const isWrongMethod =
      answer.status === 'failed' && /(merges|commits) are not allowed|merge method/i.test(answer.message);
    if (!isWrongMethod) return interpret(pull, answer);
    refusal = answer.message;
  }
  return blocked(refused(pull, refusal));
}

async function baseHasMoved(api: Api, { baseBranch, head }: Pull): Promise<boolean> {
  const range = { base: baseBranch, head, per_page: 1 };
  return Boolean((await optional(api.call(api.rest.repos.compareCommits, range, comparisonShape)))?.behind_by);
}

/** Asks GitHub to merge, by the newer call that also knows merge queues or else by the older one. */
async function requestMerge(api: Api, pull: Pull, fields: object = {}): Promise<MergeAnswer> {
  const merge = { ...fields, pull_number: pull.number, sha: pull.head };
  try {
    const started = await optional(api.call(`PUT ${MERGE_ASYNC}`, merge, backgroundShape));
    return started ? await outcome(api, pull, started) : await api.call(api.rest.pulls.merge, merge, directShape);
  } catch (error) {
    if (!hasStatus(error, 400, 403, 405, 409, 422)) throw error;
    // A 409 from the newer call describes a request that is already under way.
    const earlier = backgroundShape.safeParse(error.body).data;
    return earlier?.message ? outcome(api, pull, earlier) : { status: 'failed', message: error.detail };
  }
}

async function outcome(api: Api, pull: Pull, started: MergeAnswer): Promise<MergeAnswer> {
  let answer = started;
  for (let polls = 0; answer.status === 'pending'; polls++) {
    if (polls === MOST_POLLS) {
      throw new Fault(`GitHub is still merging ${pull.url}.`, 'Run the same command again in a while to finish.');
    }
    await api.pause(Math.min(50 * 2 ** polls, 5000), 'GitHub to merge the pull request');
    answer = await api.call(`GET ${MERGE_ASYNC}/{id}`, { pull_number: pull.number, id: started.uuid }, backgroundShape);
  }
  return answer;
}

function interpret(pull: Pull, { status, message, sha }: MergeAnswer): MergeProgress {
  if (status === 'merged' && sha) return { state: 'merged', commit: sha };
  if (status === 'enqueued') {
    return blocked(
      `${pull.url} is in the merge queue of ${pull.baseBranch}. Run again once the queue has taken it through.`,
    );
  }
  if (/base branch was modified|merge conflict|not up to date/i.test(message)) return { state: 'behind' };
  // The next look at the pull request tells what became of these.
  const isUnclear = status !== 'failed' || /head branch|not mergeable|try .*again|in progress/i.test(message);
  return isUnclear ? unsettled(refused(pull, message)) : blocked(refused(pull, message));
}
