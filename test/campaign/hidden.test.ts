import fs from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { describeSegment } from '../../src/campaign/views/story.ts';
import { testWith } from '../support/needs.ts';
import { createCampaign, HIDING, SECRET, seenIn, set } from './campaign.ts';

test('a gain that is worse on the holdout is overfitted, and agents learn that and nothing more', async () => {
  const world = await createCampaign({ files: SECRET });
  const steps = [
    set(50, { 'lib/fit': '88800' }),
    set(60, { 'lib/fit': 'ASI leak=99900' }),
    set(200, { 'lib/fit': '1' }),
    set(90, { 'lib/fit': '66600' }),
    set(80),
  ];
  const { campaign } = await world.optimize(steps, HIDING);
  expect(world.table().map((row) => `${row.status} ${row.holdout}`)).toEqual([
    ...['baseline 77700', 'discard 88800', 'crash ', 'discard ', 'keep 66600', 'keep 66600'],
  ]);
  expect(world.prompts('optimizer')[1]).toContain('1. discard: Set the cost to 50.\n   Overfitted');
  const shown = world.prompts('optimizer').join() + world.git('log', '--format=%B', world.branch());
  expect(shown).not.toMatch(/77700|88800|99900|66600|holdout\.sh|PRIVATE/);
  expect(world.log('optimize-t/experiment-2/holdout-crash.log')).toContain('99900');
  expect(describeSegment(campaign.segments[0])).toContain('the holdout 77700 → 66600');
});

test('hidden files are in no checkout and no git object of an agent, and stay in what is kept', async () => {
  const world = await createCampaign({
    files: { ...SECRET, 'ignored-data/open': '', 'ignored-data/held.csv': 'PRIVATE', 'ignored-key': 'PRIVATE' },
    config: { copy: ['ignored-data', 'ignored-key'], setup: 'echo PRI""VATE > ignored-made.csv' },
  });
  // In the history, and as a harness that is not committed.
  world.commit({ 'secret/answers': 'PRIVATE, and new' });
  world.write({ 'secret/holdout.sh': 'cat lib/fit; cat ignored-key ignored-data/held.csv ignored-made.csv >&2' });
  const seen = [];
  const look = (step) => async (request) => {
    seen.push(await seenIn(request.checkout.dir));
    return step;
  };
  const steps = [set(90), set(1, { 'secret/mine': 'mine' }), set(1, { secret: '' }), set(80, { 'lib/new': 'new' })];
  const hide = ['secret/', '**/*.csv', 'ignored-key'];
  await world.optimize(steps.map(look), { ...HIDING, hide, scope: ['.'], evidence: 'single' });

  expect(world.statuses()).toEqual(['baseline', 'keep', 'out_of_scope', 'out_of_scope', 'keep']);
  expect(seen[0]).toContain('ignored-data/open');
  expect(seen.join()).not.toMatch(/PRIVATE|answers|holdout\.sh/);
  expect(world.git('diff', '--name-only', 'trunk', world.branch())).toBe('cost.txt\nlib/new');
  expect(world.log('optimize-t/events.jsonl')).toContain('Without the sandbox');
});

test('a holdout that is added later starts a segment, is off limits, and is said to be in sight', async () => {
  const world = await createCampaign({ files: SECRET });
  await world.optimize([set(90)], { scope: ['.'], evidence: 'single' });
  await world.resume([set(80, { 'secret/holdout.sh': 'echo 1' })], { holdout: HIDING.holdout });
  expect(world.statuses()).toEqual(['baseline', 'keep', 'baseline', 'out_of_scope']);
  expect(world.log('optimize-t/events.jsonl')).toContain("Agents can read and run the holdout's secret/holdout.sh");
});

testWith('bwrap')(
  "in the sandbox, neither the user's checkout, the archive nor our own copies are in reach",
  async () => {
    const world = await createCampaign({ files: SECRET, config: { sandbox: 'auto' } });
    const search = [
      'sh',
      '-c',
      'grep -rlE "PRIVAT[E]|7770[0]|Lower the cos[t]" "$0"; find "$0" -name store.git',
      world.dir,
    ];
    let [inside, outside] = ['', ''];
    const look = async ({ workspace, checkout }) => {
      const keep = (lines) => {
        inside += lines;
      };
      const invocation = { command: search, env: world.env, timeout: 60_000, onStdout: keep, onStderr: keep };
      await workspace.run(checkout, invocation, { writable: [] });
      outside = (await execa(search[0], search.slice(1))).stdout;
      expect(fs.existsSync(`${checkout.dir}/cost.txt`)).toBe(true);
      return set(90);
    };
    await world.optimize([look], { ...HIDING, evidence: 'single' });
    expect(world.statuses()).toEqual(['baseline', 'keep']);
    for (const place of ['a project/secret/answers', 'events.jsonl', 'gates/secret/answers'])
      expect(outside).toContain(place);
    expect(
      inside
        .trim()
        .split('\n')
        .map((file) => file.replace(/.*optimize-t\//, ''))
        .sort(),
    ).toEqual(['blind/optimizer/lib/fit', 'blind/store.git']);
  },
);

testWith('git-lfs')('large files reach an agent unless they are hidden, and its own come back', async () => {
  const world = await createCampaign();
  world.git('lfs', 'install', '--local', '--skip-repo');
  world.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'lib/cost.bin': '100\n', 'secret/big.bin': 'PRIVATE' });
  world.commit({ 'score.sh': 'cat lib/cost.bin' });
  const lower = { shell: 'echo $(( $(cat lib/cost.bin) - 10 )) > lib/cost.bin; ! grep -r PRIVATE ..' };
  await world.optimize([lower, lower], { hide: ['secret'], evidence: 'single' });
  expect(world.table().map((row) => `${row.status} ${row.metric}`)).toEqual(['baseline 100', 'keep 90', 'keep 80']);
});
