import { expect, test } from 'vitest';
import { refusalFor } from '../../src/project/remedies.ts';

const project = { root: '/p', env: { DATABASE_URL: 'x', EDITOR: 'vi' }, settings: { env: { pass: [] } } };
const workspace = {
  project,
  suites: [
    { name: 'Go', dir: '.' },
    { name: 'Node in web', dir: 'web' },
  ],
};
const remedyFor = (gate, isOnlyTests = false) =>
  refusalFor({ command: 'x', status: 'failed', ...gate }, { workspace, logDir: '/logs', isOnlyTests }).remedy;

test.each([
  [
    'setup',
    'npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.',
    /lockfile is stale. Run `npm install`/,
  ],
  ['build', 'a.go:3:8: missing go.sum entry for module', /`go mod tidy`/],
  ['setup', 'bash: line 1: pnpm: command not found', /^pnpm was not found. Install it/],
  ['setup', 'npm error ERESOLVE', /Set setup: to the command/],
  ['setup', 'Could not reach host gems.example. Check your network connection', /^It could not reach the network/],
  ['setup', '| All attempts to connect to packages.example failed.', /^It could not reach the network/],
  ['lint', '3 problems', /^Fix what it reports, or set gates.lint: false/],
  ['lint', 'sh: 1: eslint: not found', /eslint was not found.*gates.lint: false/],
  ['test', 'KeyError: DATABASE_URL', /^It names DATABASE_URL, which we withhold/],
])('when %s says "%s", the remedy comes first', (name, failure, remedy) => {
  const [advice, excerpt] = remedyFor({ name, failure }).split('\n\n');
  expect(advice).toMatch(remedy);
  expect(excerpt).toBe(`  ${failure}`);
});

test('only failing tests may be tolerated', () => {
  expect(remedyFor({ name: 'test', failure: 'x' }, true)).toContain('tests.baseFailures');
  expect(remedyFor({ name: 'build', failure: 'x' })).not.toContain('tests.baseFailures');
});

test("another suite's commands are set under suites", () => {
  expect(remedyFor({ name: 'setup', suite: 'Node in web', failure: 'x' })).toContain('setup: for web under suites:');
});

test('the excerpt is short, and shows the first error and the ending', () => {
  const noise = Array.from({ length: 200 }, (_, line) => `line ${line}`);
  const remedy = remedyFor({ name: 'build', failure: [...noise, 'error: the cause', ...noise, '(exit 2)'].join('\n') });
  expect(remedy).toMatch(/error: the cause[\s\S]*\(exit 2\)/);
  expect(remedy.split('\n').length).toBeLessThan(32);
});
