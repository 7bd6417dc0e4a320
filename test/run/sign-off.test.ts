import path from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../src/git/store.ts';
import { UserGit } from '../../src/git/user-git.ts';
import { whySignOff } from '../../src/run/pull/sign-off.ts';
import { approve, fix } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const instant = { implementer: [fix()], reviewer: [approve()] };
const trailersOf = (world, commit) => world.git('log', '-1', '--format=%(trailers:key=Signed-off-by)', commit).trim();

test.each([
  ['git', { 'format.signOff': 'true' }, {}, 'auto', 'Signed-off-by: Pat <pat@example.com>'],
  ['the repository', {}, { DCO: 'Version 1.1' }, 'auto', 'Signed-off-by: Pat <pat@example.com>'],
  ['both, against the setting', { 'format.signOff': 'true' }, { DCO: 'Version 1.1' }, false, ''],
])('sign-off as asked by %s', async (_, git, files, signOff, trailer) => {
  const world = await createWorld({ files, config: { signOff } });
  for (const entry of Object.entries({ 'user.name': 'Pat', 'user.email': 'pat@example.com', ...git }))
    world.git('config', ...entry);
  const { state } = await world.run(instant);
  expect([state.rounds[0].commit, 'trunk'].map((commit) => trailersOf(world, commit))).toEqual([trailer, trailer]);
});

test('the signs that a repository asks for it', async () => {
  const world = await createWorld();
  const signed = (author) =>
    world.git('commit', '--quiet', '--allow-empty', '--signoff', '--message=x', `--author=${author} <a@example.com>`);
  const only = (files) => () => world.commit(files);
  const often = (author) => () => Array.from({ length: 10 }, () => signed(author));
  const cases = [
    [only({ 'CONTRIBUTING.md': 'Use `git commit -s`.' }), 'CONTRIBUTING.md asks'],
    [only({ 'docs/contributing.rst': 'We follow the Developer Certificate of Origin.' }), 'docs/contributing.rst'],
    [
      only({ 'CONTRIBUTING.md': 'We do not require a DCO.\nSign with `git commit -S`. Nothing is hardcoded.' }),
      undefined,
    ],
    [only({ '.github/workflows/a.yml': 'uses: tim-actions/dco@v1' }), 'a.yml'],
    [only({ '.github/workflows/a.yml': 'run: git commit -s -m release' }), undefined],
    [only({ '.github/dco.yml': '' }), 'dco.yml'],
    [often('pat'), 'latest commits'],
    [often('dependabot[bot]'), undefined],
  ];
  const commits = cases.map(([make], index) => {
    world.git('switch', '--quiet', '--create', `case-${index}`, world.base);
    make();
    return world.git('rev-parse', 'HEAD');
  });
  const store = await Store.open(
    path.join(world.dir, 'store'),
    await UserGit.open(world.project()),
    new AbortController().signal,
  );
  const why = (commit, repository) => whySignOff(store, commit, { requiredChecks: [], ...repository });
  expect(await Promise.all(commits.map((commit) => why(commit)))).toEqual(
    cases.map(([, reason]) => reason && expect.stringContaining(reason)),
  );
  expect(await why(world.base, { requiredChecks: ['DCO'] })).toContain('DCO is required');
  expect(await why(world.base, { asksSignOff: true })).toContain('settings');
});
