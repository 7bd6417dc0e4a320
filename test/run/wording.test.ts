import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { peopleIn } from '../../src/run/pull/commits.ts';
import { approve, fix, fixNumber, object } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const BRANCH = 'autoresearch/issue-21';
const TITLE = 'feat(@acme/math): add half';
const ADDRESS = ['redis://', '{user}:', '{word}@', '{host}'].join('$');

test("the implementer words every commit and the pull request, in the repository's style", async () => {
  const files = { '.github/PULL_REQUEST_TEMPLATE.md': '## Why it matters\n' };
  const world = await createWorld({ github: {}, files });
  const first = fixNumber(1, { say: `TITLE: ${TITLE} [skip ci]\n\nAn early description.` });
  const second = () => {
    world.pushAsMaintainer('trunk', { 'NEWS.md': 'The base has moved on.\n' });
    return fix({ 'README.md': `${ADDRESS}\n` }, { say: 'Halves a number. Fixes #21\n\nANSWERS: Mended.' });
  };
  const steps = { implementer: [first, second], reviewer: [object('minor', 'correctness', ADDRESS), approve()] };
  await world.run(steps, { merge: false });

  const title = `${TITLE} (skip ci)`;
  expect(world.prompts('implementer')[0]).toMatch(/```\nBy a maintainer\n```[\s\S]*```\n## Why it matters\n```/);
  expect(world.prompts('implementer')[1]).toContain(ADDRESS);
  expect(world.prompts('reviewer')[0]).toMatch(/TITLE: feat.*\n\nAn early description/);
  expect(world.upstream('log', '--format=%s', `trunk..${BRANCH}`).split('\n')).toEqual(Array(3).fill(title));
  expect(world.github.pulls).toMatchObject([{ title, body: expect.not.stringMatching(/early|Mended/) }]);

  // Edited at the last moment, after the pull request was saved.
  world.github.checks = () => Object.assign(world.github.pulls[0], { title: 'feat: halves' }) && {};
  await world.run(steps);
  expect(world.upstream('log', '-1', '--format=%B', 'trunk').trim()).toBe(
    'feat: halves (#22)\n\nHalves a number. Fixes issue #21\n\nCloses #21',
  );
});

test("without the journal, a person's words and draft stay, our draft is made ready, and authors are credited", async () => {
  const world = await createWorld({ github: {}, config: { maxRounds: 1 } });
  const play = (n, review, options) => {
    fs.rmSync(path.join(world.root, '.autoresearch/logs'), { recursive: true, force: true });
    const implementer = [fixNumber(n, { say: `TITLE: Title ${n}\n\nText ${n}.` })];
    return world.run({ implementer, reviewer: [review] }, options);
  };
  await play(1, object());
  const [pull] = world.github.pulls;
  expect(pull).toMatchObject({ draft: true, body: expect.stringContaining('\nPart of #21\n') });
  expect(pull.body).not.toContain('Closes');

  Object.assign(pull, { title: 'My title', body: pull.body.replace('Text 1.', 'My text.') });
  world.pushAsMaintainer(BRANCH, { 'README.md': '# calc, with half\n' });
  await play(2, approve(), { merge: false });
  expect(pull).toMatchObject({ title: 'My title', draft: false, body: expect.stringContaining('\nCloses #21\n') });

  pull.draft = true;
  expect((await play(3, approve())).outcome).toBe('needs_human');
  expect(pull).toMatchObject({ draft: true, merged: false });

  pull.draft = false;
  await play(4, approve());
  expect(world.upstream('log', '-1', '--format=%B', 'trunk').trim()).toBe(
    'My title (#22)\n\nMy text.\n\nCloses #21\n\nCo-authored-by: maintainer <maintainer@example.com>',
  );
});

test('each person counts once, and no commit of ours does', async () => {
  const world = await createWorld();
  const commit = (name, message) =>
    world.git('commit', '--allow-empty', `--author=${name} <${name}@example.com>`, '--message', message);
  commit('us', 'Add half\n\nImplemented by codex.');
  commit('us', 'Cache it\n\nscore 100 → 80\nExperiment 3, by claude.');
  for (const name of ['pat', 'sam', 'pat']) commit(name, 'Finish it');
  const git = {
    list: async (args) =>
      world
        .git(...args)
        .split('\0')
        .filter(Boolean),
  };
  expect(await peopleIn({ git }, { base: world.base, commit: 'HEAD' })).toEqual([
    { name: 'pat', email: 'pat@example.com' },
    { name: 'sam', email: 'sam@example.com' },
  ]);
});
