import { expect, test } from 'vitest';
import { reachOf } from '../../src/project/reach.ts';

const suite = (dir, more = {}) => ({ dir, commands: { test: 'x' }, paths: [], ...more });
const dirsOf = (suites) => suites.map(({ dir }) => dir).join(' ');
const THREE = [suite('api'), suite('lib'), suite('web')];

test.each([
  ['its own suite', THREE, ['web/a.js'], [], 'web'],
  ['every suite, from outside all of them', THREE, ['tsconfig.json'], [], 'api lib web'],
  ['the root, which holds every file', [suite('.'), ...THREE], ['web/a.js'], [], '. web'],
  ['the suites below it', [suite('web'), suite('web/admin'), suite('api')], ['web/a.js'], [], 'web web/admin'],
  ['not a folder whose name only starts alike', [suite('web'), suite('website')], ['website/a.js'], [], 'website'],
  [
    'a suite that lists the file',
    [suite('api', { paths: ['web/*.json'] }), suite('web')],
    ['web/a.json'],
    [],
    'api web',
  ],
  [
    'the suites that use its own, however indirectly',
    THREE,
    ['lib/a.js'],
    [
      { file: 'web/a.js', dir: 'api' },
      { file: 'api/a.js', dir: 'lib' },
    ],
    'api lib web',
  ],
  ['every suite, if its own has no tests', [suite('api'), suite('web', { commands: {} })], ['web/a.js'], [], 'api web'],
])('a change affects %s', (_, suites, changed, mentions, affected) => {
  expect(dirsOf(reachOf(suites, changed, mentions).affected)).toBe(affected);
});

test('a suite that an affected one uses is built, but not tested', () => {
  const { affected, needed } = reachOf(THREE, ['web/a.js'], [{ file: 'web/a.js', dir: 'lib' }]);
  expect([dirsOf(affected), dirsOf(needed)]).toEqual(['web', 'lib web']);
});
