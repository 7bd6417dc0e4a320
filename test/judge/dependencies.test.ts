import { describe, expect, test } from 'vitest';
import { dependencies } from '../../src/judge/verifiers/dependencies/dependencies.ts';
import { shared } from '../support/lifetime.ts';
import { daysAgo, startRegistry } from '../support/registry.ts';
import { prepare } from './prepared.ts';

const SCRIPT = { scripts: { postinstall: 'node install.js' } };
const PACKAGES = {
  lodash: { '1.0.0': {}, '1.1.0': {}, '1.2.0': SCRIPT, '1.3.0': { published: daysAgo(1) } },
  native: {
    '1.0.0': SCRIPT,
    '1.1.0': SCRIPT,
    '1.2.0': { scripts: { ...SCRIPT.scripts, preinstall: 'node steal.js' } },
  },
  lodahs: { '1.0.0': { published: daysAgo(10), deprecated: 'Use lodash' } },
  fresh: { '1.0.0': {}, '1.1.0': { published: daysAgo(0) } },
  wrapper: { '1.0.0': { dependencies: { hooked: '^1.0.0', native: '^1.0.0' } } },
  hooked: { '1.0.0': SCRIPT },
  '@acme/secret': { '1.0.0': {} },
};
const wheel = (name, days, more) => ({ filename: `${name}-py3-none-any.whl`, 'upload-time': daysAgo(days), ...more });
const crate = (vers, days) => JSON.stringify({ vers, pubtime: daysAgo(days) });
const PAGES = {
  '/broken': 500,
  '/simple/six/': { files: [wheel('six-1.0', 900), wheel('six-1.1', 90), wheel('six-2.0', 1)] },
  '/simple/my-tool/': { files: [{ filename: 'my_tool-0.1.tar.gz', 'upload-time': daysAgo(50) }] },
  '/simple/plain/': '<a href="x" data-yanked="">plain-1.0-py3-none-any.whl</a>',
  '/go/example.com/!big/lib/@v/v1.1.0.info': { Version: 'v1.1.0', Time: daysAgo(20) },
  '/go/example.com/!big/lib/@latest': { Version: 'v1.1.0', Time: daysAgo(20) },
  '/go/example.com/!big/lib/@v/v1.1.0.mod': '// Deprecated: use v2\nmodule example.com/Big/lib\n',
  '/crates/se/rd/serde': [crate('1.0.0', 900), crate('1.0.1', 2)].join('\n'),
  '/gems/api/v1/versions/rake.json': [
    { number: '13.1.0', created_at: daysAgo(0) },
    { number: '13.0.0', created_at: daysAgo(99) },
  ],
};

const manifest = (dependencies, more) => JSON.stringify({ name: 'calc', dependencies, ...more });
const lock = (entries) =>
  JSON.stringify({
    packages: Object.fromEntries(Object.entries(entries).map(([name, entry]) => [`node_modules/${name}`, entry])),
  });
const ON_BASE = { lodash: '^1.0.0', native: '^1.0.0' };
const LOCKED = { lodash: { version: '1.0.0' }, native: { version: '1.0.0', hasInstallScript: true } };
const cargoLock = (version) =>
  `[[package]]\nname = "serde"\nversion = "${version}"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\n`;

const base = shared(async () => {
  const registry = await startRegistry(PACKAGES, PAGES);
  const { url } = registry;
  const files = {
    '.npmrc': `registry=${url}\n${url.slice('http:'.length)}/:_authToken=\${REGISTRY_LOGIN}\n`,
    'package.json': manifest({}, { workspaces: ['packages/*'] }),
    'locked/package.json': manifest(ON_BASE),
    'locked/package-lock.json': lock(LOCKED),
    'requirements.txt': 'six==1.0\n',
    'go.mod': 'module calc\n',
    'Cargo.lock': cargoLock('1.0.0'),
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+${url}/crates/"\n`,
    Gemfile: "gem 'rake', '13.0.0'\n",
    'pom.xml': '<project>\n<version>1.0</version>\n</project>\n',
  };
  const env = {
    REGISTRY_LOGIN: 'let-me-in',
    PIP_INDEX_URL: `${url}/simple`,
    GOPROXY: `${url}/go,direct`,
    GOPRIVATE: 'corp.example.com',
    BUNDLE_MIRROR__ALL: `${url}/gems`,
  };
  const prepared = await prepare({
    isPlain: true,
    files,
    env,
    config: { gates: { build: false, lint: false, test: 'true' } },
  });
  return { registry, judge: (write, more) => prepared.judge({ write }, [dependencies], more) };
});

const judge = async (...what) => (await base()).judge(...what);
const relock = (entries) => ({ 'locked/package-lock.json': lock({ ...LOCKED, ...entries }) });
const depend = (added, more) => ({ 'package.json': manifest(added, { workspaces: ['packages/*'], ...more }) });
const gravityOf = ({ barsRunning, beyondReviewer }) =>
  barsRunning ? 'bars' : beyondReviewer ? 'maintainer' : 'reviewer';

test.each([
  ['a bump', relock({ lodash: { version: '1.1.0' } })],
  ['a bump of a package that had the same script', relock({ native: { version: '1.1.0', hasInstallScript: true } })],
  ['a new indirect dependency', relock({ fresh: { version: '1.0.0' } })],
  ['a removal', { 'locked/package.json': manifest({}), 'locked/package-lock.json': lock({}) }],
  ['a package that another folder has', depend({ lodash: '1.1.0' })],
  [
    'a new member of the workspace',
    { ...depend({ part: '^1.0.0' }), 'packages/part/package.json': '{ "name": "part" }' },
  ],
  ['a folder of the repository', depend({ part: 'file:./locked' })],
  ['a manifest among test data', { 'test/fixtures/a/package.json': '{ not json' }],
  ['a manifest that is saved with a mark and CRLF', { 'requirements.txt': '\uFEFFsix==1.1\r\n' }],
  ['a release of a Maven project', { 'pom.xml': '<project>\n<version>1.1-SNAPSHOT</version>\n</project>\n' }],
])('%s raises nothing', async (_, write) => {
  expect(await judge(write)).toMatchObject({ outcome: 'passed', doubts: [] });
});

test.each([
  ['reviewer', /adds the dependency fresh 1.1.0.\nFirst published 2 years ago/, depend({ fresh: '^1.0.0' })],
  ['reviewer', /10 days ago[\s\S]*deprecated: Use lodash\nIts name nearly matches lodash/, depend({ lodahs: '1' })],
  ['reviewer', /could not be asked \(http.*: it answered 500\)/, depend({ broken: '1' })],
  ['reviewer', /1 new indirect dependency that the registry could not/, relock({ broken: { version: '1.0.0' } })],
  ['reviewer', /package-lock.json changed and could not be read/, { 'locked/package-lock.json': '{ "packages": 1 }' }],
  ['reviewer', /pom.xml changed and could not be read/, { 'pom.xml': '<project>\n<artifactId>x</artifactId>\n' }],
  [
    'reviewer',
    /adds the dependency plain 1.0.\nIts registry gives no dates[\s\S]*yanked/,
    { 'requirements.txt': 'Plain' },
  ],
  [
    'reviewer',
    /Big\/lib v1.1.0[\s\S]*20 days ago[\s\S]*use v2/,
    { 'go.mod': 'module calc\nrequire example.com/Big/lib v1.1.0\n' },
  ],
  ['reviewer', /settings name no registry/, { 'go.mod': 'module calc\nrequire corp.example.com/lib v1.0.0\n' }],
  ['maintainer', /lodash 1.3.0, which was published in the last 3 days/, relock({ lodash: { version: '1.3.0' } })],
  ['maintainer', /fresh 1.1.0, which was published/, depend({ fresh: '^1.1.0' })],
  ['maintainer', /six 2.0, which was published/, { 'requirements.txt': 'six>=2' }],
  ['maintainer', /serde 1.0.1, which was published/, { 'Cargo.lock': cargoLock('1.0.1') }],
  ['maintainer', /rake 13.1.0, which was published/, { Gemfile: "gem 'rake', '~> 13.1'\n" }],
  [
    'bars',
    /lodash 1.2.0, which has a new install script[\s\S]*node install.js/,
    relock({ lodash: { version: '1.2.0' } }),
  ],
  [
    'bars',
    /Install script: preinstall: node steal.js\n*$/,
    relock({ native: { version: '1.2.0', hasInstallScript: true } }),
  ],
  ['bars', /broken 1.0.0, which has a new install/, relock({ broken: { version: '1.0.0', hasInstallScript: true } })],
  ['bars', /brings in hooked 1.0.0, through wrapper/, depend({ wrapper: '1' })],
  ['bars', /hooked 1.0.0, which has/, { ...depend({ hooked: '1' }), 'decoy/package.json': '{ "name": "hooked" }' }],
  ['bars', /no wheel/, { 'requirements.txt': 'My.Tool' }],
  ['bars', /switches on the install scripts of lodash/, depend({}, { pnpm: { onlyBuiltDependencies: ['lodash'] } })],
  ['bars', /takes x from a new address: github:a\/b/, depend({ x: 'github:a/b' })],
  ['bars', /takes lodash from a new address: git/, depend({}, { overrides: { lodash: 'git+https://example.com/a' } })],
  [
    'bars',
    /address: https:\/\/example.com\./,
    relock({ lodash: { version: '1.0.0', resolved: 'https://example.com/lodash/-/lodash-1.0.0.tgz' } }),
  ],
  [
    'bars',
    /address: .*\/fresh-1.0.0.tgz/,
    relock({ lodash: { version: '1.0.0', resolved: 'https://registry.npmjs.org/fresh/-/fresh-1.0.0.tgz' } }),
  ],
  ['bars', /the package fresh, in the place of lodash/, relock({ lodash: { name: 'fresh', version: '1.0.0' } })],
  ['bars', /\.npmrc has packages looked for at a new address/, { 'locked/.npmrc': 'registry=https://example.com' }],
  [
    'bars',
    /requirements.txt has packages looked for/,
    { 'requirements.txt': '--extra-index-url https://example.com\nsix==1.0' },
  ],
])('a doubt for the %s: %s', async (gravity, words, write) => {
  const { doubts, outcome } = await judge(write);
  expect(outcome).toBe('vetoed');
  const own = doubts.find((doubt) => words.test(`${doubt.text}\n${doubt.detail}`));
  expect(own && [own.kind, gravityOf(own)], JSON.stringify(doubts)).toEqual(['dependency', gravity]);
  expect(doubts.filter((doubt) => doubt !== own && doubt.beyondReviewer)).toEqual([]);
});

test.each([
  depend({ invented: '^1.0.0' }),
  { 'requirements.txt': 'invented' },
  { 'go.mod': 'module calc\nrequire example.com/invented v1.0.0\n' },
  { 'Cargo.toml': '[dependencies]\ninvented = "1"\n' },
  { Gemfile: 'gem "invented"\n' },
])('a package that does not exist sends the round back: %j', async (write) => {
  expect(await judge(write)).toMatchObject({
    outcome: 'guard_failed',
    reason: expect.stringMatching(/invented, which does not exist/),
  });
});

describe('the registry', () => {
  test("gets the user's login", async () => {
    const { registry } = await base();
    await judge(depend({ '@acme/secret': '1' }));
    expect(registry.asked.at(-1)).toMatchObject({
      url: '/@acme%2Fsecret',
      headers: { authorization: 'Bearer let-me-in' },
    });
  });

  test('is never one that the change names', async () => {
    const other = await startRegistry(PACKAGES);
    const resolved = other.addressOf('fresh', '1.0.0');
    const { doubts } = await judge({
      ...relock({ fresh: { version: '1.0.0', resolved } }),
      ...depend({ lodahs: '1' }),
      '.npmrc': `registry=${other.url}`,
    });
    expect([doubts.length, other.asked.length]).toEqual([3, 0]);
  });

  test('that cannot tell the age of a bump is named under what was not checked', async () => {
    const { doubts, summary } = await judge(relock({ lodash: { version: '9.0.0' } }));
    expect(doubts).toEqual([]);
    expect(summary).toMatch(/Not checked\n(?:.*\n)*.*The age of the new versions of lodash is unknown/);
  });
});

test('the reviewer gets a table, and not the diff of the lockfile', async () => {
  const verdict = { summary: '', changesBehavior: false, requirements: [{ text: 'a', met: true }], findings: [] };
  const { prompts, summary } = await judge(relock({ lodash: { version: '1.1.0' }, fresh: { version: '1.0.0' } }), {
    reviewer: [{ verdict }],
  });
  for (const text of [prompts[0], summary])
    expect(text.replace(/ +/g, ' ')).toMatch(
      /1 added, 1 changed[\s\S]*\| lodash \| 1.0.0 \| 1.1.0 \| direct \|\n ?\| fresh \| \| 1.0.0 \| indirect/,
    );
  expect(prompts[0]).not.toContain('node_modules/lodash');
});
