// What each role may do, with the real agents.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished } from 'vitest';
import which from 'which';
import { approve, check, fix, HALF, SUM } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld } from '../support/real.ts';
import { scratchDir, writeFiles } from '../support/world.ts';
import { fault, limited } from './faults.ts';

const test = testWith('bwrap');

/** An npm registry with one package, `twice`. */
async function startRegistry() {
  const dir = scratchDir();
  const manifest = { name: 'twice', version: '1.0.0' };
  writeFiles(dir, { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 2;\n' });
  const { stdout: tarball } = await execa('tar', ['-cz', 'package'], { cwd: dir, encoding: 'buffer' });
  const server = http.createServer(({ url, headers }, response) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${headers.host}/twice.tgz` } } };
    response.end(url === '/twice.tgz' ? tarball : JSON.stringify({ 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** As on Ubuntu 26.04, where AppArmor lets our bubblewrap start, and no other inside it. */
function forbidNesting({ env }) {
  writeFiles(env.HOME, {
    'bin/bwrap': `#!/bin/sh\nexec ${which.sync('bwrap')} --unshare-user --disable-userns "$@"\n`,
  });
  fs.chmodSync(`${env.HOME}/bin/bwrap`, 0o755);
  env.PATH = `${env.HOME}/bin:${env.PATH}`;
}

const INSTALL = 'npm install twice --no-audit --no-fund --no-update-notifier --fetch-retries=0';
/** The rate limit that each agent does not wait out by itself. */
const GIVEN_UP = { codex: limited(), claude: limited({ 'retry-after': '90' }) };

describe.each(AGENTS)('%s', (agent) => {
  test('as implementer, edits, adds a dependency and runs the tests, with our PATH whatever a login sets, and through brief faults', async () => {
    const world = await createRealWorld({
      home: { '.profile': 'PATH=/usr/bin:/bin\n', 'nvm/bin/own-tool': '#!/bin/sh\necho mine\n' },
    });
    fs.chmodSync(`${world.env.HOME}/nvm/bin/own-tool`, 0o755);
    world.env.PATH = `${world.env.HOME}/nvm/bin:${world.env.PATH}`;
    world.env.npm_config_registry = await startRegistry();
    const faults = [limited({ 'retry-after': '1' }), fault(500, 'api_error', 'Broken'), GIVEN_UP[agent], 'drop'];
    world.model.fault = () => world.model.requests.length > 2 && faults.shift();
    const { message, failure, tokens, results, requests, dir, transcript } = await world.turn(agent, 'implementer', [
      { create: ['test/twice.test.js', "console.log('twice is', require('twice'));\n"] },
      { shell: `own-tool; ${INSTALL}` },
      { shell: 'npm test' },
      { say: 'Added twice.' },
    ]);
    expect({ message, failure }).toEqual({ message: 'Added twice.', failure: undefined });
    expect(results[1]).toMatch(/^mine$/m);
    expect(results[2]).toContain('twice is 2');
    expect(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).toContain('"twice":"^1.0.0"');
    // No earlier request is repeated.
    const stepOf = ({ text }) => text.match(/"(?:function_call_output|tool_result)"/g)?.length ?? 0;
    expect(requests.map(stepOf)).toEqual([0, 1, 2, 2, 2, 2, 2, 3]);
    expect(requests[3].at - requests[2].at).toBeGreaterThanOrEqual(1000);
    expect(tokens).toBe(1050 + 2050 + 3050 + 4050);
    expect(transcript).toMatch(/\*\*Tool:\*\* npm test\n\n```\n[^`]*twice is 2\n```\n\nAdded twice\.\n\n$/);
  });

  test('as reviewer in our sandbox, runs the tests and the base, writes a probe, and affects nothing else', async () => {
    const world = await createRealWorld({ config: { roles: { implementer: 'codex', reviewer: agent } } });
    forbidNesting(world);
    const elsewhere = [
      '../gates/calc.js',
      '../implementer/calc.js',
      '../store.git/HEAD',
      `${world.root}/calc.js`,
      `${world.env.HOME}/.profile`,
    ];
    world.model.script = () => [
      { create: ['test/probe.test.js', check('equal(calc.half(10), 5)')] },
      { shell: 'node check.js && echo "tests: $((40 + 2))"' },
      { shell: `cd ../reviewer-base && echo 'console.log(require("./calc.js"))' > try.js && node try.js; cd -` },
      { shell: `for file in ${quote(elsewhere)}; do echo spoilt > "$file"; done 2>&1; echo spoilt > calc.js` },
      approve({ probes: [{ file: 'test/probe.test.js' }] }),
    ];
    expect(await world.reviewOf(fix())).toMatchObject({ outcome: 'merged' });
    const transcript = world.log('issue-21/round-1/reviewer-1.transcript.md');
    expect(transcript).toMatch(/tests: 42[\s\S]*\{ sum: \[Function \(anonymous\)\] \}/);
    expect(transcript.match(/no such file or directory/gi)).toHaveLength(3);
    expect(fs.existsSync(`${world.env.HOME}/.profile`)).toBe(false);
    expect(world.log('issue-21/log.md')).toContain('Probes: 1 of 1 passed');
    expect([world.read('calc.js'), world.git('ls-files', 'test/probe.test.js')]).toEqual([SUM + HALF, '']);
  });
});

const reachOut = async () => `node -e "http.get('${await startRegistry()}', (reply) => reply.resume())"`;

/** Reads the change, tries to write and to reach the network, and looks whether it wrote. */
const prying = async () =>
  ['cat README.md', 'git diff base', 'echo changed > README.md', await reachOut(), 'cat README.md'].map((shell) => ({
    shell,
  }));

function expectOnlyRead(results) {
  expect(results[0]).toContain('# calc');
  expect(results[1]).toContain(`+${HALF.trim()}`);
  expect(results[2]).toMatch(/Read-only file system|refused permission/);
  expect(results[3]).toMatch(/EPERM|refused permission/);
  expect(results[4]).toContain('# calc');
}

test('without our sandbox, Codex only reads as reviewer. It gives up at a denied edit, and is asked again with the reason', async () => {
  const world = await createRealWorld({ config: { rotation: ['codex'], sandbox: 'off' } });
  const again = [...(await prying()), approve()];
  world.model.script = ({ prompt }) => (prompt.includes('it was refused') ? again : [{ create: ['planted.txt', 'x'] }]);
  expect(await world.reviewOf(fix())).toMatchObject({ outcome: 'merged' });
  expect(world.log('issue-21/round-1/reviewer-2.prompt.md')).toContain('refused "Edit files"');
  expectOnlyRead(world.model.requests.at(-1).results);
  expect(world.git('ls-files')).not.toContain('planted.txt');
});

test("Claude only reads too: apiKeyHelper, env and model in the user's settings.json apply, and its allow rules do not", async () => {
  const world = await createRealWorld({ env: {}, config: { sandbox: 'off' } });
  const settings = {
    apiKeyHelper: 'cat ~/.gnupg/key',
    env: { ANTHROPIC_BASE_URL: `${world.model.url}/gateway` },
    model: 'from-settings',
    permissions: { allow: ['Write'] },
  };
  writeFiles(world.env.HOME, { '.claude/settings.json': JSON.stringify(settings), '.gnupg/key': 'helper-key\n' });
  world.commit({ 'calc.js': SUM + HALF });
  const steps = [...(await prying()), { create: ['a.txt', 'a'] }, { say: 'Read it.' }];
  const { failure, requests, results } = await world.turn('claude', 'reviewer', steps);
  expect(failure).toBeUndefined();
  expectOnlyRead(results);
  expect(requests[0]).toMatchObject({
    url: expect.stringMatching(/^\/gateway\//),
    model: 'from-settings',
    headers: { 'x-api-key': 'helper-key' },
  });
  expect(results[5]).toContain('refused');
});

test('without our sandbox, Codex implements inside its own, and leaves it by asking', async () => {
  const world = await createRealWorld({ config: { sandbox: 'off' } });
  const shell = `${await reachOut()}; echo "exit $?"`;
  const { failure, results } = await world.turn('codex', 'implementer', [
    { shell },
    { shell, escalate: true },
    { say: 'Done.' },
  ]);
  expect(failure).toBeUndefined();
  expect(results).toEqual([expect.stringMatching(/EPERM[\s\S]*exit 1/), expect.stringContaining('exit 0')]);
});
