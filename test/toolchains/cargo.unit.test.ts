import { expect, test } from 'vitest';
import { readOutput } from './project.ts';

const TARGET = '     Running unittests src/lib.rs (target/debug/deps/calc-0123456789abcdef)\n';
const END = 'test result: ok. 1 passed; 0 failed\n';

test('keeps hashes and line numbers out of names, and lists each doctest', async () => {
  const doctests = ['add (line 3)', 'add (line 9) - compile fail', '(line 1)'].map(
    (name) => `test src/lib.rs - ${name} ... ok\n`,
  );
  const { list } = await readOutput(
    `${TARGET}running 1 test\ntest a ... ok\n${END}   Doc-tests calc\nrunning 3 tests\n${doctests.join('')}${END}`,
  );
  expect(list).toEqual([
    'passed calc src/lib.rs: a',
    'passed calc: src/lib.rs',
    'passed calc: src/lib.rs - add',
    'passed calc: src/lib.rs - add',
  ]);
});

test('skips a runner that a test started, and what a test printed before its result', async () => {
  const { list } = await readOutput(
    `running 2 tests\ntest a ... \nrunning 1 test\ntest inner ... ok\n${END}ok\ntest b ... hellook\n${END}`,
  );
  expect(list).toEqual(['passed : a', 'passed : b']);
});

test('names the test that hung or overflowed its stack', async () => {
  const death =
    "thread 'deep' (7) has overflowed its stack\n  process didn't exit successfully: `calc-01` (signal: 6)\n";
  const { list } = await readOutput(
    `running 1 test\n${death}running 1 test\ntest slow has been running for over 60 seconds\n`,
  );
  expect(list).toEqual(['unfinished : deep', 'unfinished : slow']);
});

test("takes errors for load failures only with the build's verdict", async () => {
  const errors = '/a/B.java:1: error: no x\nx();\nerror[E0425]: no `x`\n --> src/lib.rs:1:1\n\n';
  expect(await readOutput(errors)).toMatchObject({ tests: [], loadFailures: [] });
  expect((await readOutput(`${errors}error: could not compile \`calc\` (lib test)\n`)).loadFailures).toMatchObject([
    { file: 'src/lib.rs' },
  ]);
});
