import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { testWith } from '../support/needs.ts';
import { Project, packageJson } from './project.ts';

testWith('tape')("reads tape's assertions behind npm, and no runner that a test starts", async () => {
  const files = {
    ...packageJson('tape test/*.js'),
    'inner.js': "require('node:test')('inner', () => {});",
    'test/a.js': `const test = require('tape');
      test('adds', (t) => { t.equal(1, 1, 'same'); t.deepEqual({ n: 1 }, { n: 2 }, 'differs'); t.end(); });
      test('later', (t) => { require('child_process').execSync('node inner.js'); t.skip('skips'); t.end(); });`,
  };
  const project = new Project(files, { NODE_PATH: path.join(fs.realpathSync(which.sync('tape')), '../../..') });
  const run = await project.run('npm test');
  expect(run.list).toEqual(['failed : adds > differs', 'passed : adds > same', 'skipped : later > skips']);
  expect(run.named('adds > same').assertedIn).toBe('adds');
  expect(run.named('adds > differs').message).toMatch(/expected: { n: 2 }\s+actual: { n: 1 }/);
  expect((await project.run('npm test', { only: [run.named('adds > same')] })).list).toEqual(run.list);

  project.write({ 'test/b.js': "require('tape')('fails', (t) => { t.fail(); t.end(); });" });
  expect((await project.run('node --test test/b.js')).list).toEqual(['failed test/b.js: test/b.js']);
});

testWith('bats')('reads bats in a loop, and no runner that a test starts', async () => {
  const project = new Project({
    'inner.js': "require('node:test')('inner', () => {});",
    'a.bats': '@test "passes" { node inner.js; }\n@test "fails" {\n  [ 1 = 2 ]\n}\n',
    'b.bats': '@test "skips" { skip; }\n',
  });
  const run = await project.run('for f in *.bats; do bats --timing "$f"; done');
  expect(run.list).toEqual(['failed : fails', 'passed : passes', 'skipped : skips']);
  expect(run.named('fails').message).toContain("`[ 1 = 2 ]' failed");
});
