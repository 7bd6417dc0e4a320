import { uniq } from 'es-toolkit';
import { type Kind, NOT_OURS } from '../kind.ts';

/** An option that switches the tests on, and not one for a particular sort of them, which may need more. */
const TEST_OPTION =
  /^[ \t]*(?:cmake_dependent_)?option\s*\(\s*(\w*?(?:(?:BUILD|ENABLE|WITH)_?)?(?:UNIT_?)?TEST(?:S|ING)?)\s/gim;
const SPECIAL_TESTS = /FUZZ|CUDA|GPU|PERF|BENCH|SLOW|LONG|EXTRA|INTEGRATION|SYSTEM|SKIP|DISABLE|NO_|G_?TEST|INSTALL/i;

export const cmake: Kind = {
  name: 'CMake',
  isAllOrNothing: true,
  sources: /\.(?:[ch](?:c|h|pp|xx)?|cmake)$/,
  runner: /\bctest\b|\bcmake\b/i,
  commandsIn(folder) {
    const lists = folder.files.filter((file) => /(?:^|\/)CMakeLists\.txt$/.test(file) && !NOT_OURS.test(file));
    const registersTests = (file: string): boolean =>
      /^[ \t]*(?:enable_testing|add_test|\w+_discover_tests|include\s*\(\s*CTest)\b/im.test(folder.read(file));
    if (!folder.has('CMakeLists.txt') || !lists.some(registersTests)) return false;
    const named = [...folder.read('CMakeLists.txt').matchAll(TEST_OPTION)].map(([, name = '']) => name);
    const options = uniq(['BUILD_TESTING', ...named.filter((name) => !SPECIAL_TESTS.test(name))]);
    return {
      setup: 'mkdir -p cmake-build',
      build: `cmake -B cmake-build ${options.map((name) => `-D${name}=ON`).join(' ')} && cmake --build cmake-build --parallel 4`,
      test: 'ctest --test-dir cmake-build --no-tests=error',
    };
  },
};
