import { commentId, reviewDecision } from './pulls.ts';
import { ok } from './replies.ts';

const error = (message) => ok({ errors: [{ message }] });

/** Knows the few queries that autoresearch sends, by the field that each asks for. */
export function graphql(github, { login, body: { query, variables } }) {
  if (query.includes('viewer')) return ok({ data: { viewer: { login } } });
  if (query.includes('mergeQueue('))
    return ok({ data: { repository: { mergeQueue: github.mergeQueue ? { id: 'MQ' } : null } } });

  const pull = github.pulls.find(({ number }) => number === variables.number || `PR_${number}` === variables.id);
  if (!pull) return error('Could not resolve to a PullRequest.');
  const about = (pullRequest) => ok({ data: { repository: { pullRequest } } });
  if (query.includes('isMergeQueueEnabled')) return about({ isMergeQueueEnabled: github.mergeQueue });
  if (query.includes('reviewDecision')) return about({ reviewDecision: reviewDecision(github, pull) });
  if (query.includes('reviewThreads'))
    return about({ reviewThreads: threads(github, pull, Number(variables.cursor ?? 0)) });

  const [mutation] = query.match(/convertPullRequestToDraft|markPullRequestReadyForReview/) ?? [];
  if (!mutation) throw new Error(`Unknown query: ${query}`);
  const draft = mutation === 'convertPullRequestToDraft';
  if (draft && !github.drafts) return error('Draft pull requests are not supported in this repository.');
  pull.draft = draft;
  return ok({ data: { [mutation]: { clientMutationId: null } } });
}

function threads(github, pull, start) {
  const end = start + github.pageSize;
  return {
    pageInfo: { hasNextPage: end < pull.threads.length, endCursor: String(end) },
    nodes: pull.threads.slice(start, end).map((thread) => ({
      isResolved: thread.resolved ?? false,
      comments: { nodes: [{ id: `PRRC_${commentId(pull, thread, 0)}` }] },
    })),
  };
}
