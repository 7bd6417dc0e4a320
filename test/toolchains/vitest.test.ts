import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bundled } from '../../src/support/package.ts';
import { Project, packageJson } from './project.ts';

const env = { PATH: `${bundled('node_modules/.bin')}:${process.env.PATH}` };
const config = (settings: object): Record<string, string> => ({
  'vitest.config.mjs': `export default ${JSON.stringify({ test: { globals: true, ...settings } })};`,
});

test("reads every kind of result beside the project's reporters, and reruns one file", async () => {
  const files = {
    ...packageJson('vitest run'),
    ...config({ reporters: ['tap-flat', 'junit'], outputFile: { junit: 'report.xml' } }),
    'a.test.js': "test('a', () => expect(process.env.NODE_OPTIONS).toBeUndefined());",
    'b.test.js': `describe('group', () => {
      it('fails', () => expect({ n: 1 }).toEqual({ n: 2 }));
      it.skip('skips', () => {});
      it.todo('todo');
    });
    describe('hooked', () => { afterAll(() => { throw new Error('HOOK'); }); it('ran', () => {}); });`,
    'missing.test.js': "import './nothing.js';",
  };
  const project = new Project(files, env);
  const run = await project.run('npm test', { reportGlobs: ['report.xml'] });
  expect(run.list).toEqual([
    'failed b.test.js: group > fails',
    'failed b.test.js: hooked',
    'passed a.test.js: a',
    'passed b.test.js: hooked > ran',
    'skipped b.test.js: group > skips',
    'skipped b.test.js: group > todo',
  ]);
  expect(run.named('group > fails').message).toMatch(/expected { n: 1 }.*b.test.js:2/s);
  expect(run.loadFailures).toMatchObject([
    { runner: 'vitest', file: 'missing.test.js', message: expect.stringContaining('nothing') },
  ]);
  expect(fs.existsSync(`${project.dir}/report.xml`)).toBe(true);
  const alone = await project.run('npm test', { only: [run.named('a')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed a.test.js: a'], loadFailures: [] });
});

test('blames the test that was running when it was killed, also in a shuffled run', async () => {
  const hangs = "test('hangs', () => new Promise(() => require('fs').writeFileSync('hanging', '')), 60_000);";
  const project = new Project({ ...config({ sequence: { shuffle: true } }), 'a.test.js': hangs }, env);
  expect((await project.run('vitest run', { hangs: true })).list).toEqual(['unfinished a.test.js: hangs']);
});
