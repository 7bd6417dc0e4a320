// The real Gitea that the tests share.
//
//   const gitea = await sharedGitea();
//   const repository = await gitea.createRepository({ from: projectDir });
//   const issue = await repository.addIssue({ title: 'Add a greeting' });
//   await repository.protect({ checks: ['test'] });
//   … run with repository.env, and with repository.cloneUrl as origin …
//
// `maintainer` owns each repository, `bot` may write to it and `outsider` may read it.

import { randomUUID } from 'node:crypto';
import { once } from 'es-toolkit';
import { execa } from 'execa';
import { inject } from 'vitest';
import { eventually, giteaAt, USERS } from './gitea-server.ts';

const SCOPES = ['write:repository', 'write:issue', 'read:user'];

export const sharedGitea = once(async () => {
  const { url, password } = inject('gitea');
  const { api } = giteaAt(url, password);
  const tokens = {};
  for (const login of USERS) {
    const create = () => api(login, 'POST', `/users/${login}/tokens`, { name: randomUUID(), scopes: SCOPES });
    tokens[login] = (await eventually(create)).sha1;
  }
  async function createOrganization() {
    const username = `acme-${randomUUID().slice(0, 8)}`;
    await api('operator', 'POST', '/admin/users/maintainer/orgs', { username });
    return username;
  }
  const gitea = { url, api, tokens, createOrganization };
  return { ...gitea, createRepository: (options) => createRepository(gitea, options) };
});

async function createRepository(gitea, { from, name = `demo-${randomUUID().slice(0, 8)}`, organization }) {
  const fullName = `${organization ?? 'maintainer'}/${name}`;
  const api = (method, route, body, login = 'maintainer') =>
    gitea.api(login, method, `/repos/${fullName}${route}`, body);
  const cloneUrl = `${gitea.url}/${fullName}.git`;
  const pushUrl = cloneUrl.replace('//', `//maintainer:${gitea.tokens.maintainer}@`);
  const { stdout: branch } = await execa('git', ['-C', from, 'symbolic-ref', '--short', 'HEAD']);

  const collection = organization ? `/orgs/${organization}/repos` : '/user/repos';
  await gitea.api('maintainer', 'POST', collection, { name, private: true, default_branch: branch });
  await api('PUT', '/collaborators/bot', { permission: 'write' });
  await api('PUT', '/collaborators/outsider', { permission: 'read' });
  await execa('git', ['-C', from, '-c', 'credential.helper=', 'push', pushUrl, branch]);
  // Gitea takes a push in after answering it.
  await eventually(async () => {
    await api('GET', `/branches/${branch}`);
    if ((await api('GET', '')).empty) throw new Error(`${fullName} is still empty`);
  });

  return {
    api,
    cloneUrl,
    /** With the maintainer's token in it, for a test's own git commands. */
    pushUrl,
    env: { GITHUB_API_URL: `${gitea.url}/api/v1`, GITHUB_REPOSITORY: fullName, GITEA_TOKEN: gitea.tokens.bot },
    addIssue: ({ title = 'An issue', body = '', author } = {}) => api('POST', '/issues', { title, body }, author),
    addComment: (issue, author, body) => api('POST', `/issues/${issue}/comments`, { body }, author),
    /** `to` is an issue's number, or `comments/<id>`. */
    attach(to, name, content, author) {
      const form = new FormData();
      form.set('attachment', new Blob([content]), name);
      return api('POST', `/issues/${to}/assets`, form, author);
    },
    setStatus: (commit, context, state, description) =>
      api('POST', `/statuses/${commit}`, { context, state, description }),
    protect: ({ checks = [], approvals = 0 }) =>
      api('POST', '/branch_protections', {
        rule_name: branch,
        enable_status_check: checks.length > 0,
        status_check_contexts: checks,
        required_approvals: approvals,
      }),
  };
}
