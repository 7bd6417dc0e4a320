import fs from 'node:fs';
import { expect, test } from 'vitest';
import { TOKEN_SHAPED } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createCampaign, set } from './campaign.ts';

test("gains become commits, everything else is rolled back, and the user's checkout is left alone", async () => {
  const world = await createCampaign({
    harness: 'cat cost.txt; touch lib.out; echo "ASI hint=unroll $(cat cost.txt)"',
  });
  world.write({ 'cost.txt': 'my edit\n', 'ignored.txt': 'mine' });
  const steps = [set(80), set(90, { 'lib/left.js': '' }), set(50, { 'lib/broken': '' }), { say: '' }, set(70)];
  const { outcome } = await world.optimize(steps);

  expect(outcome).toBe('finished');
  expect(world.table().map((row) => [row.status, row.metric, row.confidence, row.kind])).toEqual([
    ['baseline', '100', 'exact', ''],
    ['keep', '80', 'exact', 'algorithm'],
    ['discard', '90', 'exact', 'data layout'],
    ['checks_failed', '', '', 'caching'],
    ['no_change', '', '', 'parameters'],
    ['keep', '70', 'exact', 'removing work'],
  ]);
  expect(
    world
      .table()
      .slice(1, 3)
      .map((row) => row.agent),
  ).toEqual(['codex', 'claude']);
  expect(world.git('log', '--format=%s', `trunk..${world.branch()}`)).toBe('Set the cost to 70.\nSet the cost to 80.');
  expect(world.git('diff', '--name-only', 'trunk', world.branch())).toBe('cost.txt');
  expect(world.git('rev-parse', world.branch())).toBe(world.table().at(-1).commit);
  expect([world.read('cost.txt'), world.read('ignored.txt')]).toEqual(['my edit\n', 'mine']);
  expect(world.log('optimize-t/events.jsonl')).toContain('lack your changes to cost.txt');
  for (const part of [
    'Lower the cost.',
    'baseline is 100',
    'so far is 80',
    'No gain: score 80 → 90',
    'of this kind: **caching**',
    'hint=unroll 80',
    'hint=unroll 90',
  ])
    expect(world.prompts('optimizer')[2]).toContain(part);
});

test('the scope, the off-limits files, the harness and the guards bind, for new and deleted files too', async () => {
  const world = await createCampaign({ files: { 'lib/data.txt': 'x' } });
  const steps = [
    set(1, { 'new.txt': '' }),
    set(1, { 'lib/data.txt': null }),
    set(1, { 'score.sh': 'echo 1' }),
    set(1, { 'lib/key.js': `const key = '${TOKEN_SHAPED}';` }, { say: `Use ${TOKEN_SHAPED}` }),
  ];
  await world.optimize(steps, { scope: ['cost.txt', 'lib', 'score.sh'], offLimits: ['lib/data.*'] });
  expect(world.statuses().slice(1)).toEqual(steps.map(() => 'out_of_scope'));
  const reasons = world.table().map((row) => row.reason);
  expect(reasons.slice(1, 4)).toEqual([
    'new.txt is outside the scope.',
    'lib/data.txt is off limits.',
    'score.sh is the harness.',
  ]);
  for (const file of ['events.jsonl', 'experiment-4/change.diff'])
    expect(world.log(`optimize-t/${file}`)).not.toContain(TOKEN_SHAPED);
});

test('a bad exit, a timeout, an ambiguous number and a sudden 0 are crashes', async () => {
  const harness = 'cat cost.txt; [ -e lib/hang ] && sleep 600; test ! -e lib/fail';
  const world = await createCampaign({ harness, config: { optimize: { harnessTimeout: '2s' } } });
  await world.optimize([set(1, { 'lib/fail': '' }), set(1, { 'lib/hang': '' }), set('1,234'), set(0), set(3), set(0)]);
  expect(world.statuses()).toEqual(['baseline', 'crash', 'crash', 'crash', 'crash', 'keep', 'keep']);
  expect(
    world
      .table()
      .slice(1, 5)
      .map((row) => row.metric + row.reason),
  ).toEqual(
    [
      /^The harness exited with 1/,
      /^The harness timed out/,
      /^The harness printed score as "1,234"/,
      /^score is suddenly 0/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('nothing that an agent or the harness leaves behind reaches a later run', async () => {
  const harness =
    'if ls ignored* >/dev/null 2>&1; then echo 1; else cat cost.txt; fi; touch ignored-cache; echo 2 > cost.txt';
  const world = await createCampaign({ harness });
  const look = ({ checkout }) => set(fs.existsSync(`${checkout.dir}/ignored-file`) ? 5 : 90);
  await world.optimize([set(100, { 'ignored-file': '', 'lib/a.js': '' }), look]);
  expect(world.table().map((row) => `${row.status} ${row.metric}`)).toEqual(['baseline 100', 'discard 100', 'keep 90']);
});

test("each side is measured on what setup makes of its own files, and a checkout's path is no gain", async () => {
  const harness = 'echo $(( $(cat ignored-made) + $(pwd | cksum | cut -d" " -f1) ))';
  const world = await createCampaign({ harness, config: { setup: 'cp cost.txt ignored-made' } });
  await world.optimize([set(100, { 'lib/a.js': '' }), set(90)]);
  const rows = world.table();
  expect(rows.map(({ status, metric }) => `${status} ${metric - rows[0].metric}`)).toEqual([
    'baseline 0',
    'discard 0',
    'keep -10',
  ]);
});

testWith('bwrap')('each side is measured on its own build, in the sandbox too', async () => {
  const build = 'test -e ignored-build || cp cost.txt ignored-build; cp cost.txt README.md';
  const world = await createCampaign({
    harness: 'echo "METRIC cost=$(cat ignored-build) tracked=$(cat README.md)"',
    config: { gates: { build }, sandbox: 'auto' },
  });
  await world.optimize([set(80), set(70)], { metric: 'cost' });
  expect(world.table().map((row) => [row.status, row.metric, row.secondary, row.confidence])).toEqual([
    ['baseline', '100', 'tracked=100', 'exact'],
    ['keep', '80', 'tracked=80', 'exact'],
    ['keep', '70', 'tracked=70', 'exact'],
  ]);
});

test('under noise a do-nothing change is discarded and a real gain is kept, with its confidence', async () => {
  const world = await createCampaign();
  const counter = `${world.scratch}/runs-$(cat cost.txt lib/* | cksum | cut -d' ' -f1)`;
  world.commit({ 'score.sh': `echo >> ${counter}; echo $(( $(cat cost.txt) + $(wc -l < ${counter}) % 3 ))` });
  await world.optimize([set(100, { 'lib/a.js': '// a' }), set(60)]);
  expect(world.statuses()).toEqual(['baseline', 'discard', 'keep']);
  expect(world.table()[2]).toMatchObject({
    confidence: 'z=3.13 over 7 pairs',
    runs: '14',
    metric: '61',
    against: '101',
  });
});

test('a constraint holds against the baseline, and a single reading is labelled', async () => {
  const harness = 'echo "cost: $(cat cost.txt)"; echo "memory: $(cat lib/memory) MB"';
  const world = await createCampaign({ harness, files: { 'lib/memory': '100' } });
  const flags = { metric: 'cost', constraints: ['memory <= 1.2x'], evidence: 'single' };
  await world.optimize([set(90, { 'lib/memory': '120' }), set(80, { 'lib/memory': '130' })], flags);
  expect(world.table()[1]).toMatchObject({
    status: 'keep',
    secondary: 'memory=120',
    confidence: 'single reading, unconfirmed',
    runs: '1',
  });
  expect(world.table()[2]).toMatchObject({ status: 'discard', reason: expect.stringContaining('memory is 130') });
});

test('notes outlive a dropped experiment, and a plateau asks for a structural change', async () => {
  const world = await createCampaign({ config: { optimize: { plateau: 2 } } });
  await world.optimize([set(101, { 'autoresearch-notes.md': 'Try a trie.' }), set(102), set(90)]);
  const prompts = world.prompts('optimizer');
  expect(prompts.map((prompt) => prompt.includes('Try a trie.'))).toEqual([false, true, true]);
  expect(prompts.map((prompt) => prompt.includes('structural change'))).toEqual([false, false, true]);
  expect(world.git('diff', '--name-only', 'trunk', world.branch())).toBe('cost.txt');
});

test('the prompt stays bounded after 1,000 experiments', async () => {
  const world = await createCampaign();
  await world.optimize([set(101, { 'autoresearch-notes.md': 'idea\n'.repeat(50_000) })]);
  const [at, long] = [new Date().toISOString(), 'x'.repeat(200)];
  const measured = { metric: 100, secondary: {}, hints: [] };
  const events = Array.from({ length: 999 }, (_, index) => [
    {
      at,
      type: 'proposed',
      iteration: index + 2,
      agent: 'codex',
      base: world.base,
      commit: world.base,
      description: long,
    },
    {
      at,
      type: 'judged',
      iteration: index + 2,
      status: index % 2 ? 'keep' : 'crash',
      reason: `${long}\n`.repeat(19),
      measured,
      runs: 1,
    },
  ]);
  const lines = events.flat().map((event) => `${JSON.stringify(event)}\n`);
  fs.appendFileSync(`${world.root}/.autoresearch/logs/optimize-t/events.jsonl`, lines.join(''));
  await world.resume([set(90)], { iterations: 1001 });
  expect(world.prompts('optimizer')[1]).toContain('experiment 1001');
  expect(world.prompts('optimizer')[1].length).toBeLessThan(30_000);
});

test('the limits on cost and time stop the loop, and cost counts across starts', async () => {
  const world = await createCampaign({ config: { budget: { usd: 1 } } });
  const steps = [set(90, {}, { usd: 0.6 }), set(80, {}, { usd: 0.6 }), set(70)];
  expect(await world.optimize(steps)).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringContaining('budget.usd'),
  });
  expect((await world.resume(steps)).outcome).toBe('needs_human');
  world.configure({ budget: {} });
  expect(await world.resume(steps, { time: '1ms' })).toMatchObject({
    outcome: 'finished',
    note: expect.stringContaining('1ms'),
  });
  expect(world.table().map((row) => row.cost_usd)).toEqual(['', '0.6', '0.6']);
});
