// Repositories as people have them.
import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { accept, approve, check, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { transferAsUsersDo } from '../support/transfers.ts';
import { createWorld, writeFiles } from '../support/world.ts';

transferAsUsersDo();

const instant = { implementer: [fix()], reviewer: [approve()] };

async function expectMerge(world, steps = instant, options = {}) {
  const { outcome, note } = await world.run(steps, options);
  expect(outcome, note).toBe('merged');
}

function recloned(world, ...flags) {
  const clone = path.join(world.dir, 'clone');
  const source = world.github?.bareDir ?? world.root;
  world.gitIn(world.dir, 'clone', '--quiet', ...flags, `file://${source}`, clone);
  if (world.github) world.gitIn(clone, 'remote', 'set-url', 'origin', world.github.cloneUrl);
  world.root = clone;
}

test.each([
  ['shallow', ['--depth=1']],
  ['partial', ['--filter=blob:none']],
])('a %s clone, detached, from a subdirectory, and behind its origin', async (_, flags) => {
  const world = await createWorld({ github: {} });
  world.upstream('config', 'uploadpack.allowFilter', 'true');
  world.pushAsMaintainer('trunk', { 'README.md': 'second' });
  recloned(world, ...flags);
  world.pushAsMaintainer('trunk', { 'README.md': 'third' });
  world.git('switch', '--detach');
  await expectMerge(world, instant, { cwd: path.join(world.root, 'test') });
  expect(world.upstream('show', 'trunk:README.md')).toBe('third');
});

test('a shallow clone on the local forge, with no git identity, and a Markdown file anywhere as the issue', async () => {
  const world = await createWorld();
  world.commit({ NEWS: '' });
  recloned(world, '--depth=1');
  writeFiles(world.scratch, { '半分 idea.md': '# 半分を足す\n' });
  await expectMerge(world, instant, { issue: path.join(world.scratch, '半分 idea.md') });
  expect(world.rows().at(-1)).toMatchObject({ issue: '半分-idea', title: '半分を足す' });
  expect(world.git('log', '-1', '--format=%an')).toBe('autoresearch');
});

test('a detached HEAD merges into the one branch that is there, and is refused where there is none', async () => {
  const world = await createWorld();
  world.git('switch', '--detach');
  await expectMerge(world);
  expect(world.git('rev-parse', 'HEAD', 'trunk~')).toBe(`${world.base}\n${world.base}`);
  await expect(world.run(instant, { restart: true })).rejects.toThrow(/no branch to merge into/);
});

test("a linked worktree gets the user's identity and runs no hooks, and may belong to another user, as in a container", async () => {
  const world = await createWorld();
  world.git('config', 'user.name', 'owner');
  world.git('worktree', 'add', '--quiet', '-b', 'side', path.join(world.dir, 'side'));
  world.git('config', '--global', 'safe.directory', '*');
  world.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
  fs.mkdirSync(path.join(world.root, '.git/hooks'));
  for (const hook of ['pre-commit', 'commit-msg', 'post-merge', 'pre-push']) {
    fs.writeFileSync(path.join(world.root, '.git/hooks', hook), '#!/bin/sh\ntouch "$HOME/hooked"; exit 1\n', {
      mode: 0o755,
    });
  }
  await expectMerge(world, instant, { cwd: path.join(world.dir, 'side') });
  expect(fs.existsSync(path.join(world.env.HOME, 'hooked'))).toBe(false);
  expect(world.git('log', '-1', '--format=%an %s', 'side')).toBe('owner Add half');
  expect(world.git('rev-parse', 'trunk')).toBe(world.base);
});

testWith('ssh-keygen')('commits are signed where the user signs, and a key that fails is found first', async () => {
  const world = await createWorld();
  const key = path.join(world.env.HOME, 'key');
  for (const entry of Object.entries({ 'commit.gpgsign': 'true', 'gpg.format': 'ssh', 'user.signingkey': key }))
    world.git('config', ...entry);
  expect(await world.run(instant)).toMatchObject({
    outcome: 'refused',
    note: expect.stringContaining('commit.gpgsign'),
  });
  execaSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const { state } = await world.run(instant);
  for (const commit of [state.rounds[0].commit, 'trunk'])
    expect(world.git('cat-file', 'commit', commit)).toContain('BEGIN SSH SIGNATURE');
});

test("an SSH remote, through the user's own ssh command", async () => {
  const world = await createWorld({ github: {} });
  // Stands in for the connection only: it runs here what git asks the server to run.
  const ssh = path.join(world.env.HOME, 'ssh');
  fs.writeFileSync(ssh, '#!/bin/sh\nfor last; do :; done\nunset GIT_DIR\nexec sh -c "$last"\n', { mode: 0o755 });
  world.git('config', 'core.sshCommand', ssh);
  world.git('remote', 'set-url', 'origin', `git@localhost:${world.github.bareDir}`);
  await expectMerge(world);
  expect(world.github.calls('git/push')).toEqual([]);
});

test('an origin that is a relative path', async () => {
  const world = await createWorld({ github: {} });
  world.git('remote', 'set-url', 'origin', path.relative(world.root, world.github.bareDir));
  await expectMerge(world);
});

test('submodules are there for the gates, as the base has them', async () => {
  const world = await createWorld();
  const library = path.join(world.dir, 'library');
  world.gitIn(world.dir, 'init', '--quiet', library);
  world.commit({ 'two.js': 'module.exports = 2;' }, library);
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', '../library', 'vendor/library');
  const base = world.commit({ 'test/two.test.js': check("equal(require('../vendor/library/two.js'), 2)") });
  const meddling = fix(
    {},
    { shell: 'test -s vendor/library/two.js; echo broken > vendor/library/two.js; git -C vendor/library init -q' },
  );
  await expectMerge(world, { ...instant, implementer: [meddling] });
  expect(world.git('diff', '--name-only', base, 'trunk')).toBe('calc.js\ntest/half.test.js');
});

testWith('git-lfs')('LFS files reach the gates whole, and new ones reach the remote', async () => {
  const world = await createWorld();
  world.git('lfs', 'install', '--skip-repo');
  const reads = (file, text) => check(`equal(require('node:fs').readFileSync('${file}', 'utf8'), '${text}')`);
  world.commit({
    '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
    '.autoresearch/issues/21-half.md': null,
  });
  await world.publish({});
  // Git LFS serves a file remote by itself.
  world.git('remote', 'set-url', 'origin', `file://${world.github.bareDir}`);
  world.commit({ 'old.bin': 'old data', 'test/old.test.js': reads('old.bin', 'old data') });
  world.git('lfs', 'push', 'origin', 'trunk');
  world.git('push', '--quiet', 'origin', 'trunk');
  fs.rmSync(path.join(world.root, '.git/lfs'), { recursive: true });

  await expectMerge(world, {
    reviewer: [accept('dependency')],
    implementer: [fix({ 'new.bin': 'new data', 'test/new.test.js': reads('new.bin', 'new data') })],
  });
  const oid = /sha256:(\w+)/.exec(world.upstream('show', 'trunk:new.bin'))[1];
  expect(world.read(path.join(world.github.bareDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid))).toBe(
    'new data',
  );
});

test('a copied .env serves the tests, is masked, and is never committed', async () => {
  const world = await createWorld({
    files: { '.gitignore': '.env\n' },
    config: { copy: ['.env'], gates: { test: 'cat .env && sh check.sh' } },
  });
  await expect(world.run(instant)).resolves.toMatchObject({
    outcome: 'refused',
    note: expect.stringContaining('copy names .env'),
  });
  world.write({ '.env': 'API_TOKEN=not-for-logs\n' });
  await expectMerge(world, { ...instant, implementer: [fix({ '.gitignore': '!.env\n' })] });
  expect(world.git('ls-tree', '--name-only', 'trunk')).not.toContain('.env');
  expect(world.log('issue-21/round-1/test.log')).toBe('API_TOKEN=***\n');
});

test("an agent's checkout is set up once, and nothing that setup makes or edits is in the change", async () => {
  const setup = 'basename "$PWD" >> "$HOME/setups"; cp package.json "made [by] setup"; echo edited >> README.md';
  const world = await createWorld({
    config: { setup, gates: { test: 'cmp package.json made*setup && sh check.sh' } },
  });
  const manifest = { 'package.json': '{ "scripts": { "test": "node check.js" }, "dependencies": {} }' };
  const docs = approve({ changesBehavior: false });
  await expectMerge(world, { implementer: [{ write: { 'calc.js': 'throw 1' } }, fix(manifest)], reviewer: [docs] });
  // The gates' is set up for the base, each round and the proof.
  expect(world.read(`${world.env.HOME}/setups`)).toBe('gates\nimplementer\ngates\ngates\ngates\n');
  expect(world.git('diff', '--name-only', world.base, 'trunk')).toBe('calc.js\npackage.json\ntest/half.test.js');
});

testWith('uv', 'python3')("gates test the new code of an editable src-layout package, and not the user's", async () => {
  const python = execaSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout;
  const unit = (assertion) =>
    `import unittest, calc\nclass T(unittest.TestCase):\n    def test(self): assert ${assertion}\n`;
  const project = {
    // uv builds this backend in, so nothing is downloaded.
    'pyproject.toml':
      '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.8"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n',
    'src/calc/__init__.py': 'def add(a, b): return a + b\n',
    'tests/test_add.py': unit('calc.add(1, 2) == 3'),
  };
  const world = await createWorld({
    project,
    config: { setup: undefined, gates: { test: 'python -m unittest discover -s tests' } },
  });
  Object.assign(world.env, { UV_OFFLINE: '1', UV_PYTHON: python });
  execaSync(which.sync('uv'), ['sync'], { cwd: world.root, env: world.env, extendEnv: false });
  world.commit({ '.gitignore': '.venv\n' });
  const venv = path.join(world.root, '.venv');
  Object.assign(world.env, {
    VIRTUAL_ENV: venv,
    PATH: `${venv}/bin:${world.env.PATH}`,
    PYTHONPATH: path.join(world.root, 'src'),
  });

  const broken = { write: { 'src/calc/__init__.py': 'def add(a, b): return 0\n' } };
  const right = {
    write: {
      'src/calc/__init__.py': `${project['src/calc/__init__.py']}def half(n): return n / 2\n`,
      'tests/test_half.py': unit('calc.half(4) == 2'),
    },
  };
  await expectMerge(world, { implementer: [broken, right], reviewer: [approve()] });
  expect(world.outcomes()).toEqual(['gate_failed', 'passed', 'merged']);
});

test('odd file names, a link in place of a file, and a rename all reach the reviewer', async () => {
  const world = await createWorld({ files: { 'was a file': 'text\n', 'old name.txt': 'kept\n'.repeat(20) } });
  const shell = 'rm "was a file"; ln -s README.md "was a file"; mv "old name.txt" "new name.txt"';
  await expectMerge(world, {
    reviewer: [accept('dependency')],
    implementer: [fix({ '半分 "q".md': 'half\n', '-n': 'dash\n', 'z.lock': 'LOCKED\n' }, { shell })],
  });
  expect(world.prompts('reviewer')[0]).toMatch(/\+dash[\s\S]*rename to new name.txt[\s\S]*\+README.md[\s\S]*\+half/);
  expect(world.prompts('reviewer')[0]).not.toContain('LOCKED');
});
