// The sandbox on macOS. It has no mounts, so a command gets a home of links, and it shares the machine's loopback.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
// The package's manager has one proxy for a whole process, and we have one for each command.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { difference, mapValues, uniq } from 'es-toolkit';
import { execa } from 'execa';
import { parse } from 'shell-quote';
import { isWithin } from '../support/paths.ts';
import type { Cell, Mechanism, Places } from './mechanism.ts';
import type { Rule } from './view.ts';

export const seatbelt: Mechanism = {
  name: 'Seatbelt',
  hasOverlays: false,
  async placesIn({ scratchDir, network, cleanUp }): Promise<Places> {
    const server = network && net.createServer().listen(0, '127.0.0.1');
    if (server) await once(server, 'listening');
    if (server) network.serveProxy(server);
    const [home, cacheDir] = [path.join(scratchDir, 'home'), path.join(scratchDir, 'cache')];
    // A socket's path may have 104 bytes, and programs put theirs here.
    const tmpDir = fs.realpathSync(fs.mkdtempSync('/tmp/autoresearch-'));
    cleanUp.push(tmpDir);
    return { home, cacheDir, tmpDir, proxyPort: (server?.address() as net.AddressInfo | undefined)?.port };
  },
  async wrap(invocation, cell, places) {
    furnish(cell, places);
    const { stdout } = await execa('/usr/sbin/netstat', ['-an', '-p', 'tcp']);
    const { home } = cell.view;
    // Variables such as XDG_CONFIG_HOME must lead to our copies too.
    const env = mapValues(invocation.env, (value = '', name) =>
      name !== 'PATH' &&
      isWithin(home, value) &&
      cell.view.ruleAt(value) === 'hidden' &&
      !isWithin(cell.scratchDir, value)
        ? places.home + value.slice(home.length)
        : value,
    );
    const profile = profileFor(cell, places, listeningPorts(stdout));
    return { ...invocation, env, command: ['/usr/bin/sandbox-exec', '-p', profile, ...invocation.command] };
  },
};

function furnish({ view, cache }: Cell, { home, cacheDir }: Places): void {
  view.furnish(home);
  fs.symlinkSync(cache.dir, cacheDir);
  const open = view.changes().flatMap(([file, rule]) => (rule === 'hidden' ? [] : file));
  for (const file of [...open, ...view.links.keys()].filter((one) => isWithin(view.home, one))) {
    const place = path.join(home, path.relative(view.home, file));
    if (view.ruleAt(path.dirname(file)) !== 'hidden' || fs.lstatSync(place, { throwIfNoEntry: false })) continue;
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.symlinkSync(file, place);
  }
}

/** Tests must be able to reach servers of their own, so of the loopback only the ports that are `taken` are closed. */
export function profileFor({ view, scratchDir, cache, network }: Cell, places: Places, taken: number[]): string {
  const pathsWith = (wanted: Rule): string[] => view.changes().flatMap(([file, rule]) => (rule === wanted ? file : []));
  const writable = [...pathsWith('writable'), scratchDir, cache.dir, places.tmpDir];
  const wrapped = wrapCommandWithSandboxMacOS({
    command: 'true',
    needsNetworkRestriction: network !== undefined,
    allowLocalBinding: true,
    allowLocalPorts: [],
    allowUnixSockets: writable,
    allowPty: true,
    allowGitConfig: true,
    readConfig: {
      denyOnly: ['/'],
      literalDenyOnly: pathsWith('hidden'),
      literalAllowWithinDeny: ['/dev', ...pathsWith('readable'), ...writable],
    },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/tty', '/dev/fd'],
      literalAllowOnly: writable,
      denyWithinAllow: [],
      literalDenyWithinAllow: pathsWith('hidden').filter((file) => !writable.some((open) => isWithin(file, open))),
    },
  });
  const words = parse(wrapped);
  const open = [
    places.proxyPort,
    ...(network?.endpoints ?? []).flatMap(({ host, port }) => (host === 'localhost' ? port : [])),
  ];
  // The last rule that matches wins.
  return [
    words[words.indexOf('/usr/bin/sandbox-exec') + 2],
    ...[...view.links.keys()].map((link) => `(allow file-read-metadata (literal ${JSON.stringify(link)}))`),
    ...(network ? difference(taken, open) : []).map(
      (port) => `(deny network-outbound (remote ip "localhost:${port}"))`,
    ),
  ].join('\n');
}

export function listeningPorts(netstat: string): number[] {
  return uniq(
    [...netstat.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN/gm)].map(([, port]) => Number(port)),
  );
}
