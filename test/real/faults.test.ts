import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { approve, fix } from '../support/calc.ts';
import { image } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld, subscriptions, withoutOwnRetries } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';

const test = testWith('bwrap');
const fault = (status, type, message, headers = {}) => ({ status, headers, body: { error: { type, message } } });

const limited = (headers) => fault(429, 'rate_limit_error', 'Slow down', headers);

const LASTING = {
  codex: [
    ['401', fault(401, 'authentication_error', 'Bad key'), 'login'],
    ['spent credit', fault(429, 'insufficient_quota', 'You exceeded your current quota'), 'quota'],
    ['a bad request', fault(400, 'invalid_request_error', 'Unsupported model'), 'crash'],
    ['a prompt that is too long', { status: 400, body: { error: { code: 'context_length_exceeded' } } }, 'overflow'],
  ],
  claude: [
    ['401', fault(401, 'authentication_error', 'Bad key'), 'login'],
    ['spent credit', fault(400, 'invalid_request_error', 'Your credit balance is too low'), 'quota'],
    ['a prompt that is too long', fault(400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8'), 'overflow'],
  ],
};
/** The rate limit that each agent does not wait out by itself. */
const GIVEN_UP = { codex: limited(), claude: limited({ 'retry-after': '90' }) };
const THREE_STEPS = [{ shell: 'echo one >> steps' }, { shell: 'echo two >> steps' }, { say: 'Done.' }];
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

describe.each(AGENTS)('%s', (agent) => {
  test('rides out brief faults in the middle of a turn, and repeats no earlier request', async () => {
    const world = await createRealWorld();
    const faults = [
      null,
      null,
      limited({ 'retry-after': '1' }),
      fault(500, 'api_error', 'Broken'),
      GIVEN_UP[agent],
      'drop',
    ];
    world.model.fault = () => faults.shift();
    const { failure, message, requests, tokens, dir } = await world.turn(agent, 'implementer', THREE_STEPS);
    expect({ failure, message, tokens }).toEqual({ failure: undefined, message: 'Done.', tokens: 1050 + 2050 + 3050 });
    expect(requests.map(({ text }) => text.match(/"(?:function_call_output|tool_result)"/g)?.length ?? 0)).toEqual([
      0, 1, 2, 2, 2, 2, 2,
    ]);
    expect(requests[3].at - requests[2].at).toBeGreaterThanOrEqual(1000);
    expect(fs.readFileSync(path.join(dir, 'steps'), 'utf8')).toBe('one\ntwo\n');
  });

  test('a 429 that lasts ends the attempt after as many pauses as retry.retries, and its tokens count', async () => {
    const world = withoutOwnRetries(await createRealWorld());
    world.model.fault = () => world.model.requests.length > 2 && limited();
    const { failure, requests, tokens } = await world.turn(agent, 'implementer', THREE_STEPS);
    expect({ kind: failure.kind, tokens, requests: requests.length }).toEqual({
      kind: 'api',
      tokens: 3100,
      requests: 5,
    });
    if (agent === 'codex')
      expect(requests[0]).toMatchObject({
        url: '/gateway/responses',
        headers: { authorization: 'Bearer dummy-gateway-key' },
      });
  });

  for (const [name, reply, kind] of LASTING[agent])
    test(`${name} is one request, and a failure of kind ${kind}`, async () => {
      const world = await createRealWorld();
      await expectOneRequest(kind === 'login' ? withoutOwnRetries(world) : world, agent, reply, kind);
    });

  test("a subscription's limit is a spent quota", async () => {
    const world = await createRealWorld({ env: {} });
    writeFiles(world.env.HOME, subscriptions(world.model));
    const { detail } = await expectOneRequest(world, agent, SUBSCRIPTION_LIMITS[agent], 'quota');
    expect(detail).toMatch(/hit your .*limit/);
  });

  test('a server that is down is a passing fault, which the agent does not wait out without end', async () => {
    const world = withoutOwnRetries(await createRealWorld(), await closedPort());
    // These make our prompt too long for one read, and must not get the blame.
    const images = agent === 'claude' ? ['a', 'b', 'c', 'd'].map((name) => image(`${name}.png`, 1700)) : [];
    expect((await world.turn(agent, 'implementer', undefined, {}, images)).failure).toMatchObject({ kind: 'api' });
  });

  test('a reviewer with no login is found before the implementer is paid', async () => {
    const world = await createRealWorld({ env: {}, config: { roles: { implementer: 'own', reviewer: agent } } });
    world.configure({ agents: { own: { command: 'true' } } });
    const { outcome, note, state } = await world.run({}, { ask: undefined });
    expect(outcome).toBe('aborted');
    expect(note).toMatch(new RegExp(`^${agent} is not logged in.*\nLog in with \`${agent} `));
    expect([state.spending, world.model.requests]).toEqual([[], []]);
  });
});

describe("where no sandbox can start, not even Codex's own", () => {
  /** Codex prefers a bubblewrap on PATH to the one that it carries. This one fails as in a plain container. */
  async function inContainer(sandbox) {
    const world = await createRealWorld({ config: { sandbox, rotation: ['claude', 'codex'] } });
    const bin = path.join(world.env.HOME, 'bin');
    const refusal = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';
    writeFiles(bin, { bwrap: `#!/bin/sh\n[ "$1" = --help ] && exec ${which.sync('bwrap')} --help\n${refusal}\n` });
    fs.chmodSync(path.join(bin, 'bwrap'), 0o755);
    world.env.PATH = `${bin}:${world.env.PATH}`;
    world.model.script = () => [{ shell: 'git diff base' }, approve()];
    return world;
  }

  test('the run stops before the first turn, and goes on with sandbox: off', async () => {
    const world = await inContainer('auto');
    await expect(world.run({}, { ask: undefined })).rejects.toThrow(
      /no sandbox.*No permissions to create new namespace/,
    );
    expect(world.model.requests).toEqual([]);

    world.configure({ sandbox: 'off' });
    expect(await world.reviewOf(fix())).toMatchObject({ outcome: 'merged' });
    expect(world.model.requests.at(-1).results[0]).toContain('+exports.half');
  });
});
