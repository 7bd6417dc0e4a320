import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project } from './project.ts';

testWith(
  'cmake',
  'ctest',
  'make',
)('reads every kind of result behind make, and reruns one test', async () => {
  const project = new Project({
    'inner.js': "require('node:test')('inner', () => { throw new Error('WANT 2'); });",
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(calc NONE)
enable_testing()
add_test(NAME "adds (1+1)" COMMAND true)
add_test(NAME fails COMMAND node "\${CMAKE_SOURCE_DIR}/inner.js")
add_test(NAME skips COMMAND false)
add_test(NAME disabled COMMAND false)
add_test(NAME unbuilt COMMAND nothing)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 1)
set_tests_properties(disabled PROPERTIES DISABLED ON)`,
  });
  const run = await project.run('cmake -B build && make -C build test');
  expect(run.list).toEqual([
    'failed : fails',
    'failed : unbuilt',
    'passed : adds (1+1)',
    'skipped : disabled',
    'skipped : skips',
  ]);
  expect(run.named('fails')).toMatchObject({ runner: 'CTest', message: expect.stringContaining('WANT 2') });
  const alone = await project.run('ctest --test-dir build --no-tests=error -j 2', { only: [run.named('adds (1+1)')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed : adds (1+1)'] });
});
