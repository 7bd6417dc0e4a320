import { expect } from 'vitest';
import { approve, check, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { writeFiles } from '../support/world.ts';
import { sandboxed, serve } from './sandboxed.ts';

const test = testWith('bwrap', 'curl');
const get = (...urls) => urls.map((url) => `curl -sm 10 ${url}`).join('\n');

/** Every host is then answered on loopback. */
async function behindProxy(options) {
  const [world, proxy] = await Promise.all([sandboxed(options), serve()]);
  const address = proxy.url.replace('//', '//user:dummy-proxy-password@');
  Object.assign(world.env, { http_proxy: address, https_proxy: address });
  return Object.assign(world, { proxy });
}

test("a change reaches the project's registries, the base's hosts and network.allow, through the company's proxy", async () => {
  const world = await behindProxy({ config: { network: { allow: ['api.example.test', '*.wild.test'] } } });
  await world.shell(get('http://base.example.test/'), { onBase: true });
  const open = ['base.example.test', 'api.example.test', 'a.wild.test', 'registry.npmjs.org'];
  const closed = ['other.example.test', 'base.example.test:8080', 'wild.test', 'pypi.org'];
  const output = await world.shell(`${get(...[...open, ...closed].map((host) => `http://${host}/`))}; env`);
  expect(world.proxy.urls().slice(1)).toEqual(open.map((host) => `http://${host}/`));
  expect(world.refused).toEqual(closed);
  expect(output).toContain('A maintainer can allow it with the setting network.allow: ["other.example.test"].');
  expect(world.proxy.asked[1].headers['proxy-authorization']).toBe(`Basic ${btoa('user:dummy-proxy-password')}`);
  expect(output).not.toContain('dummy-proxy-password');
});

test('a refused tunnel says why, and an allowed one goes on to the proxy that only .npmrc names', async () => {
  const [world, proxy] = await Promise.all([sandboxed(), serve()]);
  writeFiles(world.home, { '.npmrc': `https-proxy=${proxy.url}\n` });
  const output = await world.shell(
    'curl -si https://other.example.test; curl -s https://registry.npmjs.org; cat ~/.npmrc',
  );
  expect(output).toMatch(/^HTTP\/1.1 403 The sandbox refused a connection to other.example.test\./);
  expect(output).not.toContain('https-proxy');
  expect(proxy.urls()).toEqual(['registry.npmjs.org:443']);
});

test("this machine's ports are closed, to the base too, until network.allow names one", async () => {
  const [world, database, other] = await Promise.all([sandboxed(), serve(), serve()]);
  const ways = (port) => [
    `http://localhost:${port}`,
    ...['127.0.0.1', '127.1', '[::ffff:127.0.0.1]'].map((host) => `--noproxy '' -g http://${host}:${port}`),
  ];
  await world.shell(get(...ways(database.port)), { onBase: true });
  await world.shell(get(...ways(database.port)));
  expect(database.asked).toEqual([]);

  world.configure({ network: { allow: [`localhost:${database.port}`] } });
  expect(await world.shell(get(database.url, `http://localhost:${database.port}`, other.url))).toBe(
    'answered\nanswered\n',
  );
  world.configure({ network: { allow: ['*'] } });
  expect(await world.shell(get(other.url))).toBe('answered\n');
});

test('a port on another host gets an address in the sandbox, for programs that know no proxy', async () => {
  const world = await sandboxed({ config: { network: { allow: ['db.example.test:5432'] } } });
  const output = await world.shell('getent hosts db.example.test; grep -c ":1538 00000000:0000 0A" /proc/net/tcp');
  expect(output).toMatch(/^127\.99\.0\.1 +db.example.test\n1\n$/);
});

test('a refused host is named in the output, to the next agent and in the pull request', async () => {
  const world = await behindProxy({ github: {} });
  world.env.no_proxy = '127.0.0.1';
  const downloads = `require('child_process').execSync('curl -sf http://cdn.example.test/data');\n${check('ok(calc.half)')}`;
  const { outcome } = await world.run({
    implementer: [fix({ 'test/data.test.js': downloads }), fix({ 'test/data.test.js': null })],
    reviewer: [approve()],
  });
  const refusal =
    'The sandbox refused a connection to cdn.example.test. A maintainer can allow it with the setting network.allow';
  expect([outcome, world.proxy.asked]).toEqual(['merged', []]);
  expect(world.prompts('implementer')[1]).toContain(refusal);
  expect(world.prompts('reviewer')[0]).toContain('refused so far: cdn.example.test');
  expect(world.github.pulls[0].body).toContain(refusal);
});

test("a host that a moved base needs is opened by that base's own run", async () => {
  const world = await behindProxy({ config: { tests: { mutants: 'off' } } });
  const moveBase = () => {
    world.commit({
      'test/data.test.js': "require('child_process').execSync('curl -sf http://new.example.test/data');\n",
    });
    return approve();
  };
  expect(await world.run({ implementer: [fix()], reviewer: [moveBase] })).toMatchObject({
    outcome: 'merged',
    state: { rounds: { length: 1 } },
  });
});

test('a base that needs a service on this machine says so before any agent is paid', async () => {
  const database = await serve();
  const world = await sandboxed({
    files: { 'test/db.test.js': `require('net').connect(${database.port}, '127.0.0.1');\n` },
  });
  const { outcome, note } = await world.run({});
  expect([outcome, world.calls]).toEqual(['refused', []]);
  expect(note).toContain(`set network.allow: ["localhost:${database.port}"]`);
});
