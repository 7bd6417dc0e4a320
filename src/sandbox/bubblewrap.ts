// The sandbox on Linux. A command gets its own mounts, processes and network.
import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import type { Invocation } from '../exec/process.ts';
import { bundled } from '../support/package.ts';
import { readTextIfAny } from '../support/text.ts';
import type { Cache } from './caches.ts';
import type { Cell, Mechanism } from './mechanism.ts';
import type { Network } from './network.ts';
import { AS_ORDINARY_USER, accountsForRoot } from './root.ts';

const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
const OWN_FOLDERS = ['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', '--tmpfs', '/var/tmp'];
/** Not /tmp itself: Codex drops its helper programs when its home lies in TMPDIR. */
const TMP_DIR = '/tmp/sandbox';
/** The same for every command, since what setup makes may name it. */
const CACHE_DIR = '/var/cache/autoresearch';
/** Above the ports that Linux hands out, so no test is given it. */
const PROXY_PORT = 61_999;
/** Nobody in the sandbox may listen below it. */
const FIRST_FREE_PORT = 1024;
const LISTEN_FIRST =
  'env -i NODE_CHANNEL_FD=3 "$0" "$1" "$2" </dev/null || exit; shift 2; unset NODE_CHANNEL_{FD,SERIALIZATION_MODE}; exec "$@" 3>&-';

/** An address inside the sandbox, and what answers there. */
interface Door {
  address: string;
  port: number;
  endpoint?: Network['endpoints'][number];
}

/** Nothing if it is not installed. */
export function findBubblewrap({ PATH }: NodeJS.ProcessEnv): Mechanism | undefined {
  const [bwrap, bash] = ['bwrap', 'bash'].map((name) => which.sync(name, { nothrow: true, path: PATH }));
  if (!bwrap) return undefined;
  return {
    name: 'bubblewrap',
    hasOverlays: true,
    placesIn: async ({ view, network }) => ({
      home: view.home,
      cacheDir: CACHE_DIR,
      tmpDir: TMP_DIR,
      proxyPort: network && PROXY_PORT,
    }),
    async wrap(invocation, cell): Promise<Invocation> {
      const { network, view } = cell;
      const doors = network ? doorsOf(network) : [];
      const isRoot = process.getuid?.() === 0;
      const files = { ...(isRoot && accountsForRoot(view.home)), ...hostsFileFor(doors) };
      for (const [file, text] of Object.entries(files)) view.addStandIn(file, text);
      const listener = [
        process.execPath,
        bundled('config/sandbox/listen.cjs'),
        JSON.stringify(doors.map(({ address, port }) => [address, port])),
      ];
      const command = [
        bwrap,
        ...ISOLATION,
        ...(isRoot ? AS_ORDINARY_USER : []),
        ...mounts(cell),
        ...(network
          ? ['--unshare-net', '--', fs.realpathSync(bash ?? '/bin/bash'), '--norc', '-c', LISTEN_FIRST, ...listener]
          : ['--']),
        ...invocation.command,
      ];
      if (!network) return { ...invocation, command };
      const onServer: Invocation['onServer'] = (index, server) => {
        const { endpoint } = doors[Number(index)] as Door;
        if (endpoint) network.serveEndpoint(server, endpoint);
        else network.serveProxy(server);
      };
      return { ...invocation, command, onServer };
    },
  };
}

/** A service on this machine keeps its address. One elsewhere gets an address on the sandbox's own loopback. */
function doorsOf({ endpoints }: Network): Door[] {
  const reachable = endpoints.filter(({ port }) => port >= FIRST_FREE_PORT && port !== PROXY_PORT);
  const addressesOf = (host: string): string[] => {
    const index = reachable.findIndex((other) => other.host === host);
    return host === 'localhost' ? ['127.0.0.1', '::1'] : [`127.99.${index >> 7}.${(index % 128) + 1}`];
  };
  return [
    { address: '127.0.0.1', port: PROXY_PORT },
    ...reachable.flatMap((endpoint) =>
      addressesOf(endpoint.host).map((address) => ({ address, port: endpoint.port, endpoint })),
    ),
  ];
}

function hostsFileFor(doors: Door[]): Record<string, string> {
  const lines = doors.flatMap(({ address, endpoint }) =>
    endpoint && endpoint.host !== 'localhost' ? `${address} ${endpoint.host}\n` : [],
  );
  if (lines.length === 0) return {};
  const names = doors.map(({ endpoint }) => endpoint?.host).filter((host) => host !== 'localhost');
  const others = (readTextIfAny('/etc/hosts') ?? '')
    .split('\n')
    .filter((line) => !line.split(/\s+/).some((word) => names.includes(word)));
  return { '/etc/hosts': lines.join('') + others.join('\n') };
}

/** Outermost first, onto an empty root. */
function mounts({ view, scratchDir, cache }: Cell): string[] {
  const ownHome = path.join(scratchDir, 'home');
  view.furnish(ownHome);
  const steps: [place: string, args: string[]][] = [];
  for (const [file, rule] of view.changes()) {
    const hide = fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()
      ? ['--tmpfs', file]
      : ['--ro-bind', '/dev/null', file];
    steps.push([file, rule === 'hidden' ? hide : [rule === 'writable' ? '--bind-try' : '--ro-bind-try', file, file]]);
  }
  if (view.ruleAt(view.home) === 'hidden') steps.push([view.home, ['--bind', ownHome, view.home]]);
  for (const [link, target] of view.links)
    if (view.ruleAt(link) === 'hidden' && !view.standIns.has(link)) steps.push([link, ['--symlink', target, link]]);
  for (const [index, [file, standIn]] of [...view.standIns].entries()) {
    if (view.isInOwnHome(file) || typeof standIn !== 'string') continue;
    const copy = path.join(scratchDir, String(index));
    fs.writeFileSync(copy, standIn);
    steps.push([file, ['--ro-bind', copy, file]]);
  }
  steps.push([CACHE_DIR, cacheMount(cache)], [TMP_DIR, ['--dir', TMP_DIR]]);
  const sorted = steps.sort(([a], [b]) => a.length - b.length).flatMap(([, args]) => args);
  return [...OWN_FOLDERS, ...sorted, '--remount-ro', '/'];
}

function cacheMount({ dir, overlay }: Cache): string[] {
  return overlay
    ? ['--overlay-src', dir, '--overlay', overlay.upper, overlay.work, CACHE_DIR]
    : ['--bind', dir, CACHE_DIR];
}
