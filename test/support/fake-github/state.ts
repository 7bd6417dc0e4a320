import { randomUUID } from 'node:crypto';

export const TOKEN = 'fake-github-token-of-bot';

/** Operations are named as in GitHub's description (`pulls/create`), plus `graphql`, `attachment` and `git/{fetch,push}`. */
export function initialState() {
  return {
    repository: 'acme/demo',
    /** The full name of a fork, which has no issues and takes anybody's push. It is served at `forkUrl`, from `forkDir`. */
    fork: undefined,
    archived: false,
    private: true,
    /** Login by token. Delete one to make it expire. A login ending in [bot] is an App's, or a workflow's. */
    tokens: { [TOKEN]: 'bot' },
    /** admin, maintain, write, triage or read. Anyone else reads. */
    permissions: { bot: 'write', maintainer: 'admin' },
    /** `{ id, slug, publicKey, tokenSeconds? }` installs an App. */
    app: undefined,

    /** See `addIssue`. `blockedBy` and `subIssues` are lists of numbers. */
    issues: [],
    /** `{ id, issue, author, body, createdAt, updatedAt }` */
    comments: [],
    /**
     * `{ number, title, body, branch, base, draft, state, merged, mergeCommit, mergeMethod, queued, fork?, labels,
     *    reviews: [{ author, state, body, commit }], threads: [{ resolved, file, line, comments: [{ author, body }] }] }`
     * To close, reopen, label or make a draft as a person would, assign to `state`, `labels` or `draft`.
     */
    pulls: [],
    /** By path: the bytes, or a reply. See `attach`. */
    attachments: {},

    mergeMethods: ['merge', 'squash', 'rebase'],
    requiredChecks: [],
    requiredReviews: 0,
    /** Whether a branch must be up to date with its base. */
    strict: false,
    /** Whether the three rules above, and the merge queue, show as a `ruleset` or as `classic` branch protection. */
    protection: 'ruleset',
    /** More ruleset rules, as GitHub lists them. */
    rules: [],
    /** Whether an admin's token merges past the rules, silently. */
    adminBypass: true,
    mergeQueue: false,
    drafts: true,
    /** False refuses a push that touches .github/workflows. */
    workflowPushes: true,
    actionsEnabled: true,
    /** The paths of workflows that somebody disabled. */
    disabledWorkflows: [],
    webSignOff: false,

    /**
     * The checks on a commit; `poll` counts from 0 how often its check runs were listed before, and
     * `attempt` from 1 how often its workflows have run.
     * `runs: [{ name, conclusion (null while running), app?, suite?, summary?, annotations?, log? }]`,
     * `statuses: [{ context, state, description? }]`, `held: [name]`,
     * `workflows: [{ name, status, conclusion?, suite?, event?, path?, created_at? }]`
     */
    checks: (_commit, _poll, _attempt) => ({}),

    /** Operations that answer 404, and 403. */
    unavailable: [],
    forbidden: [],
    pageSize: 100,
    /** A later one needs the cursor from the link. */
    deepestPage: 99,
    /** May give `{ status, headers, body }` or 'drop' in place of handling the request. */
    before: (_request) => undefined,
    /** The same once the request has taken effect. */
    after: (_request, _reply) => undefined,

    /** `{ operation, method, path, params, query, headers, body, login, status }` */
    requests: [],
    /** Where a request or an answer broke GitHub's description. */
    violations: [],

    nextNumber() {
      return Math.max(0, ...[...this.issues, ...this.pulls].map((item) => item.number)) + 1;
    },
    addIssue(fields = {}) {
      const defaults = { title: 'An issue', body: '', author: 'maintainer', state: 'open', labels: [] };
      this.issues.push({ number: this.nextNumber(), createdAt: new Date().toISOString(), ...defaults, ...fields });
      return this.issues.at(-1);
    },
    addComment(issue, author, body) {
      const id = Math.max(0, ...this.comments.map((comment) => comment.id)) + 1;
      const createdAt = new Date().toISOString();
      this.comments.push({ id, issue, author, body, createdAt, updatedAt: createdAt });
      return this.comments.at(-1);
    },
    /** Of the pull request's present head. `state` is APPROVED, CHANGES_REQUESTED, COMMENTED, PENDING or DISMISSED. */
    addReview(number, author, state, body = '') {
      const pull = this.pulls.find((candidate) => candidate.number === number);
      const commit = this.tip(pull.branch) ?? pull.head;
      pull.reviews.push({ author, state, body, commit, createdAt: new Date().toISOString() });
      return pull.reviews.at(-1);
    },
    /** Starts a thread on a line, as part of `review` if that is given. */
    addThread(number, author, body, { file = 'README.md', line = 1, review } = {}) {
      const { threads } = this.pulls.find((candidate) => candidate.number === number);
      threads.push({ file, line, comments: [{ author, body, review, createdAt: new Date().toISOString() }] });
      return threads.at(-1);
    },
    /** Gives the address of an uploaded image or, with a name, of another file. */
    attach(content, name) {
      const path = `/user-attachments/${name ? `files/${Object.keys(this.attachments).length + 1}/${name}` : `assets/${randomUUID()}`}`;
      this.attachments[path] = content;
      return this.url + path;
    },
    addPull(fields) {
      const defaults = {
        title: 'A change',
        body: '',
        author: 'maintainer',
        state: 'open',
        draft: false,
        merged: false,
      };
      this.pulls.push({
        number: this.nextNumber(),
        base: this.defaultBranch,
        labels: [],
        reviews: [],
        threads: [],
        ...defaults,
        ...fields,
      });
      return this.pulls.at(-1);
    },
    /** The logged requests for one operation. */
    calls(operation) {
      return this.requests.filter((request) => request.operation === operation);
    },
  };
}
