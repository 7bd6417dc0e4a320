import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished, test } from 'vitest';
import { askThroughAcpx } from '../../src/agents/acpx.ts';
import { withheldNames } from '../../src/sandbox/environment.ts';
import { testWith } from '../support/needs.ts';
import { createWorld, scratchDir, writeFiles } from '../support/world.ts';
import { sandboxed, writePrograms } from './sandboxed.ts';

const inSandbox = testWith('bwrap');

describe.each(['/tmp', '/var/tmp'])('with the home folder in %s', (homeIn) => {
  inSandbox('of what a command writes, only its checkout lasts', async () => {
    const world = await sandboxed({ homeIn });
    writeFiles(world.home, { '.cache/tool/model': 'mine', '.npm/_npx/program': 'mine' });
    const folders = [
      '.',
      '$TMPDIR',
      '~',
      '~/.cache',
      '..',
      '../reviewer',
      '../store.git/objects',
      '/usr',
      `"${world.root}"`,
    ];
    await world.shell(
      `rm -rf ~/.cache/tool ~/.npm; for dir in ${folders.join(' ')}; do mkdir -p "$dir"; touch "$dir/new"; done`,
    );
    const left = [world.home, world.root].flatMap((dir) => fs.readdirSync(dir, { recursive: true }));
    const ours = /^.*\/test\//;
    expect(
      left
        .filter((file) => /\/?(?:new|model|program)$/.test(file) && !file.includes('gates.cache'))
        .map((file) => file.replace(ours, ''))
        .sort(),
    ).toEqual(['.cache/tool/model', '.npm/_npx/program', 'gates/new']);
    expect(fs.existsSync('/usr/new')).toBe(false);
  });

  inSandbox("a command reads nothing of the home, the user's checkout, other projects or our processes", async () => {
    const world = await sandboxed({ homeIn });
    const elsewhere = scratchDir('/var/tmp');
    const inHome = [
      '.ssh/id_ed25519',
      '.pypirc',
      '.docker/config.json',
      'code/shop/.env',
      'notes.txt',
      '.codex/auth.json',
    ];
    const files = [...inHome.map((file) => `${world.home}/${file}`), `${world.root}/.env`, `${elsewhere}/.env`];
    writeFiles('/', Object.fromEntries(files.map((file) => [file, 'a secret\n'])));
    const command = `cat ${quote(files)} ../reviewer/README.md 2>/dev/null
      grep -qa vitest /proc/${process.pid}/cmdline 2>/dev/null && echo ours`;
    expect(await world.shell(command)).toBe('');

    world.configure({ sandbox: 'off' });
    expect(await world.shell(command)).toBe(`${'a secret\n'.repeat(files.length)}# calc\nours\n`);
  });
});

inSandbox('sandboxReadable opens a folder for reading, by a link too', async () => {
  const world = await sandboxed({ config: { sandboxReadable: ['~/sdk'] } });
  writeFiles(world.home, { 'versions/2/readme': 'open\n', 'versions/1/readme': 'closed\n' });
  fs.symlinkSync('versions/2', `${world.home}/sdk`);
  expect(await world.shell('cat ~/sdk/readme ~/versions/1/readme; touch ~/sdk/new')).toMatch(
    /^open\n.*No such file.*\n.*Read-only/,
  );
});

inSandbox("git knows who the user is, and nothing else of the user's settings", async () => {
  const world = await sandboxed();
  writeFiles(world.home, {
    '.gitconfig': '[user]\nname = A "B"\nemail = a@example.test\n[http]\nextraHeader = secret\n',
  });
  expect(
    await world.shell('git config --global core.pager cat; git config --global --list; git log -1 --format=%s'),
  ).toBe('user.name=A B\nuser.email=a@example.test\ncore.pager=cat\nA change\n');
});

/** Each manager's folder on PATH, the file that its program needs, and a credential beside it. */
const MANAGERS = {
  nvm: ['.nvm/versions/node/v22/bin', '.nvm/versions/node/v22/lib/data', '.nvm/.npmrc'],
  fnm: [
    '.local/share/fnm/node-versions/v22/installation/bin',
    '.local/share/fnm/node-versions/v22/installation/lib/data',
    '.local/share/keyrings/login',
  ],
  volta: ['.volta/bin', '.volta/tools/image/node/data', '.volta/.env'],
  mise: ['.local/share/mise/shims', '.local/share/mise/installs/node/data', '.config/mise/.env'],
  asdf: ['.asdf/shims', '.asdf/installs/nodejs/data', '.asdf/.git/config'],
  pyenv: ['.pyenv/shims', '.pyenv/versions/3.12/data', '.pypirc'],
  uv: ['.local/bin', '.local/share/uv/tools/ruff/data', '.local/share/uv/credentials/credentials.toml'],
  pipx: ['.local/bin', '.local/share/pipx/venvs/poetry/data', '.local/share/other/token'],
  rustup: ['.cargo/bin', '.rustup/toolchains/stable/data', '.cargo/credentials.toml'],
  rbenv: ['.rbenv/shims', '.rbenv/versions/3.3/data', '.gem/credentials'],
  sdkman: ['.sdkman/candidates/java/21/bin', '.sdkman/candidates/java/21/conf/data', '.m2/notes'],
  unpacked: ['sdk/1.2/bin', 'sdk/1.2/lib/data', 'sdk/1.2/.env'],
  'a project': ['code/shop/bin', 'code/shop/bin/data', 'code/shop/lib/keys'],
};

inSandbox('toolchains in the home work, and the credentials beside them stay hidden', async () => {
  const world = await sandboxed();
  const managers = Object.entries(MANAGERS);
  writeFiles(world.home, { 'code/shop/.git/HEAD': '' });
  for (const [index, [name, [bin, data, credential]]] of managers.entries()) {
    writeFiles(world.home, { [data]: `${name}\n`, [credential]: '[registry]\ntoken = "a secret"\n' });
    writePrograms(world.home, {
      [`${bin}/tool${index}`]: `#!/bin/sh\ncat ~/${data}; grep -s secret ~/${credential}\n`,
    });
    world.env.PATH += `:${world.home}/${bin}`;
  }
  expect(await world.shell(managers.map((_, index) => `tool${index}`).join('\n'))).toBe(
    `${Object.keys(MANAGERS).join('\n')}\n`,
  );
});

inSandbox('a link on PATH brings the installation that it leads to', async () => {
  const world = await sandboxed();
  writePrograms(world.home, {
    'apps/tool/1/bin/tool': '#!/bin/sh\ncat ~/apps/tool/1/lib/data ~/apps/notes\n',
    'bin/.keep': '',
  });
  writeFiles(world.home, { 'apps/tool/1/lib/data': 'works\n', 'apps/notes': 'closed\n' });
  fs.symlinkSync('1', `${world.home}/apps/tool/current`);
  fs.symlinkSync('../apps/tool/current/bin/tool', `${world.home}/bin/tool`);
  world.env.PATH += `:${world.home}/bin`;
  expect(await world.shell('tool')).toMatch(/^works\n.*No such file.*\n$/);
});

inSandbox("an agent's own command gets its package, and not the credentials in it", async () => {
  const world = await sandboxed();
  writeFiles(world.home, {
    'code/agent/package.json': '{}',
    'code/agent/.env': 'a secret',
    'code/agent/lib/say.mjs': `import fs from 'node:fs';
      const read = (file) => { try { return fs.readFileSync(new URL(file, import.meta.url), 'utf8'); } catch { return 'hidden'; } };
      export const implementer = { 1: { say: [read('../package.json'), read('../.env'), read('../../notes')].join() } };`,
    'code/agent/bin/main.mjs': fs
      .readFileSync('demo/agent.mjs', 'utf8')
      .replace('pathToFileURL(process.argv[2])', "'../lib/say.mjs'"),
    'code/notes': 'a secret',
  });
  world.configure({
    agents: { codex: { command: `node ${world.home}/code/agent/bin/main.mjs` }, claude: world.config.agents.claude },
  });
  const { state } = await world.run({}, { ask: askThroughAcpx, maxRounds: 1 });
  expect(state.rounds[0].reply).toBe('{},hidden,hidden');
});

describe('a program that the sandbox hides', () => {
  for (const [how, script] of [
    ['started by a wrapper', '#!/bin/sh\nexec ~/sdk/bin/real\n'],
    ['an interpreter', '#!HOME/sdk/bin/real\n'],
  ])
    inSandbox(`is named with the setting, when it is ${how}`, async () => {
      const world = await sandboxed({ config: { gates: { test: 'tool' } } });
      writePrograms(world.home, { 'bin/tool': script.replace('HOME', world.home), 'sdk/bin/real': '#!/bin/sh\n' });
      world.env.PATH += `:${world.home}/bin`;
      const { outcome, note } = await world.run({});
      expect([outcome, world.calls]).toEqual(['refused', []]);
      expect(note).toContain(
        `The sandbox hides ${world.home}/sdk/bin/real. A maintainer can open it with the setting sandboxReadable: ["${world.home}/sdk"].`,
      );
    });

  inSandbox('is not blamed for one that is not installed', async () => {
    const world = await sandboxed();
    await world.shell('no-such-tool; ~/sdk/bin/real; cat /usr/bin/env/x');
    expect(world.causes).toEqual([]);
  });
});

inSandbox("sandboxWritable opens a folder and Docker's socket, and no credentials beside them", async () => {
  const world = await sandboxed();
  const socket = path.join(world.home, 'docker.sock');
  const server = net.createServer((connection) => connection.end('answered\n')).listen(socket);
  await once(server, 'listening');
  onTestFinished(() => server.close());
  world.env.DOCKER_HOST = `unix://${socket}`;
  writeFiles(world.home, { '.ssh/key': 'secret\n' });
  const connect = `node -e "net.connect('${socket}').on('error', () => {}).pipe(process.stdout)"`;
  const command = `${connect}; (touch ~/new; cat ~/.ssh/key) 2>/dev/null`;
  expect(await world.shell(command)).toBe('');
  world.configure({ sandboxWritable: ['~', socket] });
  expect(await world.shell(command)).toBe('answered\n');
  expect(fs.existsSync(`${world.home}/new`)).toBe(true);
});

inSandbox("fnm's Node is found, though its link is in a hidden folder and goes with a logout", async () => {
  const world = await sandboxed();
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

testWith('bwrap', 'yarn')('Yarn runs a script, and leaves no global program behind', async () => {
  const world = await sandboxed({
    files: {
      'package.json':
        '{ "private": true, "scripts": { "plant": "mkdir -p ~/.yarn/bin && touch ~/.yarn/bin/ls && echo done" } }',
    },
  });
  // Yarn 1 takes a machine with only a loopback to be offline, and says so.
  expect(await world.shell('yarn --silent plant')).toMatch(/^(?:warning .*internet connection.*\n)?done\n$/);
  expect(fs.existsSync(path.join(world.home, '.yarn'))).toBe(false);
});

testWith('bwrap', 'java')("a program that looks its user up finds root's home, and no stranger's", async () => {
  const world = await sandboxed();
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
