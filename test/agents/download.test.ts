import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { adapterOf, cacheOfAgents, download } from '../../src/agents/download.ts';
import { startRegistry } from '../support/registry.ts';
import { createWorld, scratchDir, writeFiles } from '../support/world.ts';

const watcher = { signal: new AbortController().signal, onWait() {}, onActivity() {} };
const folders = (env) => fs.readdirSync(cacheOfAgents(env)).filter((name) => !name.endsWith('.lock'));

// This needs the npm registry.
test('two runs at once share one download, which clears away a killed one and a version long unused', async () => {
  const env = { ...process.env, XDG_CACHE_HOME: scratchDir() };
  const cache = cacheOfAgents(env);
  writeFiles(cache, { 'codex-partial-1/half': '', 'codex-old/all': '', 'codex-recent/all': '' });
  fs.utimesSync(path.join(cache, 'codex-old'), 0, 0);
  await Promise.all([download(env, 'codex', watcher), download(env, 'codex', watcher)]);
  expect(fs.existsSync(adapterOf(env, 'codex'))).toBe(true);
  expect(folders(env).sort()).toEqual([expect.stringContaining(process.platform), 'codex-recent']);
  await download({ ...env, PATH: '' }, 'codex', { onWait: expect.unreachable });
});

test('packages that are not the locked ones are refused, and doctor says what to do', async () => {
  const { packages } = JSON.parse(fs.readFileSync('config/agents/codex/package-lock.json', 'utf8'));
  const lookAlikes = {};
  for (const [folder, { name = folder.split('node_modules/').at(-1), version }] of Object.entries(packages))
    if (folder) lookAlikes[name] = { ...lookAlikes[name], [version]: {} };
  const world = await createWorld({ config: { agents: {}, rotation: ['codex'] } });
  // npm would otherwise pause and try again, for twelve seconds.
  Object.assign(world.env, {
    npm_config_registry: (await startRegistry(lookAlikes)).url,
    npm_config_fetch_retries: '0',
  });
  const { exitCode, stdout, stderr } = await world.cli('doctor');
  expect(exitCode).toBe(1);
  expect(stderr).toContain('Waiting for the download of codex');
  expect(stdout).toMatch(/codex could not be downloaded.*EINTEGRITY[\s\S]*Without a network, copy/);
  expect(folders(world.env)).toEqual([]);
});
