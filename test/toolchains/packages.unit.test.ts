import { expect, test } from 'vitest';
import { matcher } from '../../src/support/globs.ts';
import { TOOLCHAINS } from '../../src/toolchains/toolchains.ts';

const ecosystems = await Promise.all(TOOLCHAINS.flatMap(({ ecosystem }) => ecosystem?.() ?? []));
const ecosystemOf = (file) =>
  ecosystems.find(({ ecosystem }) => matcher(Object.keys(ecosystem.readers))(file)).ecosystem;

function read(file, text) {
  const [, reader] = Object.entries(ecosystemOf(file).readers).find(([glob]) => matcher([glob])(file));
  const { packages, registries = [], mayRunScripts = [] } = reader(text, file);
  const described = packages.map(({ name, version, range, isDirect, address, registry, alias, hasInstallScript }) =>
    [
      isDirect && '+',
      name,
      version ?? range,
      address && `from ${address}`,
      registry && `in ${registry}`,
      alias && `as ${alias}`,
      hasInstallScript && '!',
    ]
      .filter(Boolean)
      .join(' '),
  );
  return [...described, ...registries.map((url) => `registry ${url}`), ...mayRunScripts.map((name) => `run ${name}`)];
}

test.each([
  [
    'package.json',
    JSON.stringify({
      dependencies: {
        a: '^1',
        b: 'npm:@s/c@2',
        d: 'user/repo',
        e: 'workspace:*',
        f: 'file:../f',
        g: './g.tgz',
        h: 'catalog:',
      },
      overrides: { a: { '.': '1.2.0', i: '3' } },
      resolutions: { '**/x/@s/j': '4' },
      allowScripts: { 'k@1.0.0': true, l: false },
    }),
    '+ a ^1, + @s/c 2 as b, + d from user/repo, + f from ../f, + g from g.tgz, + h, a 1.2.0, i 3, @s/j 4, run k',
  ],
  [
    'pnpm-workspace.yaml',
    'catalog:\n  a: ^1\noverrides:\n  x>b@<2: ">=2"\nallowBuilds:\n  c: true\nregistry: https://r.test/\n',
    'b >=2, a ^1, registry https://r.test, run c',
  ],
  [
    'package-lock.json',
    JSON.stringify({
      dependencies: {
        a: {
          version: '1.0.0',
          resolved: 'https://r.test/a/-/a-1.0.0.tgz',
          dependencies: { b: { version: 'npm:c@2.0.0' } },
        },
        d: { version: 'github:u/d#1' },
      },
    }),
    'a 1.0.0 in https://r.test, c 2.0.0 as b, d from github:u/d#1',
  ],
  [
    'pnpm-lock.yaml',
    'packages:\n  /@s/a/1.0.0_b@2.0.0:\n    requiresBuild: true\n  /b@2.0.0(c@1.0.0): {}\n',
    '@s/a 1.0.0 !, b 2.0.0',
  ],
  [
    'pnpm-lock.yaml',
    "packages:\n  'a_b@1.0.0':\n    resolution: {tarball: https://r.test/x.tgz}\n",
    'a_b 1.0.0 from https://r.test/x.tgz',
  ],
  [
    'yarn.lock',
    '# yarn lockfile v1\n\n"@s/a@^1.0.0", "@s/a@~1.1":\n  version "1.1.0"\n  resolved "https://registry.yarnpkg.com/@s/a/-/a-1.1.0.tgz"\n  dependencies:\n    b "2"\n\n"b-cjs@npm:b@2", b@2:\n  "version" "2.0.0"\n  "resolved" "https://r.test/b/-/b-2.0.0.tgz"\n',
    '@s/a 1.1.0, b 2.0.0 in https://r.test as b-cjs, b 2.0.0 in https://r.test',
  ],
  [
    'yarn.lock',
    '__metadata:\n  version: 8\n"a@npm:^1":\n  resolution: "a@npm:1.0.0::__archiveUrl=https%3A%2F%2Fr.test%2Fx.tgz"\n"b@u/b":\n  resolution: "b@https://github.com/u/b.git#commit=1"\n"me@workspace:.":\n  resolution: "me@workspace:."\n',
    'a 1.0.0 from https://r.test/x.tgz, b from https://github.com/u/b.git#commit=1',
  ],
  [
    'bun.lock',
    '{ "packages": { "x/@s/a": ["@s/a@1.0.0", "", {}, "sha"], "b": ["b@github:u/b#1", {}], "c": ["c@workspace:c"], }, }',
    '@s/a 1.0.0, b from github:u/b#1',
  ],
  ['.yarnrc.yml', 'npmScopes:\n  s:\n    npmRegistryServer: https://r.test\n', 'registry https://r.test'],
  ['bunfig.toml', '[install]\nregistry = { url = "https://r.test" }\n', 'registry https://r.test'],
  [
    'requirements/dev.txt',
    '-r base.txt\n-i https://pypi.org/simple/\n-f https://r.test\nA_b[x]>=1, <2 ; os_name == "nt"  # why\nc==1 \\\n    --hash=sha256:1\n    # via a-b\n-e ..\n-e git+https://g.test/d#egg=d\ne @ https://g.test/e.zip\n',
    '+ a-b >=1,<2, c ==1, + d from git+https://g.test/d#egg=d, + e from https://g.test/e.zip, registry https://r.test',
  ],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["a>=1", "b", "part"]\n[dependency-groups]\ndev = ["c", { include-group = "x" }]\n[tool.uv.sources]\nb = { git = "https://g.test/b", tag = "v1" }\npart = { workspace = true }\n[tool.poetry.dependencies]\npython = "^3"\nd = { version = "^2", source = "own" }\n[[tool.poetry.source]]\nname = "own"\nurl = "https://r.test"\n',
    '+ a >=1, + c, + b from https://g.test/b#v1, + d ^2 in https://r.test, registry https://r.test',
  ],
  [
    'setup.py',
    'TESTS = ["b[x]>=1"]\nsetup(name="me", install_requires=[\n  "a",  # why\n], extras_require={"test": TESTS, "docs": read("docs.txt")}, keywords=["c"])',
    '+ a, + b >=1',
  ],
  [
    'setup.cfg',
    '[options]\ninstall_requires =\n    a>=1\n[options.extras_require]\ntest = b\n[flake8]\nignore = E1\n',
    '+ a >=1, + b',
  ],
  ['Pipfile', '[packages]\na = "*"\nb = { git = "https://g.test/b" }\n', '+ a *, + b from https://g.test/b'],
  [
    'uv.lock',
    ['a', 'b', 'c']
      .map(
        (name, index) =>
          `[[package]]\nname = "${name}"\nversion = "1"\nsource = { registry = "https://pypi.org/simple" }\n${['sdist = { url = "https://files.pythonhosted.org/x/a-1.tar.gz" }', 'wheels = [{ url = "https://r.test/b-1.whl" }]', 'wheels = [{ url = "https://files.pythonhosted.org/x/z-1.whl" }]'][index]}\n`,
      )
      .join(''),
    'a 1 !, b 1 from https://r.test, c 1 from https://files.pythonhosted.org/x/z-1.whl',
  ],
  [
    'poetry.lock',
    '[[package]]\nname = "A"\nversion = "1"\nfiles = [{ file = "a-1.tar.gz" }]\n[package.source]\ntype = "legacy"\nurl = "https://r.test"\n',
    'a 1 in https://r.test !',
  ],
  [
    'go.mod',
    'module me\nrequire x.test/a v1.0.0\nrequire (\n\tx.test/b v1.1.0 // indirect\n\tx.test/c v1.0.0\n\tx.test/d v0.0.0\n)\nreplace (\n\tx.test/c => y.test/c v2.0.0\n\tx.test/d => ./d\n)\n',
    '+ x.test/a v1.0.0, x.test/b v1.1.0, + x.test/c v2.0.0 from y.test/c',
  ],
  [
    'Cargo.toml',
    '[dependencies]\na = "1"\nb = { package = "c", version = "2", registry = "own" }\nd = { path = "d" }\ne.workspace = true\n[target.\'cfg(unix)\'.dev-dependencies]\nf = "3"\n[patch.crates-io]\na = { git = "https://g.test/a" }\n',
    '+ a 1, + c 2 in own, + f 3, a from https://g.test/a',
  ],
  [
    'Gemfile',
    "source 'https://rubygems.org'\ngemspec\ngem 'a', '~> 1.0', '>= 1.2', require: 'x' # why\ngem \"b\",\n  github: 'u/b', branch: 'dev'\ngem 'c', path: 'c'\nsource 'https://r.test' do\n  gem 'd' if ENV['D']\nend\n",
    '+ a ~> 1.0, >= 1.2, + b from u/b#dev, + d, registry https://r.test',
  ],
  [
    'me.gemspec',
    's.name = "me"\ns.add_runtime_dependency(%q<a>.freeze, [">= 1"])\ns.add_development_dependency "b"\n',
    '+ a >= 1, + b',
  ],
  [
    'Gemfile.lock',
    'GIT\n  remote: https://g.test/a\n  revision: 1f\n  specs:\n    a (1.0)\n      b (>= 1)\n\nGEM\n  remote: https://rubygems.org/\n  specs:\n    b (2.0-x86_64-linux)\n\nDEPENDENCIES\n  a!\n',
    '+ a 1.0 from https://g.test/a#1f, b 2.0',
  ],
])('%s is read', (file, text, expected) => {
  expect(read(file, text).join(', ')).toBe(expected);
});

test.each([
  ['yarn.lock', '<<<<<<< HEAD\na@1:\n  version "1.0.0"\n=======\n>>>>>>> b\n'],
  ['bun.lock', '{ "packages": { '],
  ['go.mod', 'require x.test/a\n'],
  ['requirements.txt', 'a >> 1'],
  ['Gemfile.lock', 'hello'],
  ['Gemfile', '%w[a b].each { |name| gem name }\n'],
])('a %s that cannot be read is not taken for an empty one', (file, text) => {
  expect(() => read(file, text)).toThrow();
});

test.each([
  ['package.json', 'latest', '2.0.0', '2.0.0-rc.1'],
  ['pyproject.toml', '~=1.4', '1.9', '2.0'],
  ['pyproject.toml', '^1.4', '1.9', '2.0'],
  ['pyproject.toml', '1.4', '1.4.0', '1.5'],
  ['Cargo.toml', '1.4', '1.9.0', '2.0.0'],
  ['Cargo.toml', '>=1, <1.5', '1.4.0', '1.5.0'],
  ['Gemfile', '~> 1.4', '1.9', '2.0'],
  ['Gemfile', '~> 1.4.2, >= 1.4.3', '1.4.9', '1.5.0'],
])('in a %s, %s allows %s and not %s', (file, range, ...versions) => {
  expect(versions.map((version) => ecosystemOf(file).satisfies(version, range))).toEqual([true, false]);
});
