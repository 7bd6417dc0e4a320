import { execa } from 'execa';
import { expect, test } from 'vitest';
import { Registries } from '../../src/sandbox/registries.ts';
import { knownSecrets, mask } from '../../src/support/mask.ts';
import { TOOLCHAINS } from '../../src/toolchains/toolchains.ts';
import { approve, check, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld, scratchDir, writeFiles } from '../support/world.ts';
import { sandboxed, serve } from './sandboxed.ts';

const HOST = 'private.example.test';

async function provisions(home, env = {}, files = {}) {
  const world = await createWorld({ files });
  writeFiles(world.env.HOME, home);
  Object.assign(world.env, env);
  const registries = new Registries(world.project());
  const [setup, others] = [TOOLCHAINS, []].map((loggedIn) => JSON.stringify(registries.provide(loggedIn, '/cache')));
  return { registries, setup, others };
}

test.each([
  ['npm', { '.npmrc': `@acme:registry=https://${HOST}/\r\n//${HOST}/:_authToken=SECRET\r\n` }],
  [
    'npm, by a variable',
    { '.npmrc': `registry=https://${HOST}/\n//${HOST}/:_authToken=\${ACME}\n` },
    { ACME: 'SECRET' },
  ],
  [
    'Yarn',
    { '.yarnrc.yml': `npmScopes:\n  acme:\n    npmRegistryServer: https://${HOST}\n    npmAuthToken: SECRET\n` },
  ],
  ['Bun', { '.bunfig.toml': `[install]\nregistry = { url = "https://${HOST}", token = "SECRET" }\n` }],
  ['pip', { '.config/pip/pip.conf': `[global]\nextra-index-url =\n  https://me:SECRET@${HOST}/simple\n` }],
  ['pip, by a variable', {}, { PIP_INDEX_URL: `https://me:SECRET@${HOST}/simple` }],
  [
    'pip, by .netrc',
    { '.netrc': `machine ${HOST}\n  login me\n  password SECRET\n` },
    { PIP_INDEX_URL: `https://${HOST}` },
  ],
  [
    'uv',
    { '.config/uv/uv.toml': `[[index]]\nname = "acme"\nurl = "https://${HOST}"\n` },
    { UV_INDEX_ACME_PASSWORD: 'SECRET' },
  ],
  ['Go', { '.config/go/env': `GOPROXY=https://me:SECRET@${HOST},direct\n` }],
  [
    'Cargo',
    {
      '.cargo/config.toml': `registries.acme.index = "sparse+https://${HOST}/"\n`,
      '.cargo/credentials.toml': '[registries.acme]\ntoken = "SECRET"\n',
    },
  ],
  [
    'Maven',
    {
      '.m2/settings.xml': `<settings><server><password>SECRET</password></server><mirror><url>https://${HOST}/m2</url></mirror></settings>`,
    },
  ],
  ['Gradle', { '.gradle/gradle.properties': `repoUrl=https://${HOST}\nrepoPass=SECRET\n` }],
  ['Bundler', { '.bundle/config': `BUNDLE_MIRROR__ALL: "https://${HOST}"\nBUNDLE_PRIVATE__EXAMPLE__TEST: "SECRET"\n` }],
])(
  "%s: the registry is open, and its login is setup's alone, masked and a secret in the scan",
  async (name, home, env = {}) => {
    const secret = `dummy-login-of-${name.replace(/\W/g, '')}`;
    const filled = (texts) => JSON.parse(JSON.stringify(texts).replaceAll('SECRET', secret));
    const { registries, setup, others } = await provisions(filled(home), filled(env));
    expect(registries.hosts).toEqual([HOST]);
    expect(setup).toContain(secret);
    expect(others).not.toContain(secret);
    expect([mask(secret), knownSecrets().includes(secret)]).toEqual(['***', true]);
  },
);

test("logins that are for publishing, or a forge's, do not reach setup", async () => {
  const { setup } = await provisions(
    {
      '.npmrc': `//registry.npmjs.org/:_authToken=KEPT-BACK\n//${HOST}/:_authToken=\${GITHUB_TOKEN}\n`,
      '.cargo/credentials.toml': '[registry]\ntoken = "KEPT-BACK"\n',
      '.netrc': 'machine github.com login me password KEPT-BACK\ndefault login me password KEPT-BACK\n',
      '.gradle/gradle.properties': 'signing.password=KEPT-BACK\n',
      '.config/pypoetry/auth.toml': '[pypi-token]\npypi = "KEPT-BACK"\n',
      '.config/mise/config.toml': '[tools]\nnode = "22"\n[env]\nANYTHING = "KEPT-BACK"\n',
    },
    { GITHUB_TOKEN: 'KEPT-BACK' },
  );
  expect(setup).not.toContain('KEPT-BACK');
  expect(setup).toContain('[tools]');
});

test("of Maven's servers, setup gets those that the settings or a POM download from", async () => {
  const ids = ['mirror', 'module', 'ossrh', 'releases', 'unnamed'];
  const servers = ids.map((id) => `<server>\n<id>${id}</id><password>dummy-of-${id}</password></server>`);
  const named = (element, id, host = HOST) => `<${element}><id> ${id} </id><url>https://${host}/m2</url></${element}>`;
  const { setup } = await provisions(
    { '.m2/settings.xml': `<settings>${servers.join('')}${named('mirror', 'mirror')}</settings>` },
    {},
    {
      'pom.xml': `${named('repository', 'ossrh', 'oss.sonatype.org')}<!-- ${named('repository', 'unnamed')} -->
        <distributionManagement>${named('repository', 'releases')}</distributionManagement>`,
      'core/pom.xml': named('pluginRepository', 'module'),
    },
  );
  expect(setup.match(/(?<=dummy-of-)\w+/g)).toEqual(['mirror', 'module']);
});

test("the token at the top of Yarn's settings reaches setup only where the default registry is private", async () => {
  const [token, server] = ['npmAuthToken: dummy-top-token\n', `npmRegistryServer: https://${HOST}\n`];
  const reaches = async (own, env, files) =>
    (await provisions({ '.yarnrc.yml': token + own }, env, files)).setup.includes('dummy-top-token');
  expect(await reaches('')).toBe(false);
  expect(await reaches(server, { YARN_NPM_REGISTRY_SERVER: 'https://registry.yarnpkg.com' })).toBe(false);
  expect(await reaches(server)).toBe(true);
  expect(await reaches('', {}, { '.yarnrc.yml': server })).toBe(true);
});

test("the public registry's token reaches setup where a scope is set to it", async () => {
  const npmrc = '@acme:registry=https://registry.npmjs.org/\n//registry.npmjs.org/:_authToken=dummy-read-token\n';
  expect((await provisions({ '.npmrc': npmrc })).setup).toContain('dummy-read-token');
});

test('a file that cannot be parsed is left out, and is not quoted', async () => {
  const { registries } = await provisions({ '.cargo/config.toml': 'token = "dummy' });
  expect(registries.notes).toEqual([
    '~/.cargo/config.toml cannot be parsed, so commands in the sandbox go without it.',
  ]);
});

testWith('bwrap')(
  'npm installs from a private registry, the tests lack its token, and a change that holds it is refused',
  async () => {
    const token = 'dummy-token-of-the-npm-registry';
    const dir = scratchDir();
    const manifest = { name: 'twice', version: '1.0.0' };
    writeFiles(dir, { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 2;\n' });
    const { stdout: tarball } = await execa('tar', ['-cz', 'package'], { cwd: dir, encoding: 'buffer' });
    const registry = await serve(({ url, headers }, response) => {
      if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end('{}');
      const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}/twice.tgz` } } };
      response.end(url === '/twice.tgz' ? tarball : JSON.stringify({ 'dist-tags': { latest: '1.0.0' }, versions }));
    });
    const world = await sandboxed({
      files: {
        'package.json': '{ "dependencies": { "twice": "1.0.0" } }',
        '.npmrc': `registry=${registry.url}/\n${registry.url.slice(5)}/:_authToken=\${NPM_TOKEN}\naudit=false\nupdate-notifier=false\n`,
        'test/twice.test.js': check("deepEqual([require('twice'), process.env.NPM_TOKEN], [2, 'withheld'])"),
      },
      config: { setup: 'npm install --no-package-lock' },
    });
    world.env.NPM_TOKEN = token;
    await world.run({ implementer: [fix({ 'notes.txt': token }), fix({ 'notes.txt': null })], reviewer: [approve()] });
    expect(world.outcomes()).toEqual(['guard_failed', 'passed', 'merged']);
  },
);

testWith('bwrap', 'mvn')(
  "Maven follows the sandbox's proxy to the user's mirror, with its login on the base alone",
  async () => {
    const proxy = await serve((_, response) => response.writeHead(404).end());
    const pom =
      '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>';
    const world = await sandboxed({
      project: { 'pom.xml': pom },
      config: {
        gates: { test: 'grep -c dummy-maven ~/.m2/settings.xml && mvn --batch-mode --quiet clean >/dev/null; true' },
      },
    });
    const mirror = `<mirror><id>own</id><mirrorOf>*</mirrorOf><url>http://${HOST}/m2</url></mirror>`;
    const server = '<server><id>own</id><username>me</username><password>dummy-maven-password</password></server>';
    writeFiles(world.home, {
      '.m2/settings.xml': `<settings><mirrors>${mirror}</mirrors><servers>${server}</servers></settings>`,
    });
    Object.assign(world.env, { http_proxy: proxy.url, MAVEN_OPTS: '-XX:TieredStopAtLevel=1' });
    await world.run({
      implementer: [{ write: { 'README.md': 'A change\n' } }],
      reviewer: [approve({ changesBehavior: false })],
    });
    expect(proxy.urls()[0]).toMatch(`http://${HOST}/m2/`);
    expect(['baseline', 'round-1'].map((folder) => world.log(`issue-21/${folder}/test.log`).split('\n')[0])).toEqual([
      '1',
      '0',
    ]);
  },
);
