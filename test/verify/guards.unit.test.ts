import { expect, test } from 'vitest';
import { mask, rememberSecretsIn } from '../../src/support/mask.ts';
import { guard } from '../../src/verify/guards.ts';
import { hideSecrets } from '../../src/verify/secrets.ts';
import { TOKEN_SHAPED } from '../support/calc.ts';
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

test.each(['.env', 'api/.env.production'])('%s is refused', async (path) => {
  expect(await violations(added(path, 'A=1'))).toEqual([expect.stringContaining('.env.example')]);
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
});

test('our conflict markers are refused, and a fixture of conflicts is not', async () => {
  expect(await violations(added('a', `<<<<<<< ${'a'.repeat(40)}\n`))).toHaveLength(1);
  expect(await violations(added('a', '<<<<<<< HEAD\n=======\n>>>>>>> theirs\n'))).toEqual([]);
});
