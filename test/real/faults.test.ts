// Brief faults are in roles.test.ts, and a subscription's limit in logins.test.ts.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished } from 'vitest';
import which from 'which';
import { Conversation } from '../../src/agents/conversation.ts';
import { launchOf } from '../../src/agents/launch.ts';
import { approve, fix } from '../support/calc.ts';
import { image } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld, openWorkspace, withoutOwnRetries } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';
import { fault, limited } from './faults.ts';

const test = testWith('bwrap');

/** By the kind of failure. The long prompt is first, since an agent would try to shorten a longer conversation. */
const LASTING = {
  codex: {
    overflow: { status: 400, body: { error: { code: 'context_length_exceeded' } } },
    quota: fault(429, 'insufficient_quota', 'You exceeded your current quota'),
    crash: fault(400, 'invalid_request_error', 'Unsupported model'),
  },
  claude: {
    overflow: fault(400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8'),
    quota: fault(400, 'invalid_request_error', 'Your credit balance is too low'),
  },
};
const THREE_STEPS = [{ shell: 'echo one >> steps' }, { shell: 'echo two >> steps' }, { say: 'Done.' }];

async function closedPort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  await once(server.close(), 'close');
  return url;
}

/** Gives a function that prompts the agent. acpx would start it anew each time, so this speaks to it directly. */
async function openConversation(world, agent) {
  const workspace = await openWorkspace(world);
  const launch = await launchOf(workspace, workspace.checkout('implementer'), agent);
  const options = { cwd: world.root, env: launch.env, extendEnv: false, reject: false, buffer: false };
  const adapter = execa('/bin/sh', ['-c', `exec ${launch.profile.command}`], options);
  onTestFinished(async () => {
    adapter.stdin.end();
    await adapter;
    launch[Symbol.dispose]();
  });
  const lines = adapter[Symbol.asyncIterator]();
  async function call(method, params) {
    const [id, conversation] = [randomUUID(), new Conversation()];
    const request = `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
    adapter.stdin.write(request);
    conversation.readStdout(request);
    for (;;) {
      const { value } = await lines.next();
      conversation.readStdout(`${value}\n`);
      const { id: answered, result } = JSON.parse(value);
      if (answered === id) return { ...result, ...conversation.answer({ code: 0, timedOut: false }) };
    }
  }
  await call('initialize', { protocolVersion: 1 });
  const { sessionId } = await call('session/new', { cwd: world.root, mcpServers: [] });
  return () => call('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go on.' }] });
}

describe.each(AGENTS)('%s', (agent) => {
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

  test('a 401 is one request, and a lost login', async () => {
    const world = withoutOwnRetries(await createRealWorld());
    world.model.fault = fault(401, 'authentication_error', 'Bad key');
    expect(await world.turn(agent)).toMatchObject({ failure: { kind: 'login' }, requests: { length: 1 } });
  });

  test('a prompt that is too long, spent credit and a bad request are one request each, and told apart', async () => {
    const world = await createRealWorld({ config: { sandbox: 'off' } });
    const prompt = await openConversation(world, agent);
    for (const [kind, reply] of Object.entries(LASTING[agent])) {
      Object.assign(world.model, { fault: reply, requests: [] });
      const { failure } = await prompt();
      expect([failure.kind, world.model.requests.length], failure.detail).toEqual([kind, 1]);
    }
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
