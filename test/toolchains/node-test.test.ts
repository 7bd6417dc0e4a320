import { describe, expect } from 'vitest';
import { pathWith, testWith } from '../support/needs.ts';
import { Project, packageJson, withoutTimes } from './project.ts';

const HEAD = "const { test, describe, it, before, after } = require('node:test'); const assert = require('assert');\n";
const PASSING = { 'test/a.test.js': `${HEAD}test('a', () => {});` };

describe.each(['node20', 'node24'])('%s', (node) => {
  const test = testWith(node);
  const create = (files: Record<string, string>): Project => new Project(files, { PATH: pathWith(node) });

  test('reads every kind of result behind npm, and reruns one file', async () => {
    const project = create({
      ...packageJson('node --test'),
      ...PASSING,
      'test/b.test.js': `${HEAD}
        describe('group', () => {
          it('fails', () => assert.equal(1, 2));
          it.skip('skips', () => {});
          it.todo('todo', () => assert.fail());
          describe('inner', () => { for (const _ of [1, 2]) it('twice', () => {}); });
        });
        test('parent', async (t) => { await t.test('child', () => {}); });
        describe('hooked', () => { after(() => { throw new Error('HOOK'); }); it('ran', () => {}); });`,
      'test/hook.test.js': `${HEAD}after(() => { throw new Error('LATE'); }); test('early', () => {});`,
      'test/esm.test.mjs': "import { before, it } from 'node:test'; before(() => {}); await 0; it('esm', () => {});",
      'test/plain.test.js': "require('assert').ok(true);",
      'test/throws.test.js': "JSON.parse('{');",
      'test/exits.test.js': `process.exit(0);\n${HEAD}test('never', () => {});`,
      'test/missing.test.js': "require('../nothing.js');",
      'test/syntax.test.js': 'const = ;',
      'test/export.test.mjs': "import { nothing } from 'node:fs';",
      'test/import.test.mjs': "import '../bad.mjs';",
      'test/top.test.js': `${HEAD}test('defined', () => {}); null.x;`,
      'bad.mjs': "throw new Error('ON IMPORT');",
    });
    const run = await project.run('npm test');
    expect(run.list).toEqual([
      'failed test/b.test.js: group > fails',
      'failed test/b.test.js: hooked',
      'failed test/hook.test.js: (after hook)',
      'failed test/throws.test.js: test/throws.test.js',
      'passed test/a.test.js: a',
      'passed test/b.test.js: group > inner > twice',
      'passed test/b.test.js: group > inner > twice',
      'passed test/b.test.js: hooked > ran',
      'passed test/b.test.js: parent',
      'passed test/b.test.js: parent > child',
      'passed test/esm.test.mjs: esm',
      'passed test/exits.test.js: test/exits.test.js',
      'passed test/hook.test.js: early',
      'passed test/plain.test.js: test/plain.test.js',
      'skipped test/b.test.js: group > skips',
      'skipped test/b.test.js: group > todo',
    ]);
    expect(run.named('group > fails')).toMatchObject({ runner: 'node:test', file: 'test/b.test.js' });
    expect(run.named('group > fails').message).toMatch(/1 == 2\n +at .*\(test\/b.test.js:4:\d+\)$/);
    expect(run.named('hooked').message).toContain('HOOK');
    const messages = Object.fromEntries(run.loadFailures.map(({ file, message }) => [file, message]));
    expect(messages).toEqual({
      'test/missing.test.js': expect.stringContaining('nothing.js'),
      'test/syntax.test.js': expect.stringContaining('SyntaxError'),
      'test/export.test.mjs': expect.stringContaining('nothing'),
      'test/import.test.mjs': expect.stringContaining('ON IMPORT'),
      'test/top.test.js': expect.stringContaining('TypeError'),
    });
    expect(await project.run('npm test', { only: [run.named('a')] })).toMatchObject({
      code: 0,
      list: ['passed test/a.test.js: a'],
      loadFailures: [],
    });
  });

  test('reads files that a shell loop runs one by one', async () => {
    const project = create({
      ...PASSING,
      'test/b.test.js': `${HEAD}test('b', () => assert.fail());`,
      'test/c.test.js': `require('../nothing.js');\n${HEAD}`,
    });
    const run = await project.run('node -e 1; for f in test/*.js; do node $f; done');
    expect(run.list).toEqual(['failed test/b.test.js: b', 'passed test/a.test.js: a']);
    expect(run.loadFailures).toMatchObject([{ file: 'test/c.test.js' }]);
    const alone = await project.run('node test/b.test.js && node test/a.test.js', { only: [run.named('a')] });
    expect(alone).toMatchObject({ code: 0, list: ['passed test/a.test.js: a'] });
  });

  test("leaves reporters, coverage and the project's NODE_OPTIONS as they are", async () => {
    const project = create(PASSING);
    const command = 'NODE_OPTIONS=--no-warnings node --test --test-reporter=spec --experimental-test-coverage';
    const [run, bare] = [await project.run(command), await project.runUnrecorded(command)];
    expect(run.list).toEqual(['passed test/a.test.js: a']);
    expect(withoutTimes(run.log)).toBe(withoutTimes(bare.log));
  });

  test('neither changes nor counts what a test starts', async () => {
    const project = create({
      'inner.js': `${HEAD}test('inner', () => {});`,
      'test/outer.test.js': `${HEAD}test('outer', () => {
        assert.equal(process.env.NODE_OPTIONS, '--no-warnings');
        assert.doesNotMatch(JSON.stringify([process.env, process.execArgv]), /scratch/);
        delete process.env.NODE_TEST_CONTEXT;
        require('child_process').execSync('node --test inner.js', { stdio: 'inherit' });
      });`,
    });
    const run = await project.run('node --test', { env: { NODE_OPTIONS: '--no-warnings' } });
    expect(run.tests).toEqual([
      { runner: 'node:test', suite: 'test/outer.test.js', file: 'test/outer.test.js', name: 'outer', status: 'passed' },
    ]);
  });

  test('blames the test that was running when the process ended', async () => {
    const project = create({
      'test/a.test.js': `${HEAD}test('first', () => {}); test('exits', () => process.exit(0));`,
      'test/b.test.js': `${HEAD}describe('group', () => it('hangs', () => { require('fs').writeFileSync('hanging', ''); for (;;); }));`,
    });
    expect((await project.run('node --test', { hangs: true })).list).toEqual([
      'passed test/a.test.js: first',
      'unfinished test/a.test.js: exits',
      'unfinished test/b.test.js: group > hangs',
    ]);
  });

  test('falls back on TAP where the preload cannot go', async () => {
    const project = create({ 'a.js': `${HEAD}describe('group', () => it('a', () => {}));` });
    const flag = node === 'node20' ? '--experimental-permission' : '--permission';
    const run = await project.run(`node ${flag} --allow-fs-read="$PWD" --test-reporter=tap a.js`);
    expect(run).toMatchObject({ code: 0, list: ['passed : group > a'] });
  });

  test('does not take filtered tests for unfinished ones', async () => {
    const project = create({
      'a.test.js': `${HEAD}test('x', () => {}); test('a', () => {}); describe('y', () => it('z'));`,
    });
    const { list } = await project.run('node --test --test-name-pattern=^a$');
    expect(list.filter((line) => !line.startsWith('skipped'))).toEqual(['passed a.test.js: a']);
  });
});

testWith('node24')('names the file where one process runs them all', async () => {
  const run = await new Project(PASSING).run('node24 --test --test-isolation=none');
  expect(run.list).toEqual(['passed test/a.test.js: a']);
});
