import { isBot, mayWrite, roleOf } from './accounts.ts';
import { failure, notFound, ok, page } from './replies.ts';

export const isFork = (github, { owner, repo }) => `${owner}/${repo}` === github.fork;
const hasRules = (github) => github.requiredChecks.length > 0 || github.requiredReviews > 0 || github.strict;
const isClassic = (github, branch) =>
  branch === github.defaultBranch && github.protection === 'classic' && hasRules(github);

function rulesetRules(github) {
  const checks = github.requiredChecks.map((context) => ({ context }));
  return [
    {
      type: 'required_status_checks',
      parameters: { required_status_checks: checks, strict_required_status_checks_policy: github.strict },
    },
    { type: 'pull_request', parameters: { required_approving_review_count: github.requiredReviews } },
  ];
}

export const repositoryRoutes = {
  'repos/get': (github, { login, params }) =>
    ok({
      full_name: `${params.owner}/${params.repo}`,
      ...(isFork(github, params) && { fork: true, has_issues: false, parent: { full_name: github.repository } }),
      ...(!isFork(github, params) && { has_issues: true }),
      web_commit_signoff_required: github.webSignOff,
      owner: { login: params.owner },
      default_branch: github.defaultBranch,
      archived: github.archived,
      private: github.private,
      permissions: {
        admin: roleOf(github, login) === 'admin',
        push: isFork(github, params) || (!isBot(login) && mayWrite(github, login)),
        pull: !isBot(login),
      },
      allow_merge_commit: github.mergeMethods.includes('merge'),
      allow_squash_merge: github.mergeMethods.includes('squash'),
      allow_rebase_merge: github.mergeMethods.includes('rebase'),
    }),

  'repos/get-branch': (github, { params: { branch } }) => {
    const sha = github.tip(branch);
    if (!sha) return notFound;
    const contexts = isClassic(github, branch) ? github.requiredChecks : [];
    const protection = { required_status_checks: { contexts } };
    return ok({
      name: branch,
      commit: { sha },
      protected: branch === github.defaultBranch && hasRules(github),
      protection,
    });
  },

  'repos/get-branch-protection': (github, { login, params }) => {
    if (roleOf(github, login) !== 'admin') return failure(403, 'Resource not accessible by integration');
    if (!isClassic(github, params.branch)) return failure(404, 'Branch not protected');
    return ok({ required_pull_request_reviews: { required_approving_review_count: github.requiredReviews } });
  },

  'repos/get-branch-rules': (github, request) => {
    const rules = [
      ...(github.protection === 'ruleset' && hasRules(github) ? rulesetRules(github) : []),
      ...(github.mergeQueue && github.protection === 'ruleset' ? [{ type: 'merge_queue' }] : []),
      ...github.rules,
    ];
    return page(github, request, request.params.branch === github.defaultBranch ? rules : []);
  },

  'repos/compare-commits': (github, { params }) => {
    const counts = github.git('rev-list', '--left-right', '--count', `${params.base}...${params.head}`);
    if (!counts) return notFound;
    const [behind, ahead] = counts.split('\t').map(Number);
    return ok({ behind_by: behind, ahead_by: ahead });
  },
};
