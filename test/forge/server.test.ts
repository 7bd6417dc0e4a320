import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findServer } from '../../src/forge/find-server.ts';
import { Refusal } from '../../src/support/errors.ts';
import { mask } from '../../src/support/mask.ts';
import { connect, onGitHub, temporaryDirectory } from './fixtures.ts';

// Only loopback is ever contacted: for other hosts the kind is known, which leaves nothing to probe.
const find = (originUrl, kind = 'github', env = {}) =>
  findServer({ originUrl, kind, env, signal: new AbortController().signal });

/** A PATH with one scripted program on it. */
function pathWith(context, program, script) {
  const dir = temporaryDirectory(context);
  fs.writeFileSync(path.join(dir, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return dir;
}

async function siteThat(context, respond) {
  const server = http.createServer(respond).listen(0, '127.0.0.1');
  await once(server, 'listening');
  context.onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('finding the server', () => {
  test.for([
    ['https://github.com/acme/demo', 'github', 'https://api.github.com'],
    ['https://login:password@GitHub.com/acme/demo.git/', 'github', 'https://api.github.com'],
    ['git@github.com:acme/demo.git', 'github', 'https://api.github.com'],
    ['github.com:/acme/demo', 'github', 'https://api.github.com'],
    ['ssh://git@ssh.github.com:443/acme/demo.git', 'github', 'https://api.github.com'],
    ['acme@acme.ghe.com:acme/demo.git', 'github', 'https://api.acme.ghe.com'],
    ['https://git.example.com:8443/acme/demo.git', 'github', 'https://git.example.com:8443/api/v3'],
    ['ssh://git@git.example.com:2222/acme/demo.git', 'gitea', 'https://git.example.com/api/v1'],
    ['http://example.com:3000/tools/src/acme/demo.git', 'gitea', 'http://example.com:3000/tools/src/api/v1'],
  ])('%s', async ([origin, kind, apiUrl], context) => {
    const env = { PATH: temporaryDirectory(context) };
    expect(await find(origin, kind, env)).toEqual({ kind, apiUrl, owner: 'acme', name: 'demo' });
  });

  test.for([
    ['work', 'github.com', 'https://api.github.com'],
    ['github.com-work', 'ssh.github.com', 'https://api.github.com'],
    ['office', 'git.example.com', 'https://git.example.com/api/v3'],
    ['git.example.com', 'bastion.example.com', 'https://git.example.com/api/v3'],
  ])('the SSH host %s, which ssh sends to %s', async ([alias, target, apiUrl], context) => {
    const env = { PATH: pathWith(context, 'ssh', `echo "user git"; echo "hostname ${target}"`) };
    expect(await find(`${alias}:123/demo.js.git`, 'github', env)).toMatchObject({
      apiUrl,
      owner: '123',
      name: 'demo.js',
    });
  });

  test('the variables win over origin, which may then be anything', async () => {
    const env = { GITHUB_API_URL: 'http://127.0.0.1:1/api/v1/', GITHUB_REPOSITORY: 'acme/other' };
    const expected = { kind: 'gitea', apiUrl: 'http://127.0.0.1:1/api/v1', owner: 'acme', name: 'other' };
    expect(await find('../bare.git', 'auto', env)).toEqual(expected);
    expect((await find('../bare.git', 'github', env)).kind).toBe('github');
  });

  test.for([
    ['../bare.git', {}],
    ['file:///srv/acme/demo.git', {}],
    ['', {}],
    ['https://github.com/acme', {}],
    ['../bare.git', { GITHUB_API_URL: 'api.example.com', GITHUB_REPOSITORY: 'acme/demo' }],
    ['https://github.com/acme/demo', { GITHUB_REPOSITORY: 'demo' }],
  ])('refuses "%s" with %j', async ([origin, env]) => {
    await expect(find(origin, 'github', env)).rejects.toThrow(Refusal);
  });

  test('recognises GitHub Enterprise without showing it a token', async (context) => {
    const { github } = await onGitHub(context);
    const forge = await connect(github.cloneUrl, { GH_TOKEN: github.env.GITHUB_TOKEN });
    expect(github.requests.map((request) => request.headers.authorization)).toEqual([undefined, undefined]);
    expect((await forge.inspect()).baseBranch).toBe('trunk');
  });

  test('recognises a Gitea under a sub-path that shows nothing before a login', async (context) => {
    const site = await siteThat(context, ({ url }, response) => {
      if (url !== '/git/api/v1/version') return response.writeHead(404).end();
      response.writeHead(403).end('{"message":"Only signed in user is allowed to call APIs."}');
    });
    expect(await find(`${site}/git/acme/demo.git`, 'auto')).toMatchObject({
      kind: 'gitea',
      apiUrl: `${site}/git/api/v1`,
    });
  });

  test('refuses a server of another kind', async (context) => {
    const site = await siteThat(context, (_request, response) => response.end('<html>Welcome</html>'));
    await expect(find(`${site}/acme/demo.git`, 'auto')).rejects.toThrow('neither GitHub nor Gitea');
  });
});

describe('finding the token', () => {
  test('takes GITHUB_TOKEN, then GH_TOKEN, then what gh has for the host, and masks it', async (context) => {
    const origin = 'https://github.com/acme/demo.git';
    const PATH = pathWith(context, 'gh', 'echo "from-gh-for-$4"');
    const tokenWith = async (env) => (await (await connect(origin, { PATH, ...env })).remote()).token;
    expect(await tokenWith({ GITHUB_TOKEN: 'the-first-token\n', GH_TOKEN: 'the-second-token' })).toBe(
      'the-first-token',
    );
    expect(await tokenWith({ GITHUB_TOKEN: '', GH_TOKEN: 'the-second-token' })).toBe('the-second-token');
    expect(await tokenWith({})).toBe('from-gh-for-github.com');
    expect(mask('the-first-token from-gh-for-github.com')).toBe('*** ***');
  });

  test('says how to get one', async (context) => {
    const refusal = await connect('https://github.com/acme/demo', { PATH: temporaryDirectory(context) }).catch(
      (error) => error,
    );
    expect(refusal).toBeInstanceOf(Refusal);
    expect(refusal.remedy).toContain('gh auth login');
  });

  test.for([
    'git@git.example.com:acme/demo.git',
    'http://git.example.com/acme/demo.git',
    'https://git.example.com:8443/acme/demo.git',
    'https://mirror.example.com/acme/demo.git',
    '../bare.git',
  ])('keeps it from git when origin is %s', async (url) => {
    const env = {
      GITHUB_API_URL: 'https://git.example.com/api/v3',
      GITHUB_REPOSITORY: 'acme/demo',
      GITHUB_TOKEN: 'a-private-token',
    };
    expect(await (await connect(url, env)).remote()).toEqual({ url });
  });
});
