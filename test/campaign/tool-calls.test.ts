import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { takeStep } from '../../src/commands/opencode/tool-calls.ts';
import { writeFiles } from '../support/world.ts';
import { createCampaign, FLAGS, HIDING, SECRET, seenIn } from './campaign.ts';

test('a new session resumes at a measured experiment, and only what was measured is kept', async () => {
  const world = await createCampaign();
  const step = (tool, args, name) =>
    takeStep({ tool, args, name, directory: world.root }, world.env, new AbortController().signal);
  await expect(step('run_experiment', {})).rejects.toThrow(/No campaign is under way/);

  const { text } = await step('init_experiment', FLAGS);
  const dir = /edit the files in (.+), then/.exec(text)[1];
  await expect(step('log_experiment', { status: 'keep' }, 't')).rejects.toThrow(/Nothing is measured/);
  writeFiles(dir, { 'cost.txt': '80\n' });
  // The harness is the one that the baseline was measured with, whatever happens to the user's copy.
  world.write({ 'score.sh': 'echo 1' });
  expect((await step('run_experiment', {}, 't')).text).toContain('100 → 80');
  world.git('restore', 'score.sh');
  writeFiles(dir, { 'cost.txt': '1\n' });

  expect(await step('init_experiment', {})).toMatchObject({
    name: 't',
    text: expect.stringContaining('Next: call log_experiment'),
  });
  await step('log_experiment', { status: 'keep', description: 'Set 80.' }, 't');
  expect(world.git('show', `${world.branch()}:cost.txt`)).toBe('80');
});

test('the working directory lacks hidden files, and no reply holds a number of the holdout', async () => {
  const world = await createCampaign({ files: SECRET, config: { setup: 'touch ignored-made' } });
  const replies = [];
  const step = async (tool, args) => {
    replies.push(
      await takeStep({ tool, args, name: 't', directory: world.root }, world.env, new AbortController().signal),
    );
    return replies.at(-1).text;
  };
  await step('init_experiment', { ...FLAGS, ...HIDING, iterations: 2, evidence: 'single' });
  const opening = await step('init_experiment', { hide: [] });
  const dir = /edit the files in (.+), then/.exec(opening)[1];
  expect(await seenIn(dir)).not.toContain('PRIVATE');
  writeFiles(dir, { 'cost.txt': '50', 'lib/fit': '88800' });
  expect(await step('run_experiment', {})).toContain('The verdict is discard. Overfitted');
  await step('log_experiment', { status: 'keep' });
  writeFiles(dir, { 'cost.txt': '90', 'lib/fit': '66600' });
  await step('run_experiment', {});
  expect(await step('log_experiment', { status: 'keep' })).toContain('`autoresearch logs optimize-t` shows them');

  expect(JSON.stringify(replies)).not.toMatch(/77700|88800|66600/);
  expect(world.table().map((row) => `${row.status} ${row.kind}`)).toEqual([
    'baseline ',
    'discard algorithm',
    'keep data layout',
  ]);
  expect(world.git('diff', '--name-only', 'trunk', world.branch())).toBe('cost.txt\nlib/fit');
});

test('an interrupted call is on record, and the next one carries on with the same edits', async () => {
  const world = await createCampaign({
    harness: 'grep -q 80 cost.txt && mkdir "$HOME/begun" && sleep 60; cat cost.txt',
  });
  const step = (tool, args, signal = new AbortController().signal) =>
    takeStep({ tool, args, name: 't', directory: world.root }, world.env, signal);
  const { text } = await step('init_experiment', FLAGS);
  writeFiles(/edit the files in (.+), then/.exec(text)[1], { 'cost.txt': '80\n' });

  const controller = new AbortController();
  const running = step('run_experiment', {}, controller.signal);
  await vi.waitUntil(() => fs.existsSync(`${world.env.HOME}/begun`), { timeout: 60_000 });
  controller.abort();
  await expect(running).rejects.toThrow();
  expect(JSON.parse((await world.cli('status', '--json')).stdout)).toMatchObject([{ state: 'interrupted' }]);
  expect((await step('run_experiment', {})).text).toContain('100 → 80');
});
