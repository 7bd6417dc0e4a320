import { expect, test } from 'vitest';
import { readOutput } from './project.ts';

test('reads a parallel run that was killed, without the ctest that a failed test started', async () => {
  const { list, named } = await readOutput(`Test project /build
    Start 1: outer
    Start 2: hangs
    Start 3: slow
1/3 Test #1: outer ............***Failed    0.10 sec
Test project /inner
    Start 2: inner
1/1 Test #2: inner ............   Passed    0.00 sec
100% tests passed, 0 tests failed out of 1
2/3 Test #3: slow .............***Timeout   1.00 sec
`);
  expect(list).toEqual(['failed : outer', 'failed : slow', 'unfinished : hangs']);
  expect(named('slow').message).toBe('Timeout');
});
