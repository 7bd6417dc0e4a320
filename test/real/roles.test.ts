// The table in docs/agents.md, with the real agents.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished } from 'vitest';
import { approve, fix, HALF, SUM } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld, writing } from '../support/real.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

const test = testWith('bwrap');

/** An npm registry with one package, `twice`. */
async function startRegistry() {
  const dir = scratchDir();
  const manifest = { name: 'twice', version: '1.0.0' };
  writeFiles(dir, { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 2;\n' });
  const { stdout: tarball } = await execa('tar', ['-cz', 'package'], { cwd: dir, encoding: 'buffer' });
  const server = http.createServer(({ url, headers }, response) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${headers.host}/twice.tgz` } } };
    response.end(url === '/twice.tgz' ? tarball : JSON.stringify({ 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const INSTALL = 'npm install twice --no-audit --no-fund --no-update-notifier --fetch-retries=0';

describe.each(AGENTS)('%s', (agent) => {
  test('as implementer, edits, adds a dependency and runs the tests', async () => {
    const world = await createRealWorld();
    world.env.npm_config_registry = await startRegistry();
    const { message, failure, results, requests, dir, transcript } = await world.turn(agent, 'implementer', [
      { create: ['test/twice.test.js', "console.log('twice is', require('twice'));\n"] },
      { shell: INSTALL },
      { shell: 'npm test' },
      { say: 'Added twice.' },
    ]);
    expect({ message, failure }).toEqual({ message: 'Added twice.', failure: undefined });
    expect(results[2]).toContain('twice is 2');
    expect(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).toContain('"twice":"^1.0.0"');
    expect(requests).toHaveLength(4);
    expect(transcript).toMatch(/\*\*Tool:\*\* npm test\n\n```\n[^`]*twice is 2\n```\n\nAdded twice\.\n\n$/);
  });

  test('as reviewer, reads the change, and can neither write nor reach the network', async () => {
    const world = await createRealWorld();
    world.commit({ 'calc.js': SUM + HALF });
    const { failure, results, dir } = await world.turn(agent, 'reviewer', [
      { shell: 'cat README.md' },
      { shell: 'git diff base' },
      { shell: 'echo changed > README.md' },
      { shell: `node -e "fetch('${await startRegistry()}').then((reply) => console.log('status', reply.status))"` },
      { say: 'Read it.' },
    ]);
    expect(failure).toBeUndefined();
    expect(results[0]).toContain('# calc');
    expect(results[1]).toContain(`+${HALF.trim()}`);
    expect(results[2]).toMatch(/Read-only file system|refused permission/);
    expect(results[3]).toMatch(/EPERM|refused permission/);
    expect(fs.readFileSync(path.join(dir, 'README.md'), 'utf8')).toBe('# calc\n');
  });
});

test('without our sandbox, Codex implements inside its own, and leaves it by asking', async () => {
  const world = await createRealWorld({ config: { sandbox: 'off' } });
  world.env.npm_config_registry = await startRegistry();
  const { failure, results } = await world.turn('codex', 'implementer', [
    { shell: `${INSTALL}; echo "exit $?"` },
    { shell: `${INSTALL}; echo "exit $?"`, escalate: true },
    { say: 'Added twice.' },
  ]);
  expect(failure).toBeUndefined();
  expect(results).toEqual([expect.stringMatching(/EPERM[\s\S]*exit 1/), expect.stringContaining('exit 0')]);
});

test('Codex abandons a review when it is denied an edit, and is asked again with the reason', async () => {
  const world = await createRealWorld({ config: { rotation: ['codex'] } });
  world.model.script = ({ role, prompt }) => {
    if (role === 'implementer') return writing(fix().write);
    return prompt.includes('it was refused \\"Edit files\\"') ? [approve()] : [{ create: ['planted.txt', 'x'] }];
  };
  expect(await world.run({}, { ask: undefined })).toMatchObject({ outcome: 'merged' });
  expect(world.log('issue-21/round-1/reviewer-2.prompt.md')).toContain('refused "Edit files"');
  expect(world.git('ls-files')).not.toContain('planted.txt');
});
