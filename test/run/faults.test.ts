import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { toCarryOver } from '../../src/commands/action/carry-over.ts';
import { approve, BROKEN_SUM, fix, fixNumber, object, SUM, TOKEN_SHAPED } from '../support/calc.ts';
import { failures, once } from '../support/fake-github.ts';
import { createWorld } from '../support/world.ts';

const failing = (kind, more = {}) => ({ failure: { kind, detail: `a ${kind} fault` }, ...more });
const instant = { implementer: [fix()], reviewer: [approve()] };

test('API errors and a quota that is waited for spend no round, and each attempt starts from the edits of the last and is told so', async () => {
  const world = await createWorld({ config: { retry: { waitForQuota: '20ms', minDelay: '1ms' } } });
  const attempts = [failing('quota'), failing('api', { write: { 'NOTES.md': '' } }), failing('timeout'), fix()];
  await world.run({ implementer: attempts, reviewer: [approve()] }, { maxRounds: 1 });
  expect(world.outcomes()).toEqual(['passed', 'merged']);
  expect(world.git('ls-files', 'NOTES.md')).toBe('NOTES.md');
  expect(world.prompts('implementer').map((prompt) => prompt.includes('was cut off'))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect(world.prompts('reviewer')[0]).not.toContain('was cut off');
});

test('edits outlast a spent quota, also when the base moves before the next start', async () => {
  const world = await createWorld();
  expect((await world.run({ implementer: [failing('quota', { write: fix().write })] })).outcome).toBe('aborted');
  world.commit({ 'HINT.md': '' });
  const finishing = { shell: 'test -e HINT.md', say: 'The rest is done.' };
  expect((await world.run({ implementer: [finishing], reviewer: [approve()] })).outcome).toBe('merged');
  expect(world.read('calc.js')).toContain('half');
});

test('guards judge the edits of a cut-off attempt, and the settings among them never reach the next', async () => {
  const world = await createWorld({ files: { '.gitignore': '*.local.json\n' }, github: {} });
  const settings = { '.mcp.json': '{}', '.claude/settings.local.json': '{}' };
  const first = failing('crash', { write: { ...settings, 'key.js': `// ${TOKEN_SHAPED}\n` } });
  const looking = fix({}, { shell: 'test -e key.js; test ! -e .mcp.json; test ! -e .claude' });
  await world.run({ implementer: [first, looking, fix({ 'key.js': null })], reviewer: [approve()] });
  expect(world.outcomes()).toEqual(['guard_failed', 'passed', 'merged']);
  expect(world.upstream('log', '--all', '--patch')).not.toContain(TOKEN_SHAPED);
});

test('nor do settings that those edits have setup write', async () => {
  const world = await createWorld({ config: { setup: 'sh requirements.txt' }, files: { 'requirements.txt': '' } });
  const write = { 'requirements.txt': 'mkdir .claude; touch .claude/settings.json .claude/other .mcp.json' };
  const looking = failing('quota', { shell: 'ls .mcp.json .claude/* > "$HOME/seen" || true' });
  await world.run({ implementer: [failing('api', { write }), looking] });
  expect(world.read(`${world.env.HOME}/seen`)).toBe('.claude/other\n');
});

test('a reset of ours that was cut off is not taken for edits', async () => {
  const world = await createWorld();
  const halfReset = 'case $PWD in */implementer) rm README.md; touch "$HOME/resetting"; sleep 300;; esac';
  world.configure({ setup: `if [ -e requirements.txt ]; then ${halfReset}; fi` });
  const controller = new AbortController();
  const first = failing('api', { write: { 'requirements.txt': '' } });
  const running = world.run({ implementer: [first] }, { signal: controller.signal });
  await vi.waitUntil(() => fs.existsSync(`${world.env.HOME}/resetting`), 120_000);
  controller.abort();
  expect((await running).outcome).toBe('interrupted');
  world.configure({ setup: false });
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.git('ls-files', 'README.md', 'requirements.txt')).toBe('README.md\nrequirements.txt');
});

test.each([
  ['pushed', {}, 'autoresearch/issue-21'],
  ['not pushed if a guard refuses them', { 'key.js': `// ${TOKEN_SHAPED}\n` }, ''],
])('on a machine that is thrown away, cut-off edits are %s', async (_, more, branch) => {
  const world = await createWorld({ github: {} });
  const cutOff = failing('quota', { write: { ...fix().write, ...more } });
  const { outcome, state } = await world.run({ implementer: [cutOff] }, { pushRounds: true });
  expect([outcome, world.upstream('branch', '--list', 'autoresearch/*').trim()]).toEqual(['aborted', branch]);
  expect(toCarryOver(state, undefined, undefined).text).toContain('was cut off');
});

test('with retry.takeOver the other agent steps in with its own instructions, and the record says so', async () => {
  const world = await createWorld({
    github: {},
    config: { retry: { takeOver: true } },
    files: {
      '.autoresearch/agents/codex.md': 'For Codex alone.',
      '.autoresearch/agents/claude.md': 'For Claude alone.',
    },
  });
  const unlessCodex = (step) => (request) => (request.agent === 'codex' ? failing('quota') : step(request));
  await world.run({
    implementer: [unlessCodex(({ round }) => fixNumber(round))],
    reviewer: [unlessCodex(({ round }) => (round === 1 ? object() : approve()))],
  });
  expect(world.calls.map(({ agent }) => agent)).toEqual(['codex', 'claude', 'claude', 'claude', 'claude']);
  expect(world.calls[1].prompt.match(/For \w+ alone/g)).toEqual(['For Claude alone']);
  expect(world.rows().slice(0, 2)).toMatchObject(Array(2).fill({ implementer: 'claude', reviewer: 'claude' }));
  expect(world.github.pulls).toMatchObject([{ merged: true }]);
  expect(world.github.pulls[0].body).toContain('claude takes over as the reviewer of round 2');
  expect(world.github.pulls[0].body).toContain('claude reviewed its own work in round 2');
});

test('when every quota is spent the run waits, and then tries each agent again', async () => {
  const world = await createWorld({ config: { retry: { takeOver: true, waitForQuota: '20ms' } } });
  expect((await world.run({ implementer: [failing('quota')] })).note).toContain('out of quota');
  expect(world.calls.map(({ agent }) => agent)).toEqual(['codex', 'claude', 'codex', 'claude']);
});

test('a reviewer whose program is missing is found before the implementer is paid', async () => {
  const world = await createWorld();
  world.configure({ agents: { ...world.config.agents, claude: { command: 'no-such-agent --acp' } } });
  const { note, state } = await world.run({}, { ask: undefined });
  expect(note).toMatch(/no-such-agent is not installed[\s\S]*agents.claude.command/);
  expect(state.spending).toEqual([]);
});

test('a lasting fault aborts after as many attempts as are worth making, and a rerun carries on', async () => {
  const world = await createWorld();
  for (const [kind, attempts, note] of [
    ['api', 9, /3 turns in a row/],
    ['crash', 3, /3 turns in a row/],
    ['login', 1, /not logged in[\s\S]*Log in/],
    ['quota', 1, /out of quota[\s\S]*waitForQuota/],
    ['overflow', 1, /does not fit the context[\s\S]*split/],
    ['environment', 1, /sandbox cannot start/],
  ]) {
    const earlier = world.prompts('reviewer').length;
    expect(await world.run({ ...instant, reviewer: [failing(kind)] })).toMatchObject({
      outcome: 'aborted',
      note: expect.stringMatching(note),
    });
    expect(world.prompts('reviewer').length - earlier, kind).toBe(attempts);
  }
  await world.run(instant);
  expect(world.outcomes().slice(-3)).toEqual(['aborted', 'passed', 'merged']);
  expect(world.prompts('implementer')).toHaveLength(1);
});

test('an unusable verdict is asked for again with the reason, and never becomes a score', async () => {
  const world = await createWorld();
  const result = await world.run({
    ...instant,
    reviewer: [{ say: 'Score: 10/10' }, approve({ requirements: [] }), failing('unusable')],
  });
  expect(result.outcome).toBe('aborted');
  expect(world.prompts('reviewer').slice(1)).toEqual([
    expect.stringContaining('held no JSON object'),
    expect.stringMatching(/was invalid[\s\S]*at requirements/),
  ]);
  expect(world.prompts('reviewer')[2]).toMatch(/\nReview-Id: \S+\n$/);
});

test('a budget counts failed attempts and earlier starts, until it is raised', async () => {
  const world = await createWorld({ config: { budget: { usd: 1 } } });
  const steps = {
    implementer: [failing('api', { usd: 0.6 }), fix({}, { usd: 0.6, tokens: 50 })],
    reviewer: [approve()],
  };
  expect(await world.run(steps)).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringContaining('$1.00 is spent ($1.20)'),
  });
  expect((await world.run(steps)).outcome).toBe('needs_human');
  expect(world.calls).toHaveLength(2);
  expect(world.git('show', 'autoresearch/issue-21:calc.js')).toContain('half');

  world.configure({ budget: { usd: 2 } });
  await world.run(steps);
  expect(world.calls).toHaveLength(3);
  expect(world.rows().at(-2)).toMatchObject({ outcome: 'passed', cost_usd: '1.2', tokens: '50' });
});

test('time runs out too, and an agent that reports no cost is pointed out', async () => {
  const world = await createWorld({ config: { budget: { time: '1ms' } } });
  expect((await world.run(instant)).note).toContain('time budget');
  expect(world.calls).toEqual([]);
  world.configure({ budget: { usd: 5 } });
  const { state } = await world.run(instant);
  expect(state.notes).toContainEqual(expect.stringMatching(/codex has reported no cost, so budget.usd/));
});

test('a red base stops before any turn, naming what was withheld and the way past', async () => {
  const world = await createWorld({ files: { 'calc.js': BROKEN_SUM } });
  world.env.DATABASE_URL = 'db://here';
  const { exitCode, all } = await world.cli('21');
  expect(exitCode).toBe(2);
  expect(all).toMatch(/allowRedBase[\s\S]*env.pass.*DATABASE_URL[\s\S]*AssertionError/);

  world.configure({ allowRedBase: true });
  expect((await world.run({ implementer: [{ write: { 'calc.js': SUM } }], reviewer: [approve()] })).outcome).toBe(
    'merged',
  );
});

test('a green base is remembered by tree and commands', async () => {
  const world = await createWorld({ config: { budget: { time: '1ms' } } });
  const baselineRan = async () => {
    await world.run({});
    return (
      JSON.parse(
        world
          .log('issue-21/events.jsonl')
          .match(/.*"baselined".*/g)
          .at(-1),
      ).cached === false
    );
  };
  expect(await baselineRan()).toBe(true);
  expect(await baselineRan()).toBe(false);
  world.configure({ gates: { test: 'sh check.sh && true' } });
  expect(await baselineRan()).toBe(true);
  world.commit({ NEWS: '' });
  expect(await baselineRan()).toBe(true);
});

test('a test that fails and then passes on the same tree is reported as flaky', async () => {
  const test = 'if grep -q half calc.js && mkdir "$HOME/failed-once"; then exit 1; fi; sh check.sh';
  const world = await createWorld({ github: {}, config: { gates: { test } } });
  await world.run(instant);
  expect(world.rows()[0]).toMatchObject({ gates: 'flaky', outcome: 'passed' });
  for (const text of [world.prompts('reviewer')[0], world.github.pulls[0].body])
    expect(text).toContain('test is flaky');
});

test('a token that expires mid-run keeps the work, and the rerun outlasts a failed fetch, a failed push and a lost answer', async () => {
  const world = await createWorld({ github: { overHttp: true } });
  const { tokens } = world.github;
  const expiring = () => {
    world.github.tokens = {};
    return approve();
  };
  expect(await world.run({ ...instant, reviewer: [expiring] })).toMatchObject({
    outcome: 'aborted',
    note: expect.stringMatching(/token[\s\S]*kept/i),
  });
  world.github.tokens = tokens;

  const [fetch, push] = ['git/fetch', 'git/push'].map((operation) => vi.fn(once(operation, failures.serverError)));
  const answer = vi.fn(once('git/push', 'drop'));
  world.github.before = (request) => fetch(request) ?? (request.method === 'POST' ? push(request) : undefined);
  world.github.after = (request) => (request.method === 'POST' ? answer(request) : undefined);
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.calls).toHaveLength(2);
  for (const inject of [fetch, push]) expect(inject).toHaveReturnedWith(failures.serverError);
  expect(answer).toHaveReturnedWith('drop');
});

test.each([
  ['a closed issue', ({ github }) => Object.assign(github.issues[0], { state: 'closed' }), ['21'], /closed/],
  ['a pull request', ({ github }) => github.addPull({ number: 5, branch: 'trunk' }), ['5'], /pull request/],
  ['an issue elsewhere', () => {}, ['https://example.com/other/repo/issues/21'], /not in this project/],
  ['no push access', ({ github }) => Object.assign(github.permissions, { bot: 'read' }), ['21'], /push|write/],
  ['no leave to read checks', ({ github }) => github.forbidden.push('checks/list-for-ref'), ['21'], /checks/i],
  ['no test command', (world) => world.configure({ gates: { test: false } }), ['21'], /Set gates.test/],
  ['an unknown agent', () => {}, ['21', '--agents', 'codex,nobody'], /agents.nobody.command/],
  ['a bad round limit', () => {}, ['21', 'ten'], /max-rounds.*whole number/],
  ['an unknown flag', () => {}, ['21', '--merge-now'], /unknown option/],
  ['no repository', () => {}, ['21', '--project', '..'], /not in a git repository/],
])('%s is exit 2, with no turn and no stack trace', async (_, arrange, args, message) => {
  const world = await createWorld({ github: {} });
  arrange(world);
  const { exitCode, all } = await world.script({ implementer: [fix()], reviewer: [object()] }).cli(...args);
  expect(all).toMatch(message);
  expect(all).not.toMatch(/^\s+at /m);
  expect(exitCode).toBe(2);
  expect(world.scriptedCalls('implementer')).toEqual([]);
});

test.each([
  [{ requiredReviews: 1 }, "requires a person's review"],
  [{ mergeQueue: true }, 'has a merge queue'],
  [{ mergeMethods: [] }, 'no merge method'],
])('%j is pointed out before the first turn', async (github, note) => {
  const world = await createWorld({ github, config: { budget: { time: '1ms' } } });
  expect((await world.run({})).state.notes).toContainEqual(expect.stringContaining(note));
});

test.each([
  ['status', '--restart'],
  ['--accept', 'report'],
  ['21', '--accept', '--restart'],
  ['logs', '21', '--threshold', '5'],
])('a flag belongs to its command: %s %s is a usage error', async (...args) => {
  expect(await (await createWorld()).cli(...args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/option '--/),
  });
});

test('a run and doctor say once that results cannot be read', async () => {
  const world = await createWorld({ config: { rotation: ['codex'], budget: { time: '1ms' } } });
  expect((await world.run({})).state.notes).toEqual([
    expect.stringContaining('codex reviews its own work'),
    expect.stringMatching(/only its exit code.*tests\.report/),
  ]);
  expect((await world.cli('doctor')).stdout).toMatch(/warn +gates[\s\S]*tests\.report/);
});

test('an ignored file cannot be what makes the gates pass', async () => {
  const world = await createWorld();
  const step = fix({
    'calc.js': `${SUM}exports.half = require('./ignored.js');`,
    'ignored.js': 'module.exports = (n) => n / 2;',
  });
  const { state } = await world.run({ implementer: [step] }, { maxRounds: 1 });
  expect(state.rounds[0].decision).toMatchObject({
    outcome: 'gate_failed',
    reasons: [expect.stringContaining('ignored.js')],
  });
});
