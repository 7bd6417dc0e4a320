// OpenAI's servers decide by a request's headers which models it may use, so ours must be those of Codex itself.

import fs from 'node:fs';
import path from 'node:path';
import { mapValues, omit } from 'es-toolkit';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { adapterOf } from '../../src/agents/download.ts';
import { codexConfig, createRealWorld, KEYS } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';

const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b\d{13}\b/g;

/** The first request and the attempt at a WebSocket before it, less ids, times and the conversation. */
function firstRequest({ requests: [{ url, headers, text }], upgrades: [upgrade] }) {
  const steady = (all) =>
    mapValues(omit(all, ['content-length', 'sec-websocket-key']), (value) => value.replace(ID, 'ID'));
  const body = JSON.parse(text.replace(ID, '0'));
  return { url, headers: steady(headers), body: omit(body, ['input']), upgrade: steady(upgrade.headers) };
}

test("with a key, Codex's requests are those that it sends after `codex login`, without us", async () => {
  // With this setting the keyring may hold a login. It holds none, so the key is used.
  const home = { '.codex/config.toml': codexConfig('cli_auth_credentials_store = "auto"') };
  const world = await createRealWorld({ home, config: { sandbox: 'off', agents: { codex: { model: 'gpt-5.4' } } } });
  const { failure, dir } = await world.turn('codex');
  expect(failure).toBeUndefined();
  expect(fs.existsSync(`${world.env.HOME}/.codex/auth.json`)).toBe(false);
  const ours = firstRequest(world.model);

  // Our settings that show: the shell tool has no parameter `login`, and no tool searches the web.
  const settings = `openai_base_url = "${world.model.url}/v1"\nallow_login_shell = false\nweb_search = "disabled"\nfeatures = { apps = false, plugins = false }`;
  writeFiles(world.env.HOME, {
    '.codex/config.toml': codexConfig(settings).replace('gpt-5.5', 'gpt-5.4'),
    '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: KEYS.OPENAI_API_KEY }),
  });
  Object.assign(world.model, { requests: [], upgrades: [] });
  const agent = `node ${adapterOf(world.env, 'codex')}`;
  const exec = ['--approve-all', '--agent', agent, 'exec', '--config-option', 'mode=workspace-write', 'Go on.'];
  await execa('node', [path.resolve('node_modules/acpx/dist/cli.js'), ...exec], {
    cwd: dir,
    env: world.env,
    extendEnv: false,
    stdin: 'ignore',
  });

  expect(ours).toEqual(firstRequest(world.model));
  expect(ours.headers.authorization).toBe(`Bearer ${KEYS.OPENAI_API_KEY}`);
  expect(ours.headers.version).toMatch(/^\d+\.\d+\.\d+$/);
});
