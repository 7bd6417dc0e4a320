// A real Gitea on a free loopback port, thrown away afterwards. It takes seconds to start: share one per test file.
//
//   const gitea = await startGitea();
//   const repository = await gitea.createRepository({ from: projectDir });
//   const issue = await repository.addIssue({ title: 'Add a greeting' });
//   await repository.protect({ checks: ['test'] });
//   … run with repository.env, and with repository.cloneUrl as origin …
//   await gitea.close();
//
// `maintainer` owns each repository, `bot` may write to it and `outsider` may read it.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import which from 'which';

const SCOPES = ['write:repository', 'write:issue', 'read:user'];

export async function startGitea() {
  const { url, cli, close } = await launch();
  const password = randomUUID();
  const tokens = {};

  /** Calls the API as one of the users, and fails on anything but a success. */
  async function api(login, method, route, body) {
    const isUpload = body instanceof FormData;
    const response = await fetch(`${url}/api/v1${route}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`${login}:${password}`)}`,
        ...(!isUpload && { 'content-type': 'application/json' }),
      },
      body: isUpload ? body : body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea: ${method} ${route} gave ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  async function createToken(login, scopes = SCOPES) {
    return (await api(login, 'POST', `/users/${login}/tokens`, { name: randomUUID(), scopes })).sha1;
  }

  async function createUser(login) {
    const account = { username: login, email: `${login}@example.com`, password, must_change_password: false };
    await api('operator', 'POST', '/admin/users', account);
    tokens[login] = await createToken(login);
  }

  const gitea = { url, api, tokens, createToken, createUser, close, [Symbol.asyncDispose]: close };
  try {
    await cli(
      'admin',
      'user',
      'create',
      '--admin',
      '--username=operator',
      '--email=operator@example.com',
      `--password=${password}`,
      '--must-change-password=false',
    );
    for (const login of ['maintainer', 'bot', 'outsider']) await createUser(login);
  } catch (error) {
    await close();
    throw error;
  }
  return { ...gitea, createRepository: (options) => createRepository(gitea, options) };
}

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

function eventually(attempt, signal) {
  return pRetry(attempt, { retries: 1200, minTimeout: 50, factor: 1, signal });
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Gitea will not run as root. */
async function unprivilegedUser() {
  if (process.getuid() !== 0) return { name: os.userInfo().username };
  const id = async (flag) => Number((await execa('id', [flag, 'nobody'])).stdout);
  return { name: 'nobody', uid: await id('-u'), gid: await id('-g') };
}

async function launch() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { name, uid, gid } = await unprivilegedUser();
  const config = path.join(home, 'app.ini');
  const sections = {
    server: { HTTP_ADDR: '127.0.0.1', HTTP_PORT: port, ROOT_URL: url, DISABLE_SSH: true, OFFLINE_MODE: true },
    database: { DB_TYPE: 'sqlite3', SQLITE_JOURNAL_MODE: 'WAL', SQLITE_TIMEOUT: 20_000 },
    // The cheapest hash, because the helper signs in by password on every call.
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: 'pbkdf2$1$32' },
    'cron.update_checker': { ENABLED: false },
    log: { LEVEL: 'Error' },
  };
  const lines = Object.entries(sections).flatMap(([section, keys]) => [
    `[${section}]`,
    ...Object.entries(keys).map((pair) => pair.join(' = ')),
  ]);
  fs.writeFileSync(config, [`RUN_USER = ${name}`, ...lines, ''].join('\n'));
  if (uid) for (const file of [home, config]) fs.chownSync(file, uid, gid);

  const env = { PATH: process.env.PATH, HOME: home, USER: name, GITEA_WORK_DIR: home };
  const cli = (...args) =>
    execa(which.sync('gitea'), ['--config', config, ...args], { cwd: home, env, extendEnv: false, uid, gid });
  const server = cli('web');
  const exited = new AbortController();
  const ended = server.catch((error) => error).then((result) => exited.abort(result));
  async function close() {
    server.kill('SIGKILL');
    await ended;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    await eventually(async () => (await fetch(`${url}/api/v1/version`)).json(), exited.signal);
  } catch (error) {
    await close();
    throw error;
  }
  return { url, cli, close };
}
