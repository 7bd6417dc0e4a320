import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { approve, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { codexConfig, createRealWorld, subscriptions, writing } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';

const test = testWith('bwrap');
const fault = (status, type, message, headers = {}) => ({ status, headers, body: { error: { type, message } } });

const COMMON = [
  ['429', fault(429, 'rate_limit_error', 'Slow down'), 'api'],
  ['500', fault(500, 'api_error', 'Broken'), 'api'],
  ['a dropped stream', 'drop', 'api'],
  ['401', fault(401, 'authentication_error', 'Bad key'), 'login'],
];
const OWN = {
  codex: [
    ['spent credit', fault(429, 'insufficient_quota', 'You exceeded your current quota'), 'quota'],
    ['a bad request', fault(400, 'invalid_request_error', 'Unsupported model'), 'crash'],
  ],
  claude: [['spent credit', fault(400, 'invalid_request_error', 'Your credit balance is too low'), 'quota']],
};
const SUBSCRIPTION_LIMITS = {
  codex: fault(429, 'usage_limit_reached', 'The usage limit has been reached'),
  claude: fault(429, 'rate_limit_error', 'This request would exceed your rate limit', {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': String(Math.round(Date.now() / 1000) + 3600),
  }),
};

async function closedPort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  await once(server.close(), 'close');
  return url;
}

async function expectOneRequest(world, agent, reply, kind) {
  world.model.fault = reply;
  const { failure, requests } = await world.turn(agent);
  expect(failure).toMatchObject({ kind });
  expect(requests).toHaveLength(1);
  return failure;
}

describe.each(Object.keys(OWN))('%s', (agent) => {
  for (const [name, reply, kind] of [...COMMON, ...OWN[agent]])
    test(`${name} is one request, and a failure of kind ${kind}`, async () => {
      await expectOneRequest(await createRealWorld(), agent, reply, kind);
    });

  test("a subscription's limit is a spent quota", async () => {
    const world = await createRealWorld({ env: {} });
    writeFiles(world.env.HOME, subscriptions(world.model));
    const { detail } = await expectOneRequest(world, agent, SUBSCRIPTION_LIMITS[agent], 'quota');
    expect(detail).toMatch(/hit your .*limit/);
  });

  test('a server that is down is a passing fault, which the agent does not wait out itself', async () => {
    const world = await createRealWorld();
    const url = await closedPort();
    Object.assign(world.env, { OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url });
    expect((await world.turn(agent)).failure).toMatchObject({ kind: 'api' });
  });

  test('no login stops the run at once, with the remedy', async () => {
    const world = await createRealWorld({ env: {}, config: { rotation: [agent] } });
    const { outcome, note, state } = await world.run({}, { ask: undefined });
    expect(outcome).toBe('aborted');
    expect(note).toMatch(new RegExp(`^${agent} is not logged in.*\nLog in with \`${agent} `));
    expect(state.spending).toHaveLength(1);
    expect(world.model.requests).toEqual([]);
  });
});

test("a provider in Codex's config.toml gets its own key, and no retries although it asks for them", async () => {
  const world = await createRealWorld({ env: { GATEWAY_PASS: 'dummy-gateway-key' } });
  const provider = `name = "Gateway"\nbase_url = "${world.model.url}/gateway"\nenv_key = "GATEWAY_PASS"`;
  const config = `model_provider = "own"\n[model_providers.own]\n${provider}\nrequest_max_retries = 3`;
  writeFiles(world.env.HOME, { '.codex/config.toml': codexConfig(config) });
  await expectOneRequest(world, 'codex', { status: 500 }, 'api');
  expect(world.model.requests).toMatchObject([
    { url: '/gateway/responses', headers: { authorization: 'Bearer dummy-gateway-key' } },
  ]);
});

describe("where Codex's own sandbox cannot start", () => {
  /** Codex prefers a bubblewrap on PATH to the one that it carries. This one fails as in a plain container. */
  async function inContainer(sandbox) {
    const world = await createRealWorld({ config: { sandbox, rotation: ['claude', 'codex'] } });
    const bin = path.join(world.env.HOME, 'bin');
    const refusal = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';
    writeFiles(bin, { bwrap: `#!/bin/sh\n[ "$1" = --help ] && exec ${which.sync('bwrap')} --help\n${refusal}\n` });
    fs.chmodSync(path.join(bin, 'bwrap'), 0o755);
    world.env.PATH = `${bin}:${world.env.PATH}`;
    world.model.script = ({ role }) =>
      role === 'implementer' ? writing(fix().write) : [{ shell: 'git diff base' }, approve()];
    return world;
  }

  test('the run stops before a blind review, and goes on with sandbox: off', async () => {
    const world = await inContainer('auto');
    const { outcome, note } = await world.run({}, { ask: undefined });
    expect(outcome).toBe('aborted');
    expect(note).toMatch(/^codex's sandbox cannot start: .*No permissions to create new namespace/);
    expect(world.model.requests.filter(({ agent }) => agent === 'codex')).toEqual([]);

    world.configure({ sandbox: 'off' });
    expect(await world.run({}, { ask: undefined })).toMatchObject({ outcome: 'merged' });
    expect(world.model.requests.at(-1).results[0]).toContain('+exports.half');
  });
});
