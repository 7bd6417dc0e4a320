import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { attempt, memoize } from 'es-toolkit';
import { outputOf, runSync } from '../shells.ts';
import { mayWrite } from './accounts.ts';
import { failure } from './replies.ts';

const ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'GitHub',
  GIT_AUTHOR_EMAIL: 'github@example.com',
  GIT_COMMITTER_NAME: 'GitHub',
  GIT_COMMITTER_EMAIL: 'github@example.com',
};

const WORKFLOW_HOOK = `#!/bin/sh
[ -n "$REFUSE_WORKFLOWS" ] || exit 0
while read -r old new ref; do
  file=$(git log --format= --name-only "$new" --not --all -- .github/workflows 2>/dev/null | head -n 1)
  [ -z "$file" ] && continue
  echo "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission" >&2
  exit 1
done
`;

export function cloneBare(from, root, repository) {
  const bareDir = path.join(root, `${repository}.git`);
  const options = { env: ENVIRONMENT };
  outputOf(runSync([['git', 'clone', '--quiet', '--bare', '--template=', from, bareDir]], options));
  fs.appendFileSync(
    path.join(bareDir, 'config'),
    '[uploadpack]\nallowAnySHA1InWant = true\n[receive]\nautogc = false\n',
  );
  fs.mkdirSync(path.join(bareDir, 'hooks'));
  fs.writeFileSync(path.join(bareDir, 'hooks/pre-receive'), WORKFLOW_HOOK, { mode: 0o755 });

  /** Runs git in the bare repository. Gives its output, or nothing if it failed. */
  function git(...args) {
    const result = runSync([['git', '--git-dir', bareDir, ...args]], options);
    return result.ok ? outputOf(result) : undefined;
  }
  // Nearly every request asks, and a process for each would take much of a test's time.
  const read = (file) => attempt(() => fs.readFileSync(path.join(bareDir, file), 'utf8').trim())[1];
  const tip = (branch) =>
    read(`refs/heads/${branch}`) ??
    read('packed-refs')
      ?.split('\n')
      .find((line) => line.endsWith(` refs/heads/${branch}`))
      ?.split(' ')[0];
  return { bareDir, git, tip, defaultBranch: read('HEAD').replace('ref: refs/heads/', '') };
}

/** Speaks the first version of git's protocol, which takes half as many requests. Gitea speaks the second. */
export async function serveGit(github, { operation, method, path: url, query, headers, login }, payload) {
  if (!login) return { ...failure(401, 'Bad credentials'), headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
  if (operation === 'git/push' && !mayWrite(github, login) && !url.startsWith(`/${github.fork}.git/`))
    return failure(403, `Permission denied to ${login}.`);
  const service = operation === 'git/push' ? 'receive-pack' : 'upload-pack';
  const dir = path.join(github.bareDir, '../..', url.replace(/(?<=\.git)\/.*/, ''));
  const isListing = method === 'GET';
  if (!fs.existsSync(dir) || (isListing && !query.service) || url.includes('/info/lfs'))
    return failure(404, 'Not Found');
  const { stdout } = runSync([['git', service, '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), dir]], {
    env: { ...ENVIRONMENT, REFUSE_WORKFLOWS: github.workflowPushes ? '' : '1' },
    input: headers['content-encoding'] ? gunzipSync(payload) : payload,
  });
  const banner = `# service=git-${service}\n`;
  const opening = isListing ? `${(banner.length + 4).toString(16).padStart(4, '0')}${banner}0000` : '';
  const type = `application/x-git-${service}-${isListing ? 'advertisement' : 'result'}`;
  return { status: 200, headers: { 'content-type': type }, body: Buffer.concat([Buffer.from(opening), stdout]) };
}

/** Every look at a pull request asks this, and for two commits the answer never changes. */
const isAncestor = memoize(([{ git }, ...commits]) => git('merge-base', '--is-ancestor', ...commits) !== undefined, {
  getCacheKey: ([{ bareDir }, ...commits]) => [bareDir, ...commits].join(),
});

export function contains(github, commit, ancestor) {
  return isAncestor([github, ...[ancestor, commit].map((name) => github.tip(name) ?? name)]);
}

/** The tree that merging would give, or nothing on a conflict. */
export function mergedTree(github, base, head) {
  return github.git('merge-tree', '--write-tree', base, head);
}

/** Moves the base branch as GitHub's merge button would, and gives its new tip. */
export function mergeInto(github, branch, head, method, message) {
  const base = github.tip(branch);
  const commit = (tree, parents, text) =>
    github.git('commit-tree', tree, ...parents.flatMap((id) => ['-p', id]), '-m', text);
  const replay = (parent, id) =>
    commit(mergedTree(github, base, id), [parent], github.git('log', '-1', '--format=%B', id));
  const merged =
    method === 'rebase'
      ? github.git('rev-list', '--reverse', '--first-parent', `${base}..${head}`).split('\n').reduce(replay, base)
      : commit(mergedTree(github, base, head), method === 'merge' ? [base, head] : [base], message);
  github.git('update-ref', `refs/heads/${branch}`, merged, base);
  return merged;
}
