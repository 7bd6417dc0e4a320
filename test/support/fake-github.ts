// A GitHub on loopback, over a real bare repository. REST traffic is checked against GitHub's OpenAPI description.
//
//   await using github = await startFakeGitHub({ from: projectDir, requiredChecks: ['test'] });
//   github.addIssue({ number: 21, title: 'Add a greeting' });
//   github.checks = (commit, poll) => ({ runs: [{ name: 'test', conclusion: poll < 2 ? null : 'success' }] });
//   github.before = once('pulls/create', failures.serverError);
//   github.after = once('pulls/merge-async', 'drop');
//   … run with github.env, and with github.cloneUrl or github.bareDir as origin …
//   expect(github.pulls[0].merged).toBe(true);
//   expect(github.violations).toEqual([]);
//
// Everything in fake-github/state.ts is both an option and a field that may be changed at any time.
// The server shares the test's event loop, so a process that talks to it must not be run synchronously.
import { createHash } from 'node:crypto';
import { once as event } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { accountRoutes, authenticate } from './fake-github/accounts.ts';
import { serveAttachment } from './fake-github/attachments.ts';
import { checkRoutes, serveLog } from './fake-github/checks.ts';
import { checkRequest, completeResponse, findOperation } from './fake-github/contract.ts';
import { cloneBare, serveGit } from './fake-github/git.ts';
import { graphql } from './fake-github/graphql.ts';
import { issueRoutes } from './fake-github/issues.ts';
import { mergeRoutes } from './fake-github/merges.ts';
import { pullRoutes } from './fake-github/pulls.ts';
import { failure, notFound } from './fake-github/replies.ts';
import { isFork, repositoryRoutes } from './fake-github/repository.ts';
import { initialState, TOKEN } from './fake-github/state.ts';

export { failures, once } from './fake-github/replies.ts';

const routes = {
  ...accountRoutes,
  ...repositoryRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...mergeRoutes,
  ...checkRoutes,
  graphql,
};

export async function startFakeGitHub({ from, ...options }) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'fake-github-'));
  const github = Object.assign(initialState(), options);
  const server = http.createServer((incoming, outgoing) =>
    serve(github, incoming, outgoing).catch((error) => {
      github.violations.push(`${incoming.method} ${incoming.url} broke the fake: ${error.stack}`);
      outgoing.destroy();
    }),
  );
  await event(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  async function close() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  return Object.assign(github, cloneBare(from, root, github.repository), {
    url,
    ...(github.fork && { forkUrl: `${url}/${github.fork}.git`, forkDir: cloneBare(from, root, github.fork).bareDir }),
    cloneUrl: `${url}/${github.repository}.git`,
    env: { GITHUB_API_URL: `${url}/api/v3`, GITHUB_REPOSITORY: github.repository, GITHUB_TOKEN: TOKEN },
    close,
    [Symbol.asyncDispose]: close,
  });
}

async function serve(github, incoming, outgoing) {
  const { method, headers } = incoming;
  const url = new URL(incoming.url, github.url);
  const payload = await buffer(incoming);
  if (url.pathname.startsWith('/logs/')) return serveLog(github, url, outgoing);

  const isGit = url.pathname.includes('.git/');
  const apiPath = url.pathname.replace(/^\/api(\/v3)?/, '');
  const isAttachment = url.pathname.startsWith('/user-attachments/');
  const request = {
    ...(isGit
      ? { operation: incoming.url.endsWith('receive-pack') ? 'git/push' : 'git/fetch' }
      : findOperation(method, apiPath)),
    ...(isAttachment && { operation: 'attachment' }),
    method,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers,
    body: !isGit && payload.length > 0 ? JSON.parse(payload) : undefined,
    login: authenticate(github, headers.authorization),
  };
  github.requests.push(request);

  let reply = await github.before(request);
  if (!reply) {
    reply = isGit ? await serveGit(github, request, payload) : answer(github, request);
    reply = (await github.after(request, reply)) ?? reply;
  }
  if (reply === 'drop') return outgoing.destroy();
  send(request, reply, outgoing);
}

function answer(github, request) {
  const { operation, params, login } = request;
  if (!operation || github.unavailable.includes(operation)) return notFound;
  if (operation === 'attachment') return serveAttachment(github, request);
  if (!login) return failure(401, 'Bad credentials');
  const isOfFork = isFork(github, params) && !operation.startsWith('issues/');
  if (params.repo && `${params.owner}/${params.repo}` !== github.repository && !isOfFork) return notFound;
  if (github.forbidden.includes(operation)) return failure(403, 'Resource not accessible by integration');

  const problems = checkRequest(request);
  github.violations.push(...problems);
  if (problems.length > 0) return failure(422, 'Validation Failed', problems.join('; '));

  const reply = routes[operation](github, request);
  return { ...reply, body: completeResponse(operation, reply, github.violations) };
}

function send(request, { status, headers, body }, outgoing) {
  const content = Buffer.isBuffer(body) ? body : (JSON.stringify(body) ?? '');
  const etag = request.method === 'GET' && status === 200 && `"${createHash('sha1').update(content).digest('hex')}"`;
  request.status = etag && request.headers['if-none-match'] === etag ? 304 : status;
  outgoing.writeHead(request.status, {
    'content-type': 'application/json; charset=utf-8',
    'x-github-request-id': 'fake',
    ...(etag && { etag }),
    ...headers,
  });
  outgoing.end(request.status === 304 ? undefined : content);
}
