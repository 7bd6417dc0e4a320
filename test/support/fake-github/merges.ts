import { randomUUID } from 'node:crypto';
import { mayWrite, roleOf } from './accounts.ts';
import { mergeInto } from './git.ts';
import { headOf, mergeableState, onPull } from './pulls.ts';
import { failure, notFound, ok } from './replies.ts';

const METHOD_NAMES = { merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges' };

function refusal(github, pull, { login, body }) {
  const { sha, merge_method: method = 'merge' } = body ?? {};
  const state = mergeableState(github, pull);
  if (!mayWrite(github, login)) return failure(403, 'Resource not accessible by integration');
  if (['unknown', 'dirty', 'draft'].includes(state)) return failure(405, 'Pull Request is not mergeable');
  if (sha && sha !== headOf(github, pull))
    return failure(409, 'Head branch was modified. Review and try the merge again.');
  if (!github.mergeQueue && !github.mergeMethods.includes(method)) {
    return failure(405, `${METHOD_NAMES[method]} are not allowed on this repository.`);
  }
  if (state === 'clean' || (github.adminBypass && roleOf(github, login) === 'admin')) return undefined;
  return failure(
    405,
    state === 'behind' ? 'The head branch is not up to date with the base branch.' : 'Repository rule violations found',
  );
}

function merge(github, pull, body) {
  const { merge_method: method = 'merge', commit_title: title = pull.title, commit_message: text = '' } = body ?? {};
  const mergeCommit = mergeInto(github, pull.base, headOf(github, pull), method, `${title}\n\n${text}`);
  Object.assign(pull, { state: 'closed', merged: true, mergeCommit, mergeMethod: method });
  if (pull.base !== github.defaultBranch) return;
  for (const [, number] of `${pull.body}\n${title}\n${text}`.matchAll(
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi,
  )) {
    const issue = github.issues.find((candidate) => candidate.number === Number(number));
    if (issue) issue.state = 'closed';
  }
}

function finalResult(pull) {
  if (pull.merged) return { status: 'merged', details: { message: 'Pull request merged.', sha: pull.mergeCommit } };
  return pull.queued && { status: 'enqueued', details: { message: 'Pull request is in the merge queue.' } };
}

export const mergeRoutes = {
  'pulls/merge': onPull((github, request, pull) => {
    if (github.mergeQueue) return failure(405, 'Changes must be made through the merge queue');
    const refused = refusal(github, pull, request);
    if (refused) return refused;
    merge(github, pull, request.body);
    return ok({ merged: true, sha: pull.mergeCommit, message: 'Pull Request successfully merged' });
  }),

  // The work is done at once; as on GitHub, only the next request tells how it went.
  'pulls/merge-async': onPull((github, request, pull) => {
    if (finalResult(pull)) return ok(finalResult(pull));
    if (pull.state !== 'open' || pull.draft) {
      return ok({ status: 'failed', details: { message: 'Pull request is closed or a draft.' } }, 400);
    }
    if (github.mergeQueue && request.body?.merge_method) return failure(422, 'The merge queue sets the merge method.');
    const refused = refusal(github, pull, request);
    if (!refused && github.mergeQueue) pull.queued = true;
    else if (!refused) merge(github, pull, request.body);
    const uuid = randomUUID();
    pull.mergeRequests = {
      ...pull.mergeRequests,
      [uuid]: finalResult(pull) || { status: 'failed', details: refused.body },
    };
    return ok({ status: 'pending', details: { message: 'Merge requested.', uuid, expected_head_sha: pull.head } }, 202);
  }),

  'pulls/get-merge-async-result': onPull((_github, { params }, pull) => {
    const result = pull.mergeRequests?.[params.uuid];
    return result ? ok(result) : notFound;
  }),
};
