import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createCampaign } from './campaign.ts';

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
const part = (name, cost, more = {}) => ({
  write: { [`lib/${name}`]: `${cost}\n`, ...more },
  say: `Set ${name} to ${cost}.`,
});
const PARTS = { 'lib/a': '100\n', 'lib/b': '100\n', 'lib/c': '100\n', 'lib/d': '100\n' };
const SUM = 'cat lib/[a-d] | awk "{ sum += \\$1 } END { print sum }"';

/** Each experiment takes the step of its number, and none ends before all have begun. */
const together = (world, steps) => [
  async ({ round }) => {
    await until(() => world.calls.length >= steps.length);
    return typeof steps[round - 1] === 'function' ? steps[round - 1]() : steps[round - 1];
  },
];

test('each candidate is judged on top of the latest best, whatever it started from', async () => {
  const world = await createCampaign({
    files: PARTS,
    // A gain in a and a gain in c are a loss together, and those in a and d fail the tests together.
    harness: `echo $(( $(${SUM}) + ($(cat lib/a) < 100 && $(cat lib/c) < 100) * 500 ))`,
    config: { gates: { test: 'grep -q 100 lib/a lib/d' } },
  });
  const notes = (text) => ({ 'autoresearch-notes.md': text });
  const steps = [
    part('a', 60, notes('One.')),
    part('b', 70, notes('Two.')),
    part('c', 1),
    part('d', 1),
    part('a', 5),
    part('b', 70),
  ];
  await world.optimize(together(world, steps), { jobs: 6, iterations: 6, evidence: 'single' });

  expect(world.table().map((row) => `${row.iteration} ${row.status} ${row.against} ${row.metric}`)).toEqual([
    ...['0 baseline  400', '1 keep 400 360', '2 keep 360 330', '3 discard 330 731', '4 checks_failed  '],
    ...['5 discard  ', '6 discard  '],
  ]);
  expect(world.table()[5].reason).toContain('conflicts with what was kept meanwhile, in lib/a');
  expect(world.table()[6].reason).toContain('same change');
  expect(world.git('log', '--format=%s', `trunk..${world.branch()}`)).toBe('Set b to 70.\nSet a to 60.');
  expect(['a', 'b', 'c', 'd'].map((name) => world.git('show', `${world.branch()}:lib/${name}`))).toEqual([
    '60',
    '70',
    '100',
    '100',
  ]);
  expect(new Set(world.calls.map(({ checkout }) => checkout.dir)).size).toBe(6);
  const { prompt } = world.calls.find(({ round }) => round === 1);
  expect(prompt).toMatch(/\*\*algorithm\*\*[\s\S]*```\n2\. claude: data layout\n3\. \w+: caching/);

  await world.resume([{}], { iterations: 7 });
  for (const text of ['5. discard (thin evidence): Set a to 5.', 'met a conflict: Set a to 5.', 'One.', 'Two.'])
    expect(world.prompts('optimizer')[6]).toContain(text);
});

test('the harness never runs beside a turn, a gate or itself', async () => {
  const world = await createCampaign({ files: PARTS });
  const busy = `${world.scratch}/busy`;
  fs.mkdirSync(busy);
  const alone = `touch ${busy}/$$; sleep 0.05; test $(ls ${busy} | wc -l) = 1 && rm ${busy}/$$`;
  world.commit({ 'score.sh': `${alone} && ${SUM}` });
  world.configure({ gates: { test: `touch ${busy}/gate; sleep 0.1; rm ${busy}/gate` } });
  const turn = async ({ round }) => {
    fs.writeFileSync(`${busy}/turn-${round}`, '');
    // The first is done, and has passed its gates, long before the second.
    if (round === 2)
      await until(() => world.log('optimize-t/events.jsonl').includes('"screened"')).then(() => sleep(1000));
    fs.rmSync(`${busy}/turn-${round}`);
    return part('abc'[round - 1], 50);
  };
  await world.optimize([turn], { jobs: 2, iterations: 3, evidence: 'single' });
  expect(world.statuses()).toEqual(['baseline', 'keep', 'keep', 'keep']);
});

test('a resume repeats only the turn that was cut off, with the same agent and kind', async () => {
  const world = await createCampaign({ files: PARTS, harness: SUM });
  const stop = new AbortController();
  const cutOff = async () => {
    await until(() => world.log('optimize-t/events.jsonl').includes('"proposed"'));
    stop.abort();
    stop.signal.throwIfAborted();
  };
  const flags = { jobs: 2, iterations: 2, evidence: 'single' };
  const first = await world.optimize(together(world, [cutOff, part('b', 70)]), flags, { signal: stop.signal });
  expect(first.outcome).toBe('interrupted');

  await world.resume([part('a', 60)]);
  expect(world.calls.map(({ round }) => round).sort()).toEqual([1, 1, 2]);
  expect(
    world
      .table()
      .map((row) => `${row.iteration} ${row.metric} ${row.agent} ${row.kind}`)
      .slice(1),
  ).toEqual(['2 370 claude data layout', '1 330 codex algorithm']);
});

test("one agent's failure starts no more turns, and the other's work is still judged", async () => {
  const world = await createCampaign({ files: PARTS, harness: SUM });
  const steps = [{ failure: { kind: 'login', detail: 'no key' } }, () => sleep(300, part('b', 70))];
  const { outcome, note } = await world.optimize(together(world, steps), {
    jobs: 2,
    iterations: 9,
    evidence: 'single',
  });
  expect([outcome, note]).toEqual(['aborted', expect.stringContaining('codex is not logged in')]);
  expect([world.calls.length, ...world.statuses()]).toEqual([2, 'baseline', 'keep']);
});
