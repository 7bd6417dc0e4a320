// A real Gitea on a free loopback port, thrown away afterwards. It takes seconds to start, so all the tests share one.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import which from 'which';

export const USERS = ['maintainer', 'bot', 'outsider'];

/** Vitest's global setup. The tests that need no Gitea do not wait for it. */
export default async function setUp({ vitest, provide }) {
  const isNeeded = vitest.state.getPaths().some((file) => fs.readFileSync(file, 'utf8').includes('support/gitea.ts'));
  if (!isNeeded || !which.sync('gitea', { nothrow: true })) return;
  const { url, cli, isUp, close } = await launch();
  const password = randomUUID();
  const createUsers = async () => {
    await isUp();
    const account = ['--username=operator', '--email=operator@example.com', `--password=${password}`];
    await cli('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account);
    for (const username of USERS) {
      const user = { username, email: `${username}@example.com`, password, must_change_password: false };
      await giteaAt(url, password).api('operator', 'POST', '/admin/users', user);
    }
  };
  const created = createUsers().catch((error) => console.error('Gitea did not start.', error));
  provide('gitea', { url, password });
  return () => created.then(close);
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
    queue: { TYPE: 'channel' },
    indexer: { ISSUE_INDEXER_TYPE: 'db' },
    'git.config': { 'core.hooksPath': path.join(home, 'hooks') },
    log: { LEVEL: 'Error' },
  };
  const lines = Object.entries(sections).flatMap(([section, keys]) => [
    `[${section}]`,
    ...Object.entries(keys).map((pair) => pair.join(' = ')),
  ]);
  fs.writeFileSync(config, [`RUN_USER = ${name}`, ...lines, ''].join('\n'));
  // Each hook starts Gitea's large program. This is the one by which it learns of a push; the others only refuse some.
  const hook = `#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || exec '${which.sync('gitea')}' --config '${config}' hook post-receive\n`;
  fs.mkdirSync(path.join(home, 'hooks'));
  fs.writeFileSync(path.join(home, 'hooks/post-receive'), hook, { mode: 0o755 });
  if (uid) for (const file of [home, config]) fs.chownSync(file, uid, gid);

  const env = { PATH: process.env.PATH, HOME: home, USER: name, GITEA_WORK_DIR: home, GOMAXPROCS: '1', GOGC: '800' };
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
  const isUp = () => eventually(async () => (await fetch(`${url}/api/v1/version`)).json(), exited.signal);
  return { url, cli, isUp, close };
}

export function giteaAt(url, password) {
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

  return { api };
}

export function eventually(attempt, signal) {
  return pRetry(attempt, { retries: 1200, minTimeout: 50, factor: 1, signal });
}
