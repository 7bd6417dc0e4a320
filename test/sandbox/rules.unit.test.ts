import fs from 'node:fs';
import { expect, test } from 'vitest';
import { hosts } from '../../src/config/values.ts';
import { isThisMachine } from '../../src/sandbox/network.ts';
import { listeningPorts, profileFor } from '../../src/sandbox/seatbelt.ts';
import { View } from '../../src/sandbox/view.ts';
import { proxyFor } from '../../src/support/proxy.ts';
import { scratchDir } from '../support/world.ts';

test('network.allow takes hosts as people write them', () => {
  const typed =
    'API.Example.com, https://me:pw@cdn.example.com/v1?x, .example.org, 127.0.0.1:5432, http://localhost, db.example.com.:5432, *';
  expect(hosts.parse(typed)).toEqual([
    'api.example.com',
    'cdn.example.com',
    '*.example.org',
    'localhost:5432',
    'localhost:80',
    'db.example.com:5432',
    '*',
  ]);
  for (const wrong of ['localhost', 'a b', 'example.*', 'example.com:99999', '*:443', '10.0.0.0/8'])
    expect(hosts.safeParse([wrong]).error?.issues[0].message, wrong).toMatch(/^expected hosts such as/);
});

test('loopback and link-local addresses are this machine, however they are written', () => {
  const own = [
    'localhost',
    'app.localhost',
    '127.3.2.1',
    '0.0.0.0',
    '::1',
    '::',
    '::ffff:127.0.0.1',
    '169.254.0.1',
    'fe80::1',
  ];
  expect([...own, 'example.com', '203.0.113.7', '2001:db8::1'].filter(isThisMachine)).toEqual(own);
});

test("NO_PROXY exempts domains, ports and ranges from the company's proxy", () => {
  const env = { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY: '.corp.test, one.test:8443,192.0.2.0/24' };
  const isProxied = ([host, port]) => proxyFor(env, host, port, false) === 'http://proxy.test:3128';
  const exempt = [
    ['corp.test', 443],
    ['a.corp.test', 443],
    ['one.test', 8443],
    ['192.0.2.9', 443],
  ];
  const proxied = [
    ['notcorp.test', 443],
    ['one.test', 443],
    ['198.51.100.1', 443],
  ];
  expect([...exempt, ...proxied].filter(isProxied)).toEqual(proxied);
});

// Seatbelt itself cannot run here. This shows only what it is asked to do.
test("Seatbelt's profile closes all files but those opened, and the ports that are taken but for ours", () => {
  const home = scratchDir();
  for (const folder of ['sdk/private', 'checkout']) fs.mkdirSync(`${home}/${folder}`, { recursive: true });
  const view = new View(home)
    .add('readable', [`${home}/sdk`])
    .add('hidden', [`${home}/sdk/private`])
    .add('writable', [`${home}/checkout`]);
  const network = { endpoints: [{ host: 'localhost', port: 5432 }] };
  const netstat = ['127.0.0.1.5432', '*.6379', '::1.5000']
    .map((address) => `tcp4  0  0  ${address}  *.*  LISTEN`)
    .join('\n');
  const cell = { view, network, scratchDir: `${home}/scratch`, cache: { dir: `${home}/cache` } };
  const profile = profileFor(cell, { tmpDir: `${home}/tmp`, proxyPort: 5000 }, listeningPorts(netstat)).replace(
    /\s+/g,
    ' ',
  );
  expect(profile).toMatch(/\(deny default/);
  expect(profile).toMatch(
    new RegExp(
      `\\(deny file-read\\* \\(subpath "/"\\).*\\(allow file-read\\*.*"${home}/sdk".*\\(deny file-read\\*[^;]*"${home}/sdk/private"`,
    ),
  );
  expect(profile.match(/\(deny network-outbound \(remote ip .*?\)\)/g)).toEqual([
    '(deny network-outbound (remote ip "localhost:6379"))',
  ]);
});
