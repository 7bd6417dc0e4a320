import { expect, test } from 'vitest';
import type { TestCase } from '../../src/toolchains/results/test-case.ts';
import { Project } from './project.ts';

const JAVA: TestCase = { runner: 'Surefire', suite: 'calc.ATest', file: 'ATest.java', name: 'a', status: 'failed' };

test('reports nothing for a command that runs no known runner, and passes its output on', async () => {
  expect(await new Project().run('node -p 6*7')).toMatchObject({ code: 0, log: '42\n', tests: [], loadFailures: [] });
});

test('keeps what the environment held', () => {
  const env = new Project().record().environment({ PATH: '/bin', PYTHONPATH: 'src', GOFLAGS: '-race' });
  expect(env).toMatchObject({
    PATH: expect.stringMatching(/:\/bin$/),
    PYTHONPATH: expect.stringMatching(/:src$/),
    GOFLAGS: '-race',
  });
});

test('narrows nothing unless it can select every test', () => {
  const optionsFor = (only: TestCase[]) => new Project().record('', { only }).environment({}).MAVEN_OPTS;
  expect(optionsFor([JAVA])).toContain('-Dtest=calc.ATest ');
  expect(optionsFor([JAVA, { ...JAVA, runner: 'TAP' }])).toBeUndefined();
  expect(optionsFor([])).toBeUndefined();
});

test('survives a command that damages or removes the records', async () => {
  for (const damage of ['mkdir d; echo \'{"status":1}\n{"runner\' > 1', 'rm -r "$PWD"']) {
    const run = await new Project().run(`cd "$AUTORESEARCH_RECORDING/../../records" && ${damage}`);
    expect(run).toMatchObject({ code: 0, tests: [], loadFailures: [] });
  }
});
