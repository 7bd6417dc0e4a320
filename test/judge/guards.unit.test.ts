import { generateKeyPairSync } from 'node:crypto';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { guard } from '../../src/judge/verifiers/guards.ts';
import { hideSecrets } from '../../src/judge/verifiers/secrets.ts';
import { mask, rememberSecretsIn } from '../../src/support/mask.ts';
import { TOKEN_SHAPED } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { scratchDir } from '../support/world.ts';
import { added, changed, link } from './changes.ts';

const RULES = { protect: [], unprotect: [], maxAddedBytes: 1000, secrets: { ignoreFile: '', overrides: [] } };
const violations = (files, rules = {}, links = []) => guard([files].flat(), { ...RULES, ...rules }, links);
const KEY_LINE = `const key = '${TOKEN_SHAPED}';\n`;

test.each([
  '.autoresearch/config.yaml',
  'program.md',
  '.github/workflows/ci.yml',
  '.GitHub/Workflows/ci.yml',
  '.github/workflows/two\nlines.yml',
  '.github',
  '.gitlab-ci.yml',
  'AGENTS.md',
  'packages/api/CLAUDE.md',
  '.claude/settings.json',
  '.codex/config.toml',
  '.mcp.json',
  '.acpxrc.json',
  '.secretlintignore',
  'node_modules/.bin/jest',
])('%j may be neither added, edited nor deleted', async (path) => {
  for (const file of [added(path), changed(path, 'old', 'new'), changed(path, 'old', null)]) {
    expect(await violations(file)).toEqual([expect.stringContaining(`${path} is protected`)]);
  }
});

test.each([
  'src/program.md',
  '.github/ISSUE_TEMPLATE/bug.md',
  '.env.example',
  'app/.env.local.sample',
  'src/env.js',
  '.envrc',
])('%s is ordinary', async (path) => expect(await violations(added(path))).toEqual([]));

test('protect adds globs and folders, and unprotect lifts one', async () => {
  const rules = { protect: ['migrations/', '**/*.pem'], unprotect: ['AGENTS.md', '.env.test'] };
  expect(await violations([added('migrations/1.sql'), added('a/b.pem'), added('CLAUDE.md')], rules)).toHaveLength(3);
  expect(await violations([added('AGENTS.md'), added('.env.test')], rules)).toEqual([]);
});

test.each(['../program.md', '../.github', '/etc/hosts', '../../outside', '../.git/config'])(
  'a link to %s is refused',
  async (target) => {
    expect(await violations(added('docs/x', link(target)))).toEqual([expect.stringContaining('links to')]);
  },
);

test('a link within the project is fine, and what a protected link points to is protected', async () => {
  expect(await violations(added('docs/index.md', link('../README.md')))).toEqual([]);
  const edit = changed('docs/agents.txt', 'old', 'new');
  expect(await violations(edit, {}, [['CLAUDE.md', 'docs/agents.txt']])).toHaveLength(1);
  expect(await violations(edit, {}, [['index.txt', 'docs/agents.txt']])).toEqual([]);
});

test.each(['.env', 'api/.env.production', '.env.test.local'])('%s is refused', async (path) => {
  expect(await violations(added(path, 'A=1'))).toEqual([expect.stringContaining('.env.example')]);
});

test('a tracked .env file, or a new one among the tests, is ordinary work and is still scanned', async () => {
  expect(await violations([changed('.env', 'A=1', 'A=2'), added('test/fixtures/.env.quoted', 'A=1')])).toEqual([]);
  expect(await violations(added('checks/.env'), { tests: { files: ['checks'] } })).toEqual([]);
  for (const file of [changed('.env', 'A=1', KEY_LINE), added('test/.env', KEY_LINE)])
    expect(await violations(file)).toEqual([expect.stringContaining('holds a secret')]);
});

test.each([
  [added('AGENTS.md')],
  [added('api/.env')],
  [added('.gitattributes', '*.js filter=lfs')],
  [added('docs/x', link('../program.md'))],
])('the setting that the message names lifts the guard on %o', async (file) => {
  const [message] = await violations(file);
  const unprotect = JSON.parse(/A maintainer can allow it with the setting unprotect: (.*)\.$/.exec(message)[1]);
  expect(await violations(file, { unprotect })).toEqual([]);
});

test('the other messages name their setting, or say that there is none', async () => {
  expect((await violations(added('a.js', KEY_LINE)))[0]).toContain('.secretlintignore');
  expect((await violations(added('a', 'x'.repeat(2000))))[0]).toContain('the setting maxAddedBytes');
  for (const file of [added('a', link('/etc')), added('a', { text: '', mode: '160000' }), added('secrets/a')])
    expect(await violations(file, { unprotect: ['**'], encrypted: ['secrets/a'] })).toEqual([
      expect.stringContaining('No setting allows'),
    ]);
});

/** A key as it is written in files and in code. */
function waysToWrite(pem) {
  const lines = pem.trim().split('\n');
  return [
    pem,
    pem.replaceAll('\n', '\r\n'),
    `key: |\n${pem.replace(/^/gm, '    ')}`,
    `KEY=${JSON.stringify(pem)}\n`,
    JSON.stringify(JSON.stringify({ key: pem })),
    `key = ${lines.map((line) => `"${line}\\n"`).join(' +\n  ')};`,
    JSON.stringify(lines, null, 2),
    pem.replace(/^/gm, '# '),
    `KEY=${lines.slice(1, -1).join('')}\nNEXT=1\n`,
    `tls.key: ${btoa(pem)}\n`,
  ];
}

async function expectRefused(texts) {
  for (const text of texts) expect(await violations(added('key', text), { maxAddedBytes: 1e6 }), text).toHaveLength(1);
}

test.each([
  ['ec', { namedCurve: 'P-256' }, ['pkcs8', 'sec1']],
  ['ec', { namedCurve: 'P-521' }, ['pkcs8', 'sec1']],
  ['ed25519', {}, ['pkcs8']],
  ['rsa', { modulusLength: 1024 }, ['pkcs8', 'pkcs1']],
])('a private %s key %o is refused in every encoding, and its public half is not', async (kind, options, types) => {
  for (let round = 0; round < 5; round += 1) {
    const { privateKey, publicKey } = generateKeyPairSync(kind, options);
    for (const type of types) {
      const der = privateKey.export({ type, format: 'der' });
      const locked = privateKey.export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'word' });
      await expectRefused(waysToWrite(privateKey.export({ type, format: 'pem' })));
      await expectRefused([der, `"${der.toString('hex')}"`, der.toString('base64url'), locked]);
    }
    await expectRefused([JSON.stringify(privateKey.export({ format: 'jwk' }), null, 2)]);
    const open = [
      ...waysToWrite(publicKey.export({ type: 'spki', format: 'pem' })),
      JSON.stringify(publicKey.export({ format: 'jwk' })),
    ];
    for (const text of open) expect(await violations(added('key', text)), text).toEqual([]);
  }
});

testWith('ssh-keygen')("so is one in OpenSSH's format", async () => {
  for (const type of ['ed25519', 'ecdsa']) {
    const made = execaSync('sh', ['-c', `ssh-keygen -q -t ${type} -N "" -f key && cat key`], { cwd: scratchDir() });
    await expectRefused(waysToWrite(`${made.stdout}\n`));
  }
});

test("a manual's stump of a key, an old key and one that the project allows are let through", async () => {
  const newKey = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const pem = newKey();
  const [begin, body, end] = pem.split('\n');
  expect(await violations(added('README.md', `${begin}\n${body.slice(0, 30)}...\n${end}`))).toEqual([]);
  expect(await violations(changed('key', pem, `${pem}more\n`))).toEqual([]);
  expect(await violations(changed('key', pem, newKey()))).toHaveLength(1);
  for (const rule of [
    { disabled: true },
    { options: { allows: [body] } },
    { options: { allows: ['/BEGIN private/i'] } },
  ]) {
    const overrides = [{ id: '@secretlint/secretlint-rule-privatekey', ...rule }];
    expect(await violations(added('key', pem), { secrets: { ignoreFile: '', overrides } })).toEqual([]);
  }
  await hideSecrets([added('key', pem)], RULES.secrets);
  expect(mask(`+${body}`)).toBe('+***');
});

test('a secret is refused by file and line, and never quoted', async () => {
  const found = await violations(changed('a.js', 'one\n', `one\n${KEY_LINE}`));
  expect(found).toEqual([expect.stringContaining('a.js:2 holds a secret')]);
  expect(found[0]).not.toContain(TOKEN_SHAPED);
});

test('a key from our own environment is refused, whatever its shape', async () => {
  rememberSecretsIn({
    VENDOR_API_KEY: 'no-known-shape-at-all',
    DB_PASSWORD: 'postgres',
    TOKEN_URL: 'https://example.com/token',
  });
  expect(await violations(added('a.js', '\n"no-known-shape-at-all"'))).toEqual([expect.stringContaining('a.js:2')]);
  expect(await violations(added('a.js', '"postgres" "https://example.com/token"'))).toEqual([]);
});

test('a secret that only the scan knows is masked once it is hidden, and not by being found', async () => {
  const key = `shpat_${'0a1b'.repeat(8)}`;
  const file = added('shop.js', `key = "${key}"`);
  expect(await violations(file)).toHaveLength(1);
  expect(mask(key)).toBe(key);
  await hideSecrets([file], { ignoreFile: '', overrides: [] });
  expect(mask(`it is ${key}`)).toBe('it is ***');
});

test.each([
  ['a comment of its own', added('a.js', `// secretlint-disable\n${KEY_LINE}`)],
  ['binary content', added('a.bin', `\0\0 ${KEY_LINE}`)],
  ['a lockfile', added('package-lock.json', KEY_LINE)],
  ['an AWS key id', added('a.js', `id = 'AKIA${'QWERTY12'.repeat(2)}'`)],
])('the scan is not escaped by %s', async (_, file) => {
  expect(await violations(file)).toHaveLength(1);
});

test("what was there before, a local test database and the project's own ignores are let through", async () => {
  expect(await violations(changed('a.js', KEY_LINE, `${KEY_LINE}more\n`))).toEqual([]);
  expect(await violations([changed('a.js', KEY_LINE, null), added('b.js', KEY_LINE)])).toEqual([]);
  expect(await violations(added('a.js', '"postgres://app:hunter2hunter2@localhost:5432/test"'))).toEqual([]);
  const directive = '// secretlint-disable\n';
  expect(await violations(changed('a.js', directive, directive + KEY_LINE))).toEqual([]);
  expect(
    await violations(added('fixtures/a.js', KEY_LINE), { secrets: { ignoreFile: 'fixtures/\n', overrides: [] } }),
  ).toEqual([]);
  const overrides = [{ id: '@secretlint/secretlint-rule-github', options: { allows: [TOKEN_SHAPED] } }];
  expect(await violations(added('a.js', KEY_LINE), { secrets: { ignoreFile: '', overrides } })).toEqual([]);
});

test('size counts growth over the whole change, but not lockfiles or renames', async () => {
  const sized = (text, size) => ({ text, size });
  expect(await violations([added('a', sized('a', 600)), added('b', sized('b', 500))])).toEqual([
    expect.stringMatching(/adds 1100 bytes.*is 1000.*a \(600\)/),
  ]);
  expect(await violations(changed('a', sized('a', 5000), sized('b', 5900)))).toEqual([]);
  expect(await violations(added('web/yarn.lock', sized('a', 9000)))).toEqual([]);
  expect(await violations([changed('a', sized('a', 5000), null), added('b', sized('a', 5000))])).toEqual([]);
});

test('a new filter is refused, since LFS would store a pointer in place of the code', async () => {
  const lfs = '*.png filter=lfs\n';
  expect(await violations(changed('.gitattributes', lfs, `${lfs}*.js filter=lfs\n`))).toHaveLength(1);
  expect(await violations(changed('.gitattributes', lfs, `${lfs}*.sh eol=lf\n`))).toEqual([]);
  for (const file of [changed('.gitattributes', lfs, null), added('a/.gitattributes', '* -filter\n')])
    expect(await violations(file)).toHaveLength(1);
});

test('our conflict markers are refused, and a fixture of conflicts is not', async () => {
  expect(await violations(added('a', `<<<<<<< ${'a'.repeat(40)}\n`))).toHaveLength(1);
  expect(await violations(added('a', '<<<<<<< HEAD\n=======\n>>>>>>> theirs\n'))).toEqual([]);
});
