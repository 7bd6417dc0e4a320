import { asHtml } from './attachments.ts';
import { requiredChecksPass } from './checks.ts';
import { contains, mergedTree } from './git.ts';
import { labelsOf } from './issues.ts';
import { failure, notFound, ok, page } from './replies.ts';

function tipInFork(github, branch) {
  github.git('fetch', github.forkDir, `+refs/heads/${branch}:refs/fork/head`);
  return github.git('rev-parse', '--verify', '--quiet', 'refs/fork/head');
}

/** An open pull request follows its branch; any other keeps the head that it had. */
export function headOf(github, pull) {
  if (pull.state === 'open' && !pull.fork) pull.head = github.tip(pull.branch) ?? pull.head;
  if (pull.state === 'open' && pull.fork && pull.fork === github.fork)
    pull.head = tipInFork(github, pull.branch) ?? pull.head;
  return pull.head ?? '0'.repeat(40);
}

export function reviewDecision(github, pull) {
  if (github.requiredReviews === 0) return null;
  const decisions = pull.reviews.filter(({ state }) => !['COMMENTED', 'PENDING'].includes(state));
  const states = [...new Map(decisions.map(({ author, state }) => [author, state])).values()];
  if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
  return states.filter((state) => state === 'APPROVED').length >= github.requiredReviews
    ? 'APPROVED'
    : 'REVIEW_REQUIRED';
}

export function mergeableState(github, pull) {
  if (pull.state !== 'open') return 'unknown';
  const head = headOf(github, pull);
  const isCurrent = contains(github, head, pull.base);
  if (!isCurrent && !mergedTree(github, pull.base, head)) return 'dirty';
  if (pull.draft) return 'draft';
  if (!isCurrent && github.strict) return 'behind';
  const isApproved = [null, 'APPROVED'].includes(reviewDecision(github, pull));
  return isApproved && requiredChecksPass(github, head) ? 'clean' : 'blocked';
}

export const commentId = (pull, thread, index) => (pull.number * 1000 + pull.threads.indexOf(thread)) * 1000 + index;

function summarize(github, pull) {
  return {
    number: pull.number,
    node_id: `PR_${pull.number}`,
    html_url: `${github.url}/${github.repository}/pull/${pull.number}`,
    title: pull.title,
    body: pull.body || null,
    state: pull.state,
    draft: pull.draft,
    labels: labelsOf(pull),
    user: { login: pull.author },
    merged_at: pull.merged ? '2024-01-01T00:00:00Z' : null,
    merge_commit_sha: pull.mergeCommit ?? 'f'.repeat(40),
    head: { ref: pull.branch, sha: headOf(github, pull), repo: { full_name: pull.fork ?? github.repository } },
    base: { ref: pull.base, repo: { full_name: github.repository } },
  };
}

function present(github, pull, state = 'unknown') {
  const mergeable = state === 'unknown' ? null : state !== 'dirty';
  return { ...summarize(github, pull), merged: pull.merged, mergeable, mergeable_state: state };
}

export const onPull = (handle) => (github, request) => {
  const pull = github.pulls.find(({ number }) => number === Number(request.params.pull_number));
  return pull ? handle(github, request, pull) : notFound;
};

export const pullRoutes = {
  'pulls/list': (github, request) => {
    const { state = 'open', head } = request.query;
    const label = (pull) => `${(pull.fork ?? github.repository).split('/')[0]}:${pull.branch}`;
    const found = github.pulls.filter((pull) => [pull.state, 'all'].includes(state) && (!head || head === label(pull)));
    return page(
      github,
      request,
      found.reverse().map((pull) => summarize(github, pull)),
    );
  },

  'pulls/create': (github, { login, body: { head, base, title, body = '', draft = false } }) => {
    const invalid = (detail) => failure(422, 'Validation Failed', detail);
    const fork = head.startsWith(`${github.fork?.split('/')[0]}:`) ? github.fork : undefined;
    const branch = fork ? head.split(':')[1] : head;
    const tip = fork ? tipInFork(github, branch) : github.tip(branch);
    if (!tip || !github.tip(base)) return invalid('No such branch');
    if (contains(github, base, tip)) return invalid(`No commits between ${base} and ${branch}`);
    if (draft && !github.drafts) return invalid('Draft pull requests are not supported in this repository.');
    if (github.pulls.some((pull) => pull.state === 'open' && pull.branch === branch && pull.fork === fork)) {
      return invalid(`A pull request already exists for ${branch}.`);
    }
    return ok(present(github, github.addPull({ branch, fork, base, title, body, draft, author: login })), 201);
  },

  'pulls/get': onPull((github, _request, pull) => ok(present(github, pull, mergeableState(github, pull)))),

  'pulls/update': onPull((github, { body }, pull) => ok(present(github, Object.assign(pull, body)))),

  'pulls/list-reviews': onPull((github, request, pull) =>
    page(
      github,
      request,
      pull.reviews.map(({ author, state, body = '', commit, createdAt }, index) => ({
        id: index + 1,
        user: { login: author },
        state,
        body,
        body_html: asHtml(request, body),
        commit_id: commit ?? headOf(github, pull),
        submitted_at: createdAt,
      })),
    ),
  ),

  'pulls/list-review-comments': onPull((github, request, pull) => {
    const comments = pull.threads.flatMap((thread) =>
      thread.comments.map(({ author, body, createdAt, review }, index) => ({
        id: commentId(pull, thread, index),
        node_id: `PRRC_${commentId(pull, thread, index)}`,
        in_reply_to_id: index > 0 ? commentId(pull, thread, 0) : undefined,
        user: { login: author },
        body,
        body_html: asHtml(request, body),
        created_at: createdAt,
        pull_request_review_id: review ? pull.reviews.indexOf(review) + 1 : null,
        path: thread.file,
        line: thread.line,
      })),
    );
    return page(github, request, comments);
  }),
};
