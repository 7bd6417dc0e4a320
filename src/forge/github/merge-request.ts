import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import type { Api } from '../api/api.ts';
import { hasStatus, optional } from '../api/errors.ts';
import { text } from '../common/shapes.ts';
import type { Pull } from '../forge.ts';

export interface MergeAnswer {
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

/** Asks GitHub to merge, by the newer call that also knows merge queues or else by the older one. */
export async function requestMerge(api: Api, pull: Pull, fields: object = {}): Promise<MergeAnswer> {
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
