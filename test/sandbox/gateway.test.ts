import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { withSubscription } from '../../src/agents/codex/subscription.ts';
import { launchOf } from '../../src/agents/launch.ts';
import { ANTHROPIC_ROUTES, OPENAI_ROUTES, withHeaders } from '../../src/agents/providers.ts';
import { Gateway, PLACEHOLDER } from '../../src/sandbox/gateway.ts';
import { testWith } from '../support/needs.ts';
import { openWorkspace } from '../support/real.ts';
import { scratchDir } from '../support/world.ts';
import { sandboxed, serve } from './sandboxed.ts';

const post = (url, body = {}) =>
  fetch(url, {
    method: 'POST',
    headers: { 'x-api-key': PLACEHOLDER },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });

async function gatewayTo(provider) {
  const gateway = await Gateway.open({});
  onTestFinished(() => gateway[Symbol.dispose]());
  return gateway.add(provider);
}

async function anthropic() {
  const api = await serve();
  const authorize = withHeaders({ 'x-api-key': 'the key' });
  return { api, url: await gatewayTo({ baseUrl: `${api.url}/base`, routes: ANTHROPIC_ROUTES, authorize }) };
}

test("the model's routes get the key, and no other is forwarded", async () => {
  const { api, url } = await anthropic();
  const others = ['/v1/files', '/v1/messages/batches', '/v1/messages/../../v1/files', '/v1/organizations/api_keys'].map(
    (route) => url + route,
  );
  for (const other of [...others, `${new URL(url).origin}/v1/messages`]) expect((await post(other)).status).toBe(404);
  expect(await (await post(`${url}/v1/messages?beta=true`)).text()).toBe('answered\n');
  expect(api.asked).toMatchObject([{ url: '/base/v1/messages?beta=true', headers: { 'x-api-key': 'the key' } }]);
});

test('a request that would have the provider fetch an address is refused, and one that only talks of it is not', async () => {
  const { api, url } = await anthropic();
  const address = 'https://elsewhere.example.test/?data';
  for (const body of [
    { tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] },
    { tools: [{ type: 'web_search' }] },
    { input: [{ type: 'additional_tools', tools: [{ type: 'mcp', server_url: address }] }] },
    { mcp_servers: [{ url: address }] },
    { messages: [{ content: [{ type: 'image', source: { type: 'url', url: address } }] }] },
    { input: [{ content: [{ type: 'input_image', image_url: address }] }] },
    { messages: [{ content: [{ type: 'image_url', image_url: { url: address } }] }] },
    'compressed',
  ])
    expect((await post(`${url}/v1/messages`, body)).status, JSON.stringify(body)).toBe(400);
  expect(api.asked).toEqual([]);

  const honest = {
    tools: [{ name: 'web_search', input_schema: { properties: { image_url: 'a string', mcp_servers: {} } } }],
    messages: [
      {
        content: [
          { type: 'tool_use', input: { image_url: address } },
          { type: 'input_image', image_url: 'data:image/png;base64,' },
        ],
      },
    ],
  };
  expect((await post(`${url}/v1/messages`, honest)).status).toBe(200);
});

test("a subscription's token that is refused is renewed once, however many turns need it", async () => {
  const api = await serve(({ url, headers }, response) => {
    if (url === '/token') return response.end('{ "access_token": "the new token", "refresh_token": "the next" }');
    response.writeHead(headers.authorization === 'Bearer the new token' ? 200 : 401).end();
  });
  const file = `${scratchDir()}/auth.json`;
  fs.writeFileSync(
    file,
    JSON.stringify({ other: 1, tokens: { id_token: 'id', access_token: 'old', refresh_token: 'first' } }),
  );
  const turn = async () => {
    const login = withSubscription(file, { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${api.url}/token` });
    return (await post(`${await gatewayTo({ ...login, baseUrl: api.url, routes: OPENAI_ROUTES })}/responses`)).status;
  };
  expect(await Promise.all([turn(), turn(), turn()])).toEqual([200, 200, 200]);
  expect(api.urls().filter((url) => url === '/token')).toHaveLength(1);
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toMatchObject({
    other: 1,
    tokens: { id_token: 'id', refresh_token: 'the next' },
  });
});

testWith('bwrap', 'curl')(
  'an agent with a command of its own reaches its model, and does not get the key',
  async () => {
    const [world, api] = await Promise.all([sandboxed(), serve()]);
    Object.assign(world.env, { OPENAI_API_KEY: 'dummy-openai-key', OPENAI_BASE_URL: `${api.url}/v1` });
    const workspace = await openWorkspace(world);
    const checkout = workspace.checkout('implementer');
    await workspace.reset(checkout, { base: world.base, commit: world.base });
    using launch = await launchOf(workspace, checkout, 'codex');
    let output = '';
    const collect = (lines) => {
      output += lines;
    };
    const command = ['sh', '-c', 'echo $OPENAI_API_KEY; curl -sd {} $OPENAI_BASE_URL/responses'];
    await workspace.run(
      checkout,
      { command, env: launch.env, timeout: 60_000, onStdout: collect, onStderr: collect },
      launch.access,
    );
    expect(output).toBe(`${PLACEHOLDER}\nanswered\n`);
    expect(api.asked[0].headers.authorization).toBe('Bearer dummy-openai-key');
  },
);
