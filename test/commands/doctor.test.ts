import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN_SUM } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld } from '../support/real.ts';
import { createWorld } from '../support/world.ts';

async function doctor(world, ...flags) {
  const { exitCode, stdout } = await world.cli('doctor', '--json', ...flags);
  const { ok, checks } = JSON.parse(stdout);
  const failed = checks.filter(({ status }) => status === 'failed');
  expect([ok, exitCode]).toEqual(failed.length === 0 ? [true, 0] : [false, 1]);
  for (const { fix } of failed) expect(fix).toMatch(/\w/);
  return { failed: failed.map(({ name }) => name), ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

testWith('bwrap')('the real agents and a repository on GitHub pass, with no model call and no trace', async () => {
  const world = await createRealWorld({ github: { overHttp: true, requiredChecks: ['ci'] } });
  const { exitCode, stdout } = await world.cli('doctor');
  expect(stdout.split('\n').slice(3)).toEqual([
    'ok    sandbox   Agents, setup and gates run under bubblewrap, which held when it was tried.',
    'ok    forge     The token can write to the GitHub repository and read its checks.',
    'ok    push      Git can fetch from origin and push to it.',
    'ok    merging   Changes merge into trunk by squash, once these checks pass: ci.',
    'ok    codex     Starts and has a login.',
    'ok    claude    Starts and has a login.',
    'warn  gates     Passed on the base: `sh check.sh`.',
    expect.stringMatching(/Fix: The result of each test cannot be read.*tests\.report/),
    '',
    expect.stringMatching(/^Ready\./),
  ]);
  expect(exitCode).toBe(0);
  expect(world.model.requests).toEqual([]);
  expect(world.upstream('branch', '--format=%(refname:short)')).toBe('trunk');
  expect(world.git('status', '--porcelain')).toBe('');
  expect(fs.existsSync(path.join(world.project().stateDir, 'doctor'))).toBe(false);
});

testWith('bwrap')('each real agent without a login is told how to get one', async () => {
  expect(await doctor(await createRealWorld({ env: {} }))).toMatchObject({
    failed: ['codex', 'claude'],
    codex: { detail: 'It is not logged in.', fix: expect.stringContaining('codex login') },
    claude: { detail: 'It is not logged in.', fix: expect.stringContaining('ANTHROPIC_API_KEY') },
  });
});

test('no remote is fine, and a warning does not fail', async () => {
  const world = await createWorld();
  expect(await doctor(world, '--agents', 'codex')).toMatchObject({
    failed: [],
    sandbox: { status: 'warning' },
    forge: { detail: expect.stringContaining('.autoresearch/issues') },
    codex: { detail: 'Starts and opens a session.' },
  });
  expect(world.scriptedCalls('implementer')).toEqual([]);
});

test('one failure does not hide the next', async () => {
  const config = { rotation: ['broken', 'nobody'], agents: { broken: { command: 'no-such-program --acp' } } };
  const world = await createWorld({ github: { overHttp: true }, files: { 'calc.js': BROKEN_SUM }, config });
  world.env.GITHUB_TOKEN = 'not-the-token';
  expect(await doctor(world)).toMatchObject({
    failed: ['forge', 'broken', 'nobody', 'gates'],
    broken: { fix: expect.stringContaining('no-such-program --acp') },
    nobody: { detail: 'There is no agent named nobody.' },
    gates: { fix: expect.stringContaining('allowRedBase') },
  });
});

test('a push that git cannot make fails, although the API allows it', async () => {
  const world = await createWorld({ github: { overHttp: true }, config: { rotation: ['codex'] } });
  world.github.before = ({ operation }) => (operation === 'git/push' ? { status: 403, body: {} } : undefined);
  expect(await doctor(world)).toMatchObject({ failed: ['push'], gates: { status: 'warning' } });
});

test('a bad config is a failed check, and the rest is skipped', async () => {
  const world = await createWorld({ config: { treshold: 9 } });
  expect(await doctor(world)).toMatchObject({
    failed: ['project'],
    project: { detail: expect.stringContaining('treshold') },
    'the rest': { status: 'skipped' },
  });
});
