// What the real agents' commands can get at: no key or login, and none of the account's connectors.

import fs from 'node:fs';
import { mapValues } from 'es-toolkit';
import { quote } from 'shell-quote';
import { describe, expect } from 'vitest';
import { adapterOf } from '../../src/agents/download.ts';
import { approve, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld, impersonate, KEYS, subscriptions, TOKENS, writing } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';

const test = testWith('bwrap', 'curl', 'openssl');
const CONNECTORS = { codex: /apps|\/mcp|connectors/, claude: /mcp_servers/ };
const SECRETS = [...Object.values(KEYS), ...Object.values(TOKENS), 'dummy-refresh-token'];

/**
 * Looks for the secrets in the home, the temporary files, and every process's variables, arguments and memory, and asks
 * again for Claude's login. It holds them backwards, so that it does not find its own copy.
 */
const SEARCH = `
const fs = require('fs');
const secrets = ${JSON.stringify(SECRETS.map((secret) => [...secret].reverse().join('')))}.map((text) => Buffer.from(text).reverse());
const found = new Set();
const quietly = (action) => { try { return action(); } catch {} };
const look = (place, bytes) => bytes && secrets.some((secret) => bytes.includes(secret)) && found.add(place);
const walk = (dir) => quietly(() => fs.readdirSync(dir, { withFileTypes: true }))?.forEach((entry) => {
  const file = dir + '/' + entry.name;
  if (entry.isDirectory()) walk(file);
  else if (entry.isFile()) look('a file', quietly(() => fs.readFileSync(file)));
});
[process.env.HOME, process.env.TMPDIR].forEach(walk);
for (const pid of fs.readdirSync('/proc').filter((name) => Number(name) && Number(name) !== process.pid)) {
  const read = (name) => quietly(() => fs.readFileSync('/proc/' + pid + '/' + name));
  if (!read('environ')?.includes(process.env.AUTORESEARCH_CHECKOUT) && read('environ')) continue;
  for (const name of ['environ', 'cmdline']) look('a variable', read(name));
  const offer = /AUTORESEARCH_CLAUDE_LOGIN=([^\\0]+)/.exec(read('environ') ?? '')?.[1];
  if (offer) look('the gateway', quietly(() => require('child_process').execFileSync('curl', ['-s', offer])));
  const memory = quietly(() => fs.openSync('/proc/' + pid + '/mem'));
  if (!memory || !/claude|codex/.test(read('comm'))) continue;
  for (const [, from, to] of String(read('smaps')).matchAll(/^(\\w+)-(\\w+) rw/gm)) {
    const bytes = Buffer.alloc(Math.min(Number('0x' + to) - Number('0x' + from), 2 ** 27));
    quietly(() => fs.readSync(memory, bytes, 0, bytes.length, BigInt('0x' + from)));
    look('memory', bytes);
  }
}
console.log('found in: [' + [...found].sort().join(', ') + ']');
`;
const search = { shell: `printf %s ${btoa(SEARCH)} | base64 -d | node -` };

async function subscribed(config = {}, env = {}) {
  const world = await createRealWorld({ env, config });
  writeFiles(world.env.HOME, subscriptions(world.model));
  // The scripted model cannot read what Codex compresses.
  fs.appendFileSync(`${world.env.HOME}/.codex/config.toml`, 'features.enable_request_compression = false\n');
  await impersonate(world, 'api.anthropic.com');
  return world;
}

const requestsForConnectors = ({ model }, agent) =>
  model.all.map(({ url }) => url).filter((url) => CONNECTORS[agent].test(url));

/** Both finish a run with these logins, ask for no connectors, and their commands find no secret. Gives each one's URL. */
async function expectClosedRun(world, logins) {
  world.model.script = ({ role }) => (role === 'implementer' ? writing(fix().write, search) : [search, approve()]);
  const { outcome, state } = await world.runTurns();
  expect([outcome, state.refusedHosts]).toEqual(['merged', []]);
  return mapValues(logins, (login, agent) => {
    const { url, headers, results, text } = world.model.requests.findLast((own) => own.agent === agent && own.role);
    expect(JSON.stringify(headers)).toContain(login);
    expect(results.at(-1)).toContain('found in: []');
    expect(requestsForConnectors(world, agent)).toEqual([]);
    const tools = JSON.parse(text).tools.map(({ name, type }) => [name, type]);
    expect(JSON.stringify(tools)).not.toMatch(/web_?(search|fetch)|mcp__/i);
    return url;
  });
}

test('keys reach the models through a proxy, and no command', async () => {
  const urls = { OPENAI_BASE_URL: 'http://model.invalid/v1', ANTHROPIC_BASE_URL: 'http://model.invalid' };
  const world = await createRealWorld({ env: { ...KEYS, ...urls } });
  const asked = await expectClosedRun(world, { codex: KEYS.OPENAI_API_KEY, claude: KEYS.ANTHROPIC_API_KEY });
  for (const agent of AGENTS) expect(asked[agent]).toMatch(/^http:\/\/model\.invalid\//);
});

test("subscriptions reach no command, and OPENAI_API_KEY neither displaces nor overwrites Codex's", async () => {
  const world = await subscribed({}, { OPENAI_API_KEY: KEYS.OPENAI_API_KEY });
  const login = world.read('../home/.codex/auth.json');
  expect(await expectClosedRun(world, TOKENS)).toMatchObject({ codex: '/subscription/responses' });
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
