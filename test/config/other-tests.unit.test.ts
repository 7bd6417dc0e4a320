import { expect, test } from 'vitest';
import { suitesFor } from '../../src/project/suites.ts';
import { Folder } from '../../src/toolchains/kind.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

function othersIn(files, gates = {}) {
  const dir = scratchDir();
  writeFiles(dir, files);
  const suites = suitesFor(new Folder(dir, Object.keys(files)), { gates });
  return suites.filter(({ startedBy }) => startedBy).map(({ commands }) => commands.test);
}

const node = (scripts) => ({ 'package.json': JSON.stringify({ scripts: { test: 'vitest run src', ...scripts } }) });

test.each([
  [{ 'test:integration': 'vitest run it', 'test:all': 'npm test && npm run test:integration' }, ['test:integration']],
  [{ e2e: 'start-server-and-test dev 3000 test:cypress', 'test:cypress': 'cypress run' }, ['e2e']],
  [{ 'test:smoke': 'node smoke.js', 'test:server': 'node server.js', 'pretest:smoke': 'node seed.js' }, ['test:smoke']],
  [
    { 'test:a': 'mocha a', 'test:b': 'mocha b', 'test:both': 'run-s test:a test:b', 'test:a2': 'nyc mocha a' },
    ['test:a', 'test:b'],
  ],
  [{ 'test:it': 'npm test -- it/' }, ['test:it']],
  [{ test: 'run-p test:*', 'test:a': 'mocha a', 'test:b': 'mocha b' }, []],
  [
    { 'test:unit': 'vitest src', 'test:ci': 'CI=1 c8 vitest run src --reporter=dot', 'test:cov': 'vitest --coverage' },
    [],
  ],
  [
    {
      'test:watch': 'vitest',
      tdd: 'vitest',
      'test:loop': 'jest --watchAll',
      'test:snap': 'jest -u',
      'test:e2e:ui': 'playwright test',
    },
    [],
  ],
  [{ 'test:lint': 'eslint .', 'test:e2e:deploy': 'sh deploy.sh' }, []],
])('of the scripts %j, these are run too: %j', (scripts, names) => {
  expect(othersIn(node(scripts))).toEqual(names.map((name) => `npm run ${name}`));
});

test.each([
  [
    { 'go.mod': '', 'a_test.go': '', 'db/a_test.go': '//go:build integration\n', 'b_test.go': '//go:build windows\n' },
    ['go test -tags integration ./db'],
  ],
  [
    { 'go.mod': '', 'a.go': '', Makefile: 'test:\n\tgo test\ntest-e2e:\n\tsh e2e.sh\ne2e-setup:\n\tdocker up\n' },
    ['make test-e2e'],
  ],
  [{ Makefile: 'test: integration-test\nintegration-test:\n\tsh it.sh\n' }, []],
  [
    {
      'pytest.ini': '[pytest]\ntestpaths = tests/unit\naddopts = -m "not slow"\n',
      'tests/unit/test_a.py': '',
      'tests/integration/test_b.py': '',
    },
    ['python3 -m pytest tests/integration', 'python3 -m pytest -m slow'],
  ],
  [{ 'pytest.ini': '', 'tests/integration/test_b.py': '' }, []],
  [{ 'build.gradle': '', 'src/integrationTest/java/A.java': '' }, ['gradle --no-daemon integrationTest']],
])('in %j, these are run too: %j', (files, commands) => {
  expect(othersIn(files)).toEqual(commands);
});

test('a test command in the settings stands for them all', () => {
  expect(othersIn(node({ 'test:e2e': 'mocha e2e' }), { test: 'npm test' })).toEqual([]);
});
