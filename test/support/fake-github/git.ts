import fs from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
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
  const options = { env: ENVIRONMENT, extendEnv: false };
  execaSync('git', ['clone', '--quiet', '--bare', '--template=', from, bareDir], options);
  fs.mkdirSync(path.join(bareDir, 'hooks'));
  fs.writeFileSync(path.join(bareDir, 'hooks/pre-receive'), WORKFLOW_HOOK, { mode: 0o755 });

  /** Runs git in the bare repository. Gives its output, or nothing if it failed. */
  function git(...args) {
    const { failed, stdout } = execaSync('git', ['--git-dir', bareDir, ...args], { ...options, reject: false });
    return failed ? undefined : stdout;
  }
  const tip = (branch) => git('rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);
  return { bareDir, git, tip, defaultBranch: git('symbolic-ref', '--short', 'HEAD') };
}

export async function serveGit(github, { operation, method, path: url, query, headers, login }, payload) {
  if (!login) return { ...failure(401, 'Bad credentials'), headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
  if (operation === 'git/push' && !mayWrite(github, login) && !url.startsWith(`/${github.fork}.git/`))
    return failure(403, `Permission denied to ${login}.`);
  const env = {
    ...ENVIRONMENT,
    GIT_PROJECT_ROOT: path.resolve(github.bareDir, '../..'),
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'],
    REMOTE_USER: login,
    REQUEST_METHOD: method,
    PATH_INFO: url,
    QUERY_STRING: String(new URLSearchParams(query)),
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    REFUSE_WORKFLOWS: github.workflowPushes ? '' : '1',
  };
  const options = {
    env,
    extendEnv: false,
    input: payload,
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
  };
  const output = Buffer.from((await execa('git', ['http-backend'], options)).stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { status = '200', ...rest } = Object.fromEntries(lines.map((line) => line.toLowerCase().split(': ')));
  return { status: Number.parseInt(status, 10), headers: rest, body: output.subarray(end + 4) };
}

export function contains(github, commit, ancestor) {
  return github.git('merge-base', '--is-ancestor', ancestor, commit) !== undefined;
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
