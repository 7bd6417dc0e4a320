import { union } from 'es-toolkit';
import { asHtml } from './attachments.ts';
import { notFound, ok, page } from './replies.ts';

export const labelsOf = (issue) => (issue.labels ?? []).map((name) => ({ name }));

/** As on GitHub, a pull request is an issue too. */
function present(github, issue) {
  const isPull = github.pulls.includes(issue);
  return {
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    user: { login: issue.author },
    labels: labelsOf(issue),
    created_at: issue.createdAt,
    updated_at: issue.updatedAt ?? issue.createdAt,
    html_url: `${github.url}/${github.repository}/${isPull ? 'pull' : 'issues'}/${issue.number}`,
    pull_request: isPull ? {} : undefined,
    issue_dependencies_summary: issue.blockedBy && { blocked_by: issue.blockedBy.length },
    sub_issues_summary: issue.subIssues && { total: issue.subIssues.length },
  };
}

function presentComment({ id, author, body, createdAt, updatedAt }) {
  return {
    id,
    body,
    created_at: createdAt,
    updated_at: updatedAt,
    user: { login: author },
    author_association: 'MEMBER',
  };
}

const onIssue = (handle) => (github, request) => {
  const issue = [...github.issues, ...github.pulls].find(
    ({ number }) => number === Number(request.params.issue_number),
  );
  return issue ? handle(github, request, issue) : notFound;
};

const linked = (key) =>
  onIssue((github, request, issue) => {
    const found = github.issues.filter(({ number }) => issue[key].includes(number));
    return page(
      github,
      request,
      found.map((other) => present(github, other)),
    );
  });

export const issueRoutes = {
  'issues/list-dependencies-blocked-by': linked('blockedBy'),
  'issues/list-sub-issues': linked('subIssues'),

  'issues/list-for-repo': (github, request) => {
    const { state = 'open', since = '' } = request.query;
    const found = [...github.issues, ...github.pulls].filter(
      (issue) => (state === 'all' || issue.state === state) && (issue.updatedAt ?? issue.createdAt ?? since) >= since,
    );
    return page(
      github,
      request,
      found.sort((a, b) => b.number - a.number).map((issue) => present(github, issue)),
    );
  },

  'issues/create': (github, { login, body }) => ok(present(github, github.addIssue({ ...body, author: login })), 201),

  'issues/get': onIssue((github, request, issue) =>
    ok({ ...present(github, issue), body_html: asHtml(request, issue.body) }),
  ),

  'issues/update': onIssue((github, { body }, issue) => ok(present(github, Object.assign(issue, body)))),

  'issues/list-comments': onIssue((github, request, { number }) =>
    page(
      github,
      request,
      github.comments
        .filter((comment) => comment.issue === number)
        .map((comment) => ({ ...presentComment(comment), body_html: asHtml(request, comment.body) })),
    ),
  ),

  'issues/create-comment': onIssue((github, { login, body }, { number }) =>
    ok(presentComment(github.addComment(number, login, body.body)), 201),
  ),

  'issues/update-comment': (github, { params, body }) => {
    const comment = github.comments.find(({ id }) => id === Number(params.comment_id));
    return comment ? ok(presentComment(Object.assign(comment, body))) : notFound;
  },

  'issues/add-labels': onIssue((_github, { body }, issue) => {
    issue.labels = union(issue.labels ?? [], body.labels);
    return ok(labelsOf(issue));
  }),

  'issues/remove-label': onIssue((_github, { params }, issue) => {
    if (!issue.labels?.includes(params.name)) return notFound;
    issue.labels = issue.labels.filter((name) => name !== params.name);
    return ok(labelsOf(issue));
  }),
};
