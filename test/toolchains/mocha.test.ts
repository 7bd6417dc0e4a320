import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project, packageJson } from './project.ts';

const FILES = {
  'test/a.js': "it('a', () => require('assert').ok(global.prepared));",
  'test/b.js': `describe('group', () => {
    it('fails', () => require('assert').equal(1, 2));
    it.skip('skips', () => {});
    it('skips itself', function () { this.skip(); });
    describe('hooked', () => { beforeEach(() => { throw new Error('HOOK'); }); it('never', () => {}); });
  });`,
  'test/setup.js': 'beforeEach(() => { global.prepared = true; });',
};

testWith('mocha')('reads every kind of result behind npm, and reruns one file', async () => {
  const project = new Project({ ...FILES, ...packageJson('mocha --reporter tap --no-warnings') });
  const run = await project.run('npm test');
  expect(run.list).toEqual([
    'failed test/b.js: group > fails',
    'failed test/b.js: group > hooked > "before each" hook for "never"',
    'passed test/a.js: a',
    'skipped test/b.js: group > skips',
    'skipped test/b.js: group > skips itself',
  ]);
  expect(run.named('group > fails')).toMatchObject({ runner: 'mocha', message: expect.stringContaining('1 == 2') });
  const alone = await project.run('npm test', { only: [run.named('a')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed test/a.js: a'] });
});

testWith('mocha')('names the file that cannot load, and shows what it.only hides', async () => {
  const project = new Project({ ...FILES, 'test/c.js': "require('./nothing');" });
  expect(await project.run('mocha')).toMatchObject({
    tests: [],
    loadFailures: [{ file: 'test/c.js', message: expect.stringContaining('nothing') }],
  });
  project.write({ 'test/c.js': "it.only('c', () => {});" });
  expect(await project.run('mocha')).toMatchObject({ code: 0, list: ['passed test/c.js: c'] });
});

testWith('mocha')('reads parallel runs, and the test that ends the process', async () => {
  const project = new Project({ 'test/a.js': "it('a', () => {});", 'test/b.js': "describe('x', () => it('b'));" });
  expect((await project.run('mocha --parallel --jobs 2')).list).toEqual([
    'passed test/a.js: a',
    'skipped test/b.js: x > b',
  ]);
  project.write({ 'test/b.js': "it('exits', () => process.exit(0));" });
  expect((await project.run('mocha')).list).toEqual(['passed test/a.js: a', 'unfinished test/b.js: exits']);
});

testWith(
  'mocha',
  'c8',
  'nyc',
)('keeps coverage whole, and does not count a nested mocha', async () => {
  const project = new Project({
    'package.json': '{}',
    'lib.js': 'exports.one = () => 1;',
    'inner.js': "it('inner', () => {});",
    'test/a.js':
      "it('a', () => { require('../lib.js').one(); require('child_process').execSync('mocha inner.js'); }).timeout(0);",
  });
  for (const tool of ['c8', 'nyc']) {
    const run = await project.run(`${tool} --check-coverage --lines 100 mocha`);
    expect(run).toMatchObject({ code: 0, list: ['passed test/a.js: a'], log: expect.stringContaining('lib.js') });
  }
});
