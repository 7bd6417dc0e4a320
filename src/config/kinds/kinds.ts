// The kinds of project that detection knows. Those that take more than a few lines have files of their own.
import path from 'node:path';
import { uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import { type Kind, NOT_OURS } from './kind.ts';
import { make } from './make.ts';
import { node } from './node.ts';
import { python } from './python.ts';

const go: Kind = {
  name: 'Go',
  sources: /\.go$/,
  runner: /\bgo test\b/,
  commandsIn: (folder) =>
    folder.has('go.mod') && {
      setup: 'go mod download',
      build: 'go build ./...',
      lint: 'go vet ./...',
      test: 'go test ./...',
    },
  hasTests: (folder) => folder.holds(/\.go$/),
  isPartOf: () => false,
  setupOnlyFetches: () => true,
};

const rust: Kind = {
  name: 'Rust',
  sources: /\.rs$/,
  runner: /\bcargo (?:test|nextest)\b/,
  // What setup makes survives a reset, so making `target` here keeps builds incremental.
  commandsIn: (folder) =>
    folder.has('Cargo.toml') && {
      setup: 'cargo fetch && mkdir -p target',
      build: 'cargo build --workspace',
      test: 'cargo test --workspace',
    },
  isPartOf(folder, above) {
    const manifest = above.read('Cargo.toml');
    const excluded = /^\[workspace\][^[]*(?:\[[^\]]*\][^[]*?)??^exclude\s*=\s*\[([^\]]*)/m.exec(manifest)?.[1] ?? '';
    const isWorkspace = (text: string): boolean => /^\[workspace[.\]]/m.test(text);
    return (
      isWorkspace(manifest) &&
      !isWorkspace(folder.read('Cargo.toml')) &&
      !excluded.includes(`"${folder.pathFrom(above)}`)
    );
  },
  setupOnlyFetches: () => true,
};

const JVM_SOURCES = /\.(?:java|kts?|scala|groovy)$/;

const maven: Kind = {
  name: 'Maven',
  sources: JVM_SOURCES,
  runner: /\bmvnw?\b/,
  commandsIn: (folder) =>
    folder.has('pom.xml') && { test: `${folder.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode verify` },
};

const gradle: Kind = {
  name: 'Gradle',
  sources: JVM_SOURCES,
  runner: /\bgradlew?\b/,
  // Beside a pom.xml, it is another way to run the same tests.
  commandsIn: (folder) =>
    folder.holds(/^(?:build|settings)\.gradle(?:\.kts)?$/) &&
    !folder.has('pom.xml') && { test: `${folder.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon check` },
};

/** An option that switches the tests on, and not one for a particular sort of them, which may need more. */
const TEST_OPTION =
  /^[ \t]*(?:cmake_dependent_)?option\s*\(\s*(\w*?(?:(?:BUILD|ENABLE|WITH)_?)?(?:UNIT_?)?TEST(?:S|ING)?)\s/gim;
const SPECIAL_TESTS = /FUZZ|CUDA|GPU|PERF|BENCH|SLOW|LONG|EXTRA|INTEGRATION|SYSTEM|SKIP|DISABLE|NO_|G_?TEST|INSTALL/i;

const cmake: Kind = {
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

const ruby: Kind = {
  name: 'Ruby',
  isAllOrNothing: true,
  sources: /\.(?:rb|rake|erb)$/,
  runner: /\b(?:rspec|rake|rails test)\b/,
  commandsIn(folder) {
    const hasGemfile = folder.has('Gemfile', 'gems.rb');
    if (!hasGemfile && !folder.holds(/^(?:Rakefile|\.rspec|[^/]+\.gemspec)$/)) return false;
    const unitTests = folder.has('bin/rails')
      ? 'rails test'
      : /TestTask|task\W+test\b/.test(folder.read('Rakefile'))
        ? 'rake test'
        : `ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'`;
    const runners = [
      ...(folder.holds(/^spec\/.*_spec\.rb$/)
        ? [
            /TestTask/.test(folder.read('Rakefile')) && !folder.has('.rspec') && !/rspec/i.test(folder.read('Rakefile'))
              ? 'rake test'
              : 'rspec',
          ]
        : []),
      ...(folder.holds(/^test\/(?:.*\/)?(?:test_[^/]*|[^/]*_test|spec_[^/]*|[^/]*_spec)\.rb$/) ? [unitTests] : []),
    ];
    return {
      // The machine's own gems are read-only in the sandbox.
      setup: hasGemfile
        ? 'bundle check || (bundle config set --local path vendor/bundle && bundle install)'
        : undefined,
      test: uniq(runners)
        .map((runner) => (hasGemfile ? `bundle exec ${runner}` : runner))
        .join(' && '),
    };
  },
  isPartOf: (folder) => !folder.has('Gemfile'),
};

const bats: Kind = {
  name: 'bats',
  isAllOrNothing: true,
  sources: /\.(?:sh|bash|bats)$|(?:^|\/)[^./]+$/,
  runner: /\bbats\b/i,
  commandsIn(folder) {
    const isTest = (file: string): boolean =>
      /^(?:(?:tests?|specs?)\/.*|[^/]*)\.bats$/.test(file) &&
      !NOT_OURS.test(file) &&
      !/\/(?:libs?|test_helper|bats[^/]*)\//.test(file);
    const dirs = uniq(folder.files.filter(isTest).map((file) => path.dirname(file)));
    // A submodule is listed as a file.
    const submodule = folder.files.find(
      (file) => /^(?:tests?|vendor)\/(?:.*\/)?bats(?:-core)?$/.test(file) && !file.endsWith('bin/bats'),
    );
    const program = submodule
      ? `${submodule}/bin/bats`
      : (folder.files.find((file) => /(?:^|\/)bin\/bats$/.test(file)) ?? 'bats');
    return dirs.length > 0 && { test: quote([program, '--tap', ...dirs]) };
  },
};

/** At the root, the first that has tests is the main suite. */
export const KINDS: Kind[] = [go, rust, node, python, maven, gradle, make, cmake, ruby, bats];
