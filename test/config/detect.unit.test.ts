import { describe, expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/schema.ts';
import { suitesFor } from '../../src/project/suites.ts';
import { Folder } from '../../src/toolchains/kind.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

function suitesIn(files, settings = {}) {
  const dir = scratchDir();
  writeFiles(dir, files);
  const parsed = settingsSchema.pick({ setup: true, gates: true, suites: true }).parse({ gates: {}, ...settings });
  return suitesFor(new Folder(dir, Object.keys(files)), parsed);
}

const namesIn = (files, settings) => suitesIn(files, settings).map(({ name }) => name);
const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]));
const manifest = (fields) => ({ 'package.json': JSON.stringify(fields) });
const node = (more = {}) => ({ 'package.json': '\uFEFF{ "scripts": { "test": "mocha", "lint": "biome" } }', ...more });
const python = (pyproject = '[project]\nname = "a"', more = {}) => ({
  'pyproject.toml': pyproject,
  'tests/test_a.py': '',
  ...more,
});
const GO = { 'go.mod': '', 'a.go': '' };
const CMAKE = { 'CMakeLists.txt': 'option(A_BUILD_TESTS "" OFF)\noption(A_CUDA_TESTS "" OFF)\nenable_testing()\n' };
const GROUPS = '[dependency-groups]\ndocs = ["sphinx"]\ntests = ["pytest"]\n';
const containing = (text) => expect.stringContaining(text);

test.each([
  ['Go', GO, { setup: 'go mod download', lint: 'go vet ./...', test: 'go test ./...' }],
  ['Node', node({ 'package-lock.json': '' }), { setup: 'npm ci', lint: 'npm run lint', test: 'npm run test' }],
  ['Node', node(), { setup: 'npm install --no-package-lock' }],
  ['Node', node({ 'pnpm-lock.yaml': '' }), { setup: 'pnpm install --frozen-lockfile', test: 'pnpm run test' }],
  ['Node', node({ 'yarn.lock': '', '.yarnrc.yml': '' }), { setup: 'yarn install --immutable' }],
  ['Node', node({ 'bun.lock': '' }), { test: 'bun run test' }],
  ['Python', { 'pyproject.toml': '', 'uv.lock': 'name = "pytest"' }, { test: 'uv run --no-sync python -m pytest' }],
  ['Python', python(GROUPS, { 'uv.lock': '' }), { setup: 'uv sync --locked --all-extras --group tests' }],
  ['Python', python(GROUPS), { setup: expect.stringMatching(/'pip>=25.1' && .* --group tests pytest$/) }],
  ['Python', python('[dependency-groups]\nci = ["pytest-cov"]\ndev = []'), { setup: containing('--group ci ') }],
  [
    'Python',
    python('[tool.poetry.group.test.dependencies]\npytest = "*"\nfreezegun = "*"'),
    { setup: expect.stringMatching(/poetry install --all-extras --with test; else .* freezegun pytest; fi/) },
  ],
  [
    'Python',
    { 'pyproject.toml': '[project]' },
    { setup: expect.stringMatching(/venv .venv .* -e /), test: 'python3 -m pytest' },
  ],
  ['Python', { 'package.json': '{}', 'requirements.txt': '' }, { setup: containing('-r requirements.txt') }],
  ['Python', { 'manage.py': '', 'requirements.txt': 'django', 'app/tests.py': '' }, { test: 'python3 manage.py test' }],
  ['Rust', { 'Cargo.toml': '' }, { test: 'cargo test --workspace' }],
  ['Maven', { 'pom.xml': '', mvnw: '', 'build.gradle': '' }, { test: './mvnw --batch-mode verify' }],
  ['Gradle', { 'build.gradle.kts': '' }, { test: 'gradle --no-daemon check' }],
  [
    'Make',
    { 'package.json': '{}', Makefile: 'test := x\ncheck: all\n' },
    { setup: 'npm install --no-package-lock', test: 'make check' },
  ],
  ['Make', { 'requirements.txt': 'sphinx', Makefile: 'test:\n\t./check\n' }, { test: 'make test' }],
  ['CMake', CMAKE, { build: containing('-DBUILD_TESTING=ON -DA_BUILD_TESTS=ON &&'), test: containing('ctest') }],
  ['Ruby', { Gemfile: '', 'spec/a_spec.rb': '' }, { setup: containing('bundle install'), test: 'bundle exec rspec' }],
  ['Ruby', { Rakefile: 'Rake::TestTask.new', 'test/test_a.rb': '' }, { setup: undefined, test: 'rake test' }],
  [
    'bats',
    { 'test/a.bats': '', 'test/fixtures/b.bats': '', 'test/unit/c.bats': '' },
    { test: 'bats --tap test test/unit' },
  ],
  ['bats', { 'test/a.bats': '', 'test/libs/bats': '' }, { test: 'test/libs/bats/bin/bats --tap test' }],
])('%s from %j', (kind, files, commands) => {
  expect(suitesIn(files)).toMatchObject([{ kind, commands, dir: '.', isOptional: false }]);
});

test("npm's placeholder is no test command", () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  expect(suitesIn(manifest({ scripts }))[0].commands.test).toBeUndefined();
});

describe('several suites', () => {
  test.each([
    ['side by side', { ...node(), ...python() }, ['Node', 'Python']],
    ['Python without tests', node({ 'requirements.txt': '' }), ['Node']],
    [
      "one that the other's script runs",
      { ...manifest({ scripts: { test: 'npm run py', py: 'pytest' } }), ...python() },
      ['Node'],
    ],
    [
      'in folders',
      { ...under('api', python()), ...under('web', node()), ...manifest({}) },
      ['Python in api', 'Node in web'],
    ],
    [
      'a folder that the root tests',
      { Makefile: 'test: web\nweb:\n\tcd web && npm test\n', ...under('web', node()) },
      ['Make'],
    ],
    [
      'a folder that the root only builds',
      { Makefile: 'test:\n\tcd web && npm run build\n', ...under('web', node()) },
      ['Make', 'Node in web'],
    ],
    ['a nested Go module', { ...GO, ...under('tools', GO) }, ['Go', 'Go in tools']],
    ['Maven modules', { 'pom.xml': '', 'core/pom.xml': '' }, ['Maven']],
    [
      "crates in and out of Cargo's workspace",
      {
        'Cargo.toml': '[workspace]\nmembers = ["a"]\ndefault-members = ["a"]\nexclude = ["b", "a-z"]',
        'a/Cargo.toml': '',
        'b/Cargo.toml': '',
      },
      ['Rust', 'Rust in b'],
    ],
    ['CMake beside a smoke test', { ...CMAKE, Makefile: 'test: demo\n\t./demo\n' }, ['Make', 'CMake']],
    ['CMake behind a Makefile', { ...CMAKE, Makefile: 'test:\n\tctest --test-dir build\n' }, ['Make']],
    ['a Makefile that wraps Go', { ...GO, Makefile: 'test:\n\tgo test ./...\n' }, ['Go']],
  ])('%s', (_, files, names) => {
    expect(namesIn(files)).toEqual(names);
  });

  test.each([
    'examples/a',
    'test/fixtures/a',
    'vendor/a',
    'third_party/a',
    '.github/actions/a',
    'docs',
    'src/__fixtures__/a',
  ])('a project in %s is none of ours', (dir) => {
    expect(namesIn({ ...GO, ...under(dir, node()) })).toEqual(['Go']);
  });

  test('only what detection adds to the main suite is optional', () => {
    const optional = (files) => suitesIn(files).map(({ isOptional }) => isOptional);
    expect(optional({ ...node(), ...python() })).toEqual([false, true]);
    expect(optional(under('backend', node()))).toEqual([false]);
  });
});

describe('a Node workspace', () => {
  const members = {
    ...under(
      'packages/app',
      manifest({ name: 'app', dependencies: { lib: '*' }, scripts: { build: 'tsc', test: 'mocha' } }),
    ),
    ...under('packages/lib', manifest({ name: 'lib', scripts: { build: 'tsc', test: 'mocha' } })),
    ...under('packages/types', manifest({ name: 'types' })),
  };
  const workspaces = ['packages/*'];

  test('installs once, builds in order, and tests each member', () => {
    expect(suitesIn({ ...manifest({ workspaces }), ...members }).map(({ dir, commands }) => [dir, commands])).toEqual([
      [
        '.',
        {
          setup: 'npm install --no-package-lock',
          build: 'npm run build --workspace packages/lib && npm run build --workspace packages/app',
        },
      ],
      ['packages/app', { test: 'npm run test' }],
      ['packages/lib', { test: 'npm run test' }],
    ]);
  });

  test("members use the root's package manager", () => {
    const files = { ...manifest({}), 'pnpm-workspace.yaml': 'packages: ["packages/*"]', ...members };
    expect(suitesIn(files).map(({ commands }) => commands.test ?? commands.build)).toEqual([
      'pnpm --recursive run build',
      'pnpm run test',
      'pnpm run test',
    ]);
  });

  test('a root script that hands on to the members stands for them, and another does not', () => {
    const namesWith = (script) => namesIn({ ...manifest({ workspaces, scripts: { test: script } }), ...members });
    expect(namesWith('npm test --workspaces')).toEqual(['Node']);
    expect(namesWith('node scripts/check.js')).toEqual(['Node', 'Node in packages/app', 'Node in packages/lib']);
  });
});

test.each([
  [{ scripts: { test: 'x' } }, '', true],
  [{ scripts: { test: 'x', postinstall: 'generate' } }, '', false],
  [{ scripts: { test: 'x' }, dependencies: { a: '1' } }, '{ "lockfileVersion": 3 }', true],
  [{ scripts: { test: 'x' }, dependencies: { a: '1' } }, '{ "lockfileVersion": 3, "hasInstallScript": true }', false],
  [{ scripts: { test: 'x' }, dependencies: { a: '1' } }, '{ "lockfileVersion": 1 }', false],
  [{ scripts: { test: 'x' }, packageManager: 'pnpm@10.1.0' }, '', true],
  [{ scripts: { test: 'x' }, packageManager: 'pnpm@10.1.0', pnpm: { onlyBuiltDependencies: ['a'] } }, '', false],
  [{ scripts: { test: 'x' }, packageManager: 'pnpm@9.1.0' }, '', false],
])('whether installing %j with the lockfile %s only fetches', (fields, lockfile, setupOnlyFetches) => {
  expect(suitesIn({ ...manifest(fields), 'package-lock.json': lockfile })).toMatchObject([{ setupOnlyFetches }]);
});

describe('settings', () => {
  const BOTH = { ...GO, ...under('web', node()) };

  test('override one command at a time, and a test command stands for every suite', () => {
    const suites = suitesIn(BOTH, { setup: false, gates: { test: 'make test', lint: false } });
    expect(suites.map(({ commands }) => commands)).toEqual([
      { setup: '', build: 'go build -o /dev/null ./...', lint: '', test: 'make test' },
    ]);
  });

  test('a test command gets no setup or build from a kind that only its own tests need', () => {
    expect(suitesIn({ ...CMAKE, Gemfile: '' }, { gates: { test: './check' } })[0].commands).toEqual({
      test: './check',
    });
  });

  test('false turns a step off everywhere, and a command is for the root', () => {
    const suites = suitesIn(BOTH, { setup: 'make deps', gates: { lint: false } });
    expect(suites.map(({ commands: { setup, lint } }) => [setup, lint])).toEqual([
      ['make deps', ''],
      ['npm install --no-package-lock', ''],
    ]);
  });

  test('listed suites take the place of detected ones, and none is optional', () => {
    const listed = [
      { dir: './web/', gates: { lint: false } },
      { kind: 'Python', paths: 'schema/**' },
    ];
    expect(suitesIn({ ...BOTH, ...python() }, { suites: listed })).toMatchObject([
      { dir: 'web', commands: { lint: '', test: 'npm run test' }, isOptional: false },
      { dir: '.', kind: 'Python', paths: ['schema/**'], isOptional: false },
    ]);
  });

  test('a listed folder must exist, inside the repository', () => {
    expect(() => suitesIn(BOTH, { suites: [{ dir: 'wbe' }] })).toThrow('names wbe, which has no committed files');
    expect(() => suitesIn(BOTH, { suites: [{ dir: '../web' }] })).toThrow('inside the repository');
  });
});
