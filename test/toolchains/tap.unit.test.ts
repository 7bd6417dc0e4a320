import { expect, test } from 'vitest';
import { readOutput } from './project.ts';

test('reads directives, escapes and nameless results', async () => {
  const { list } = await readOutput('1..4\r\nok 1 - issue \\#7\r\nok 2 b # SKIP why\nnot ok 3 c # TODO\nok 4\n');
  expect(list).toEqual(['passed : (unnamed)', 'passed : issue #7', 'skipped : b', 'skipped : c']);
});

test('reads one document after another, with their plans at either end and noise between', async () => {
  const { list } = await readOutput(
    'ok 1 a\nerror: noise\nok 2 b\n1..2\n1..1\nok 1 c\n> next\nTAP version 14\nok 1 d\n',
  );
  expect(list).toEqual(['passed : a', 'passed : b', 'passed : c', 'passed : d']);
});

test('lists subtests, and their parent only for a failure of its own', async () => {
  const group = (name: string, inner: string, outer: string): string =>
    `# Subtest: ${name}\n    ${inner} 1 - inner\n    1..1\n${outer} - ${name} # time=3ms\n`;
  const { list } = await readOutput(
    `TAP version 14\n${group('a', 'not ok', 'not ok 1')}${group('b', 'ok', 'not ok 2')}`,
  );
  expect(list).toEqual(['failed : a > inner', 'failed : b', 'passed : b > inner']);
});

test('keeps diagnostics that are not valid YAML', async () => {
  const { tests } = await readOutput('TAP version 13\nnot ok 1 a\n  ---\n  actual: [Error: {\n  ...\n1..1\n');
  expect(tests).toMatchObject([{ message: expect.stringContaining('actual: [Error: {') }]);
});

test('takes a bail-out for a load failure', async () => {
  const { loadFailures } = await readOutput('1..2\nBail out! no database\n');
  expect(loadFailures).toEqual([{ runner: 'TAP', suite: '', message: 'Bail out! no database' }]);
});

test('takes nothing from output that only resembles it, and goes on to read what follows', async () => {
  const { list } = await readOutput('ok 1 thing done\nok  \tcalc\t0.1s\nrunning 1 test\ntest a ... ok\n');
  expect(list).toEqual(['passed : a']);
});
