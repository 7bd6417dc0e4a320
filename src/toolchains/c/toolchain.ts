import type { Toolchain } from '../toolchain.ts';
import { cmake } from './cmake.ts';
import { ctest } from './ctest.ts';
import { make } from './make.ts';
import { cSyntax } from './syntax.ts';

export const cToolchain: Toolchain = {
  kinds: [make, cmake],
  manifests: /(?:^|\/)(?:CMakeLists\.txt|(?:GNUm|M|m)akefile)$/,
  runners: [ctest],
  languages: [
    { name: 'C', marks: '.c .h', syntax: cSyntax },
    { name: 'C++', marks: '.cc .cpp .cxx .hh .hpp .hxx .cu' },
  ],
  files: {
    tests: ['**/{test,test_*,*_test}.{c,cc,cpp}'],
    runnerSettings: ['**/CTestCustom.cmake'],
    lintSettings: ['**/{.clang-tidy,.clang-format}'],
    buildFiles: ['**/CMakeLists.txt'],
  },
  variables: `CMAKE_* CTEST_* CCACHE_* CPM_SOURCE_CACHE VCPKG_ROOT
    CC CXX AR {C,CXX,CPP,LD}FLAGS CPATH {LD_,DYLD_,}LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR`,
  pathVariables: `CMAKE_{PREFIX_PATH,TOOLCHAIN_FILE} VCPKG_ROOT
    CC CXX AR CPATH {LD_,DYLD_,}LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR`,
  cacheVariables: { CCACHE_DIR: 'ccache', CPM_SOURCE_CACHE: 'cpm' },
};
