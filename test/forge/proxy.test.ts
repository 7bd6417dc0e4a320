import { once } from 'node:events';
import http from 'node:http';
import { expect, test } from 'vitest';
import { connect, onGitHub } from './fixtures.ts';

/** Passes plain requests on to the fake GitHub, and notes the tunnels that it is asked for. */
async function startProxy({ onTestFinished }, github) {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(`${request.method} ${new URL(request.url).pathname}`);
    const { pathname, search } = new URL(request.url);
    const onward = http.request(github.url + pathname + search, { method: request.method, headers: request.headers });
    request.pipe(onward).on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
  });
  server.on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url} ${request.headers['proxy-authorization']}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, address: `127.0.0.1:${server.address().port}` };
}

test('requests, job logs and attachments go through the proxy, unless NO_PROXY names the server', async (context) => {
  const runs = [{ name: 'ci', conclusion: 'failure', log: 'It failed.' }];
  const { github } = await onGitHub(context, { checks: () => ({ runs }) });
  const { seen, address } = await startProxy(context, github);
  const forge = await connect(github.cloneUrl, { ...github.env, HTTP_PROXY: address });
  expect(await (await forge.checks('a'.repeat(40)))[0].output()).toBe('It failed.');
  await forge.download(github.attach(Buffer.from('text'), 'a.log'), 100, context.signal);
  expect(seen).toEqual(expect.arrayContaining(['GET /logs/1', 'GET /user-attachments/files/1/a.log']));
  expect(seen).toHaveLength(github.requests.length + 1);

  seen.length = 0;
  await (
    await connect(github.cloneUrl, { ...github.env, HTTP_PROXY: address, NO_PROXY: 'a.test,127.0.0.1' })
  ).inspect();
  expect(seen).toEqual([]);
});

test('HTTPS_PROXY is asked for a tunnel, from the first look at the server on', async (context) => {
  const { github } = await onGitHub(context);
  const { seen, address } = await startProxy(context, github);
  const origin = github.cloneUrl.replace('http:', 'https:');
  await expect(connect(origin, { HTTPS_PROXY: `http://pat:word@${address}` })).rejects.toThrow(
    /Cannot reach.*Proxy response \(403\)/s,
  );
  expect(seen).toEqual([`CONNECT ${new URL(origin).host} Basic ${btoa('pat:word')}`]);
  await expect(connect(origin, { HTTPS_PROXY: 'http://pat:word@[' })).rejects.toThrow(
    'HTTPS_PROXY is not the address of a proxy: http://pat:***@',
  );
});
