import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project, packageJson } from './project.ts';

testWith('jest')("reads every kind of result beside the project's reporter, and reruns one file", async () => {
  const project = new Project({
    ...packageJson('NODE_OPTIONS=--experimental-vm-modules jest --colors --maxWorkers 2', {
      jest: { reporters: ['default', './reporter.js'] },
    }),
    'reporter.js': "module.exports = class { onRunComplete() { console.log('OWN REPORTER'); } };",
    'a (1).test.js': "test('a', () => expect(process.env.NODE_OPTIONS).toBe('--experimental-vm-modules'));",
    'b.test.js': `describe('group', () => {
      it('fails', () => expect(1).toBe(2));
      it.skip('skips', () => {});
      it.todo('todo');
    });`,
    'hook.test.js': "afterAll(() => { throw new Error('HOOK'); }); test('ran', () => {});",
    'missing.test.js': "require('./nothing');",
  });
  const run = await project.run('npm test');
  expect(run.list).toEqual([
    'failed b.test.js: group > fails',
    'failed hook.test.js: hook.test.js',
    'passed a (1).test.js: a',
    'passed hook.test.js: ran',
    'skipped b.test.js: group > skips',
    'skipped b.test.js: group > todo',
  ]);
  expect(run.named('group > fails').message).toMatch(/Expected: 2\nReceived: 1\n.*b.test.js:2/);
  expect(run.loadFailures).toMatchObject([
    { runner: 'jest', file: 'missing.test.js', message: expect.stringContaining('nothing') },
  ]);
  expect(run.log).toContain('OWN REPORTER');
  const alone = await project.run('npm test', { only: [run.named('a')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed a (1).test.js: a'], loadFailures: [] });
});

testWith('jest')('blames the test that ends the process', async () => {
  const project = new Project({ 'package.json': '{}', 'a.test.js': "test('exits', () => process.exit(0));" });
  expect((await project.run('jest')).list).toEqual(['unfinished a.test.js: exits']);
});
