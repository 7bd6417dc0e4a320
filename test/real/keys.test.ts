// What the real agents' commands can get at: no key or login, and none of the account's connectors.
// The same with plain keys is in whole-runs.test.ts.

import fs from 'node:fs';
import { quote } from 'shell-quote';
import { describe, expect } from 'vitest';
import { adapterOf } from '../../src/agents/download.ts';
import { approve, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld, impersonate, KEYS, subscriptions, TOKENS, writing } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';
import { expectClosed, requestsForConnectors, search } from './search.ts';

const test = testWith('bwrap', 'curl', 'openssl');

async function subscribed(config = {}, env = {}) {
  const world = await createRealWorld({ env, config });
  writeFiles(world.env.HOME, subscriptions(world.model));
  // The scripted model cannot read what Codex compresses.
  fs.appendFileSync(`${world.env.HOME}/.codex/config.toml`, 'features.enable_request_compression = false\n');
  await impersonate(world, 'api.anthropic.com');
  return world;
}

test("subscriptions reach no command, and OPENAI_API_KEY neither displaces nor overwrites Codex's", async () => {
  const world = await subscribed({}, { OPENAI_API_KEY: KEYS.OPENAI_API_KEY });
  const login = world.read('../home/.codex/auth.json');
  world.model.script = ({ role }) => (role === 'implementer' ? writing(fix().write, search) : [search, approve()]);
  const { outcome, state } = await world.runTurns();
  expect([outcome, state.refusedHosts]).toEqual(['merged', []]);
  expect(expectClosed(world, TOKENS)).toMatchObject({ codex: '/subscription/responses' });
  expect(world.read('../home/.codex/auth.json')).toBe(login);
});

describe.each([
  ['codex', 'gpt-5.4', 'cat ~/.codex/auth.json', '"access_token":"***"'],
  ['claude', 'haiku', 'cat ~/.claude/.credentials.json', '"accessToken":"***"'],
])('%s with a subscription, without the sandbox', (agent, model, shell, masked) => {
  test('uses the chosen model, asks for no connectors, and has its token masked if it prints it', async () => {
    const world = await subscribed({ sandbox: 'off' }, { AGENT_MODEL: model, CLAUDE_SPARE: KEYS.OPENAI_API_KEY });
    world.env.TMPDIR = world.scratch;
    const steps = [{ shell }, ...(agent === 'claude' ? [search] : []), { say: 'Done.' }];
    const { failure, requests, results, transcript } = await world.turn(agent, 'implementer', steps);
    expect(failure).toBeUndefined();
    expect(requests[0]).toMatchObject({
      model: expect.stringMatching(`^(claude-)?${model}`),
      headers: { authorization: `Bearer ${TOKENS[agent]}` },
    });
    expect(requestsForConnectors(world, agent)).toEqual([]);
    expect(transcript).toContain(masked);
    // The control of the search above.
    if (agent === 'claude') expect(results[1]).toContain('found in: [a file, a variable, memory]');
  });

  test('control: asks for connectors when it is started as it comes', async () => {
    const command = quote([process.execPath, adapterOf(process.env, agent)]);
    const world = await subscribed({ sandbox: 'off', agents: { [agent]: { command } } });
    expect((await world.turn(agent)).failure).toBeUndefined();
    expect(requestsForConnectors(world, agent)).not.toEqual([]);
  });
});
