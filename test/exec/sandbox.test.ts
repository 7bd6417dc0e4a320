import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { withheldNames } from '../../src/exec/environment.ts';
import { approve, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { openWorkspace } from '../support/real.ts';
import { createWorld, scratchDir, writeFiles } from '../support/world.ts';

/** The sandbox has a /tmp of its own, so a home folder there is another case than one elsewhere. */
async function sandboxed(parent, { config = {}, ...options } = {}) {
  const world = await createWorld({ ...options, config: { sandbox: 'required', ...config } });
  const home = scratchDir(parent);
  world.env.HOME = home;
  /** Runs a command as setup and gates are run, and gives what it printed. */
  async function shell(command) {
    const workspace = await openWorkspace(world);
    const [checkout, other] = [workspace.checkout('gates'), workspace.checkout('reviewer')];
    for (const own of [checkout, other]) await workspace.reset(own, { commit: world.base, base: world.base });
    let output = '';
    const collect = (lines) => {
      output += lines;
    };
    await workspace.shell(checkout, command, 150_000, collect, collect);
    return output;
  }
  return Object.assign(world, { home, shell });
}

describe.each(['/tmp', '/var/tmp'])('with the home folder in %s', (parent) => {
  testWith('bwrap')('a command writes only its checkout, temporary files and caches', async () => {
    const world = await sandboxed(parent);
    const open = ['.', '$TMPDIR', '~/.cache'];
    const closed = ['~', '..', '../reviewer', '../store.git', `"${world.root}"`, `"${world.root}/.git/hooks"`];
    const output = await world.shell(
      [...open, ...closed].map((dir) => `touch ${dir}/new 2>&1 && echo written`).join('\n'),
    );
    expect(output.trim().split('\n')).toEqual([
      ...open.map(() => 'written'),
      ...closed.map(() => expect.stringContaining('Read-only file system')),
    ]);
  });

  testWith('bwrap')("a gate reads no credentials, agents' logins or processes of ours", async () => {
    const world = await sandboxed(parent, { config: { agents: { own: { command: 'own', state: ['~/own'] } } } });
    const secrets = [
      ...['.ssh/id_ed25519', '.config/gh/hosts.yml', '.git-credentials', '.aws/credentials', 'dotfiles/netrc'],
      '.gem/credentials',
      ...['.codex/auth.json', '.claude/.credentials.json', '.claude.json', 'codex/auth.json', 'own/login'],
    ];
    writeFiles(world.home, {
      ...Object.fromEntries(secrets.map((file) => [file, `secret in ${file}\n`])),
      plain: 'open\n',
    });
    fs.symlinkSync('dotfiles/netrc', path.join(world.home, '.netrc'));
    world.env.CODEX_HOME = path.join(world.home, 'codex');
    world.git('config', 'http.extraHeader', 'secret in .git/config');
    const command = `cd; cat plain .netrc ${secrets.join(' ')} "${world.root}/.git/config" 2>/dev/null
      grep -c . /proc/${process.pid}/environ >/dev/null 2>&1 && grep -qa vitest /proc/${process.pid}/cmdline && echo ours`;
    expect(await world.shell(command)).toBe('open\n');

    world.configure({ sandbox: 'off' });
    const control = await world.shell(command);
    expect(control.match(/secret in/g)).toHaveLength(secrets.length + 2);
    expect(control).toContain('ours');
  });
});

testWith('bwrap')("sandboxWritable opens a folder and Docker's socket, and no credentials beside them", async () => {
  const world = await sandboxed('/var/tmp');
  const socket = path.join(world.home, 'docker.sock');
  const server = net.createServer((connection) => connection.end('answered\n')).listen(socket);
  await once(server, 'listening');
  onTestFinished(() => server.close());
  world.env.DOCKER_HOST = `unix://${socket}`;
  writeFiles(world.home, { '.ssh/key': 'secret\n' });
  const connect = `node -e "net.connect('${socket}').on('error', () => {}).pipe(process.stdout)"`;
  const command = `${connect}; (touch ~/new && echo written; cat ~/.ssh/key) 2>/dev/null`;
  expect(await world.shell(command)).toBe('');
  world.configure({ sandboxWritable: ['~', socket] });
  expect(await world.shell(command)).toBe('answered\nwritten\n');
});

testWith('bwrap')('a link left in a cache opens nothing for the next command', async () => {
  const world = await sandboxed('/var/tmp');
  writeFiles(world.home, { '.ssh/keys/key': 'secret\n', 'notes/old': '' });
  world.env.UV_CACHE_DIR = `${world.home}/.cache/tools/uv`;
  world.env.PATH += `:${world.home}/.cache/tools/bin`;
  await world.shell('cd ~/.cache; mv tools old; mkdir tools; ln -s ~/notes tools/uv; ln -s ~/.ssh/keys tools/bin');
  expect(await world.shell('touch ~/notes/new; cat ~/.ssh/keys/key')).toMatch(/Read-only.*\n.*No such file/);
});

testWith('bwrap')("fnm's Node is found, though its link is in a hidden folder and goes with a logout", async () => {
  const world = await sandboxed('/var/tmp');
  const installation = path.join(world.home, '.local/share/fnm/node-versions/v22/installation');
  writeFiles(installation, { 'lib/cli': '#!/bin/sh\necho the chosen one\n', 'bin/.keep': '' });
  fs.chmodSync(path.join(installation, 'lib/cli'), 0o755);
  fs.symlinkSync('../lib/cli', path.join(installation, 'bin/npm'));
  const link = path.join(fs.mkdtempSync('/tmp/fnm_multishells-'), '1234_5678');
  fs.symlinkSync(installation, link);
  world.env.PATH = `${link}/bin:${world.env.PATH}`;
  const before = await world.shell('npm');
  fs.rmSync(path.dirname(link), { recursive: true });
  expect([before, await world.shell('npm')]).toEqual(['the chosen one\n', 'the chosen one\n']);
});

testWith('bwrap')(
  "pnpm may keep the version that a project pins, and may not touch the user's global tools",
  async () => {
    const world = await sandboxed('/var/tmp');
    writeFiles(world.home, { '.local/share/pnpm/global/tool': '' });
    const command =
      'cd ~/.local/share/pnpm; for dir in .tools package-manager-store store global .; do test -w $dir && echo $dir; done';
    expect(await world.shell(command)).toBe('.tools\npackage-manager-store\nstore\n');
  },
);

testWith('bwrap', 'yarn')('Yarn runs a script without a warning, and leaves no global program behind', async () => {
  const world = await sandboxed('/var/tmp', {
    files: { 'package.json': '{ "private": true, "scripts": { "plant": "touch ~/.yarn/bin/ls && echo done" } }' },
  });
  expect(await world.shell('yarn --silent plant && yarn plant')).not.toMatch(/warning|error/);
  expect(await world.shell('yarn --silent plant')).toBe('done\n');
  expect(fs.readdirSync(path.join(world.home, '.yarn/bin'))).toEqual([]);
});

testWith('bwrap', 'java')("a program that looks its user up finds root's home, and no stranger's", async () => {
  const world = await sandboxed('/var/tmp');
  const { uid, username, homedir } = os.userInfo();
  const output = await world.shell("java -XshowSettings:properties -version 2>&1 | grep -E 'user.(home|name)'");
  expect(output.trim().split(/\n\s*/)).toEqual([
    `user.home = ${uid === 0 ? world.home : homedir}`,
    `user.name = ${username}`,
  ]);
});

test("the settings of Poetry, Bundler and CMake pass, and not their passwords or the user's checkout", async () => {
  const world = await createWorld();
  const passed = ['POETRY_CACHE_DIR', 'CONDA_DEFAULT_ENV', 'BUNDLE_WITHOUT', 'BUNDLE_MIRROR__ALL', 'CMAKE_PREFIX_PATH'];
  const withheld = [
    'POETRY_HTTP_BASIC_OWN_USERNAME',
    'POETRY_PYPI_TOKEN_PYPI',
    'BUNDLE_GEMS__EXAMPLE__COM',
    'BUNDLE_GEMFILE',
  ];
  for (const name of [...passed, ...withheld]) world.env[name] = `the value of ${name}`;
  expect(withheldNames(world.project())).toEqual(withheld);
});

const TOOLCHAINS = {
  npm: {
    files: { 'dep/package.json': '{ "name": "dep", "version": "1.0.0" }' },
    command: 'npm pack ./dep && npm install --offline --no-audit dep-1.0.0.tgz && npm test',
    cache: '.npm/_cacache',
  },
  go: {
    files: { 'go.mod': 'module example.com/a\n\ngo 1.20\n', 'a.go': 'package a\n' },
    command: 'go mod download && go build ./...',
    cache: '.cache/go-build',
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', 'src/lib.rs': '' },
    command: 'cargo fetch --offline && cargo build --offline',
    cache: '.cargo/registry',
  },
  bundle: {
    files: { Gemfile: '' },
    command: 'bundle config set --local path vendor/bundle && bundle install --local && bundle exec ruby -e 0',
    cache: '.bundle/cache',
  },
  uv: {
    files: { 'pyproject.toml': '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.8"\n' },
    command: 'uv sync --offline && uv run --offline python -c pass',
    cache: '.cache/uv',
  },
};

for (const [tool, { files, command, cache }] of Object.entries(TOOLCHAINS))
  testWith('bwrap', tool)(`${tool} works from an empty home folder, and keeps its cache`, async () => {
    const world = await sandboxed('/var/tmp', { files });
    world.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
    expect(await world.shell(`${command} && touch ~/${cache}/kept && echo succeeded`)).toMatch(/succeeded\n$/);
    expect(fs.existsSync(path.join(world.home, cache, 'kept'))).toBe(true);
  });

describe('without bubblewrap', () => {
  async function bare(sandbox) {
    const world = await createWorld({ config: { sandbox } });
    const bin = path.join(world.dir, 'bin');
    fs.mkdirSync(bin);
    for (const name of ['node', 'git', 'bash', 'find']) fs.symlinkSync(which.sync(name), path.join(bin, name));
    world.env.PATH = bin;
    return world;
  }

  test('auto says so in one line, and goes on', async () => {
    const world = await bare('auto');
    const { exitCode, all } = await world.script({ implementer: [fix()], reviewer: [approve()] }).cli('21');
    expect(all.match(/.*sandbox.*/gi)).toEqual([expect.stringContaining('bubblewrap is not installed')]);
    expect(exitCode).toBe(0);
  });

  test('required exits 2 with the remedy', async () => {
    const { exitCode, stderr } = await (await bare('required')).cli('21');
    expect(stderr).toMatch(/The sandbox is required, but bubblewrap is not installed\.\nInstall bubblewrap/);
    expect(exitCode).toBe(2);
  });
});
