// Agents other than Codex and Claude Code, played by the scripted ACP agent.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld, KEYS } from '../support/real.ts';
import { createWorld, writeFiles } from '../support/world.ts';

const keysIn = ({ env }) => Object.keys(env).filter((name) => name.endsWith('_API_KEY'));

testWith('bwrap')('an agent that acpx knows starts by its name, and each has its own keys and folder', async () => {
  const world = await createWorld();
  const { command } = world.config.agents.codex;
  const { HOME } = world.env;
  writeFiles(HOME, { 'bin/gemini': `#!/bin/sh\n[ "$1" = --acp ] && exec ${command}\n`, 'own/login': 'own\n' });
  fs.chmodSync(path.join(HOME, 'bin/gemini'), 0o755);
  Object.assign(world.env, KEYS, { GEMINI_API_KEY: 'dummy-gemini-key', PATH: `${HOME}/bin:${world.env.PATH}` });
  world.configure({
    agents: { own: { command, state: ['~/own'], env: ['OPENAI_API_KEY'] } },
    gates: { test: '! env | grep API_KEY && ! cat ~/.gemini/login && ! cat ~/own/login && node check.js' },
    sandbox: 'required',
    sandboxWritable: [world.scratch],
  });
  world.script({
    implementer: [fix({}, { shell: 'echo gemini > ~/.gemini/login && ! cat ~/own/login' })],
    reviewer: [approve({}, { shell: 'echo renewed >> ~/own/login && ! cat ~/.gemini/login' })],
  });

  const { exitCode, all } = await world.cli('21', '--agents', 'gemini,own');

  expect(exitCode, all).toBe(0);
  expect(world.scriptedCalls('implementer').map(keysIn)).toEqual([['GEMINI_API_KEY']]);
  expect(world.scriptedCalls('reviewer').map(keysIn)).toEqual([['OPENAI_API_KEY']]);
  expect(world.read(`${HOME}/.gemini/login`) + world.read(`${HOME}/own/login`)).toBe('gemini\nown\nrenewed\n');
});

test.each([
  ['nobody', /There is no agent named nobody\.\nUse one of .*gemini.*agents\.nobody\.command/],
  ['kilocode', /The agent kilocode needs kilo, which is not on PATH\.\nInstall it/],
])('--agents %s exits 2, and nothing is downloaded', async (agent, message) => {
  const { exitCode, stderr } = await (await createWorld()).cli('21', '--agents', agent);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test.each([
  ['codex', '.codex/config.toml', 'model = ', /config\.toml is invalid/],
  ['claude', '.claude/settings.json', '{ "env": [] }', /settings\.json is invalid/],
  ['claude', '.claude/settings.json', '{ "apiKeyHelper": "echo locked >&2; false" }', /gave no key\. locked/],
])("a fault in %s's %s is named", async (agent, file, text, message) => {
  const world = await createRealWorld({ env: {}, home: { [file]: text }, config: { sandbox: 'off' } });
  await expect(world.turn(agent)).rejects.toThrow(message);
});
