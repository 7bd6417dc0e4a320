import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { hostedForge } from '../../src/forge/hosted.ts';
import { gatherMaterials } from '../../src/run/issue/materials.ts';
import { startFakeGitHub } from '../support/fake-github.ts';
import { outputOf, run } from '../support/shells.ts';
import { asMaintainer, EMPTY_REPOSITORY, writeFiles } from '../support/world.ts';

// Each fixture takes the test's context, and cleans up when that test has finished.

export const BRANCH = 'autoresearch/issue-1';
export const CONTENT = { branch: BRANCH, baseBranch: 'trunk', title: 'Greet', body: 'Adds a greeting.', draft: false };
export const MESSAGE = { title: 'Add a greeting', body: 'Because it is polite.' };

export function connect(originUrl, env, options) {
  return hostedForge({ originUrl, env, kind: 'auto', signal: new AbortController().signal, ...options });
}

export function temporaryDirectory({ onTestFinished }) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'forge-'));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A repository with one commit on `trunk`. `push` and `tip` work on its `remote`, once that is set. */
export async function project(context) {
  const dir = temporaryDirectory(context);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' };
  // It must not block, since the fake GitHub answers meanwhile.
  const gits = async (...commands) => outputOf(await run(commands.map(asMaintainer), { cwd: dir, env })).trim();
  function commit(file, text, ...andThen) {
    writeFiles(dir, { [file]: text });
    const commands = [['add', '.'], ['commit', '--quiet', '--message', `Write ${file}`], ...andThen];
    return gits(...commands, ['rev-parse', 'HEAD']);
  }
  writeFiles(dir, EMPTY_REPOSITORY);
  const heads = { trunk: await commit('README.md', 'A project.\n') };
  return {
    dir,
    git: (...args) => gits(args),
    remote: undefined,
    /** Adds a commit to the branch, which starts from trunk, and gives its id. */
    async push(branch, file = 'hello.txt', text = 'hello\n') {
      await gits(['checkout', '--detach', heads[branch] ?? heads.trunk]);
      heads[branch] = await commit(file, text, ['push', this.remote, `HEAD:refs/heads/${branch}`]);
      return heads[branch];
    },
    tip(branch, format = '%H') {
      return gits(['fetch', this.remote, branch], ['log', '-1', `--format=${format}`, 'FETCH_HEAD']);
    },
  };
}

/** Pushes a change and opens its pull request. */
export async function propose({ forge, work }, content) {
  const commit = await work.push(BRANCH);
  const pull = await forge.savePull({ ...CONTENT, ...content });
  return { commit, pull, merge: () => forge.merge(pull, commit, MESSAGE) };
}

/** Gives a function that gathers the issue's materials, each time into the same folder. */
export function materialsOf(context, forge, id, approvedAt) {
  const dir = temporaryDirectory(context);
  return async (texts = []) =>
    gatherMaterials({ forge, issue: await forge.issue(id, approvedAt), texts, root: dir, dir, signal: context.signal });
}

export async function onGitHub(context, options) {
  const work = await project(context);
  const github = await startFakeGitHub({ from: work.dir, ...options });
  context.onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  work.remote = github.cloneUrl.replace('//', `//x-access-token:${github.env.GITHUB_TOKEN}@`);
  const waits = [];
  const statuses = [];
  if (!options?.checks)
    github.checks = (commit) => ({
      statuses: statuses.filter((status) => status.commit === commit).map(({ commit: _, ...status }) => status),
    });
  return {
    github,
    work,
    waits,
    forge: await connect(github.cloneUrl, github.env, { onWait: (what) => waits.push(what) }),
    addIssue: async (fields) => String(github.addIssue(fields).number),
    addComment: async (id, author, body) => github.addComment(Number(id), author, body),
    commentsOn: async (id) => github.comments.filter(({ issue }) => issue === Number(id)).map(({ body }) => body),
    setStatus: async (commit, context, state, description) => statuses.push({ commit, context, state, description }),
    protect: async ({ checks = [], approvals = 0 }) =>
      Object.assign(github, { requiredChecks: checks, requiredReviews: approvals }),
    allowOnly: async (method) => Object.assign(github, { mergeMethods: [method] }),
    closePull: async ({ number }) =>
      Object.assign(
        github.pulls.find((pull) => pull.number === number),
        { state: 'closed' },
      ),
    async review({ number }, author, decision, body, remark) {
      const state = { approve: 'APPROVED', request: 'CHANGES_REQUESTED', comment: 'COMMENTED', pending: 'PENDING' }[
        decision
      ];
      const review = github.addReview(number, author, state, body);
      if (remark) github.addThread(number, author, remark, { file: 'hello.txt', review });
      return review;
    },
    dismiss: async (_pull, review) => Object.assign(review, { state: 'DISMISSED' }),
    async asAdmin() {
      github.tokens['token-of-maintainer'] = 'maintainer';
      return connect(github.cloneUrl, { ...github.env, GITHUB_TOKEN: 'token-of-maintainer' });
    },
  };
}

export async function onGitea(context, gitea, options) {
  const work = await project(context);
  const repository = await gitea.createRepository({ from: work.dir, ...options });
  work.remote = repository.pushUrl;
  const { api, cloneUrl, env } = repository;
  return {
    ...repository,
    work,
    forge: await connect(cloneUrl, env),
    addIssue: async (fields) => String((await repository.addIssue(fields)).number),
    commentsOn: async (id) => (await api('GET', `/issues/${id}/comments`)).map(({ body }) => body),
    allowOnly: (method) =>
      api('PATCH', '', {
        has_pull_requests: true,
        default_merge_style: method,
        allow_squash_merge: method === 'squash',
        allow_merge_commits: method === 'merge',
        allow_rebase: method === 'rebase',
      }),
    closePull: ({ number }) => api('PATCH', `/pulls/${number}`, { state: 'closed' }),
    review({ number }, author, decision, body, remark) {
      const comments = remark ? [{ path: 'hello.txt', new_position: 1, body: remark }] : [];
      const event = { approve: 'APPROVED', request: 'REQUEST_CHANGES', comment: 'COMMENT', pending: 'PENDING' }[
        decision
      ];
      return api('POST', `/pulls/${number}/reviews`, { event, body, comments }, author);
    },
    dismiss: ({ number }, { id }) => api('POST', `/pulls/${number}/reviews/${id}/dismissals`, { message: 'Settled.' }),
    asAdmin: () => connect(cloneUrl, { ...env, GITEA_TOKEN: gitea.tokens.maintainer }),
  };
}
