// A program of its own, since only inside the sandbox can the preview be reached. It starts the server and the browser,
// opens each page, and prints a `Tour`. What the server says goes to stderr. Whoever started it ends what it leaves.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import prettyMs from 'pretty-ms';
import { type Plan, SIZES, type Tour, type Visit } from './tour.ts';
import { visit } from './visit.ts';

/** Above the ports that Linux hands out. */
const FIRST_LOCK_PORT = 61_000;
const LOCK_PORTS = 997;
/** In milliseconds. */
const PAUSE = 50;
const LAST_SERVER = 5000;

async function tour({ start, url, pages, browser: executablePath, patience }: Plan): Promise<Tour> {
  if (!(await takeTurnAt(url))) return { trouble: 'port', detail: '' };
  const detail = await startServer(start, url, patience);
  if (detail) return { trouble: 'server', detail };
  // Slow to load, so a server that does not start is spared it. `import` would take half as long again.
  const { chromium }: typeof import('playwright-core') = createRequire(import.meta.url)('playwright-core');
  // Past the proxy there is no network, so the browser's own updater is not reported as a refused connection.
  const env = { ...process.env, no_proxy: `${process.env.no_proxy ?? ''},update.googleapis.com,clients2.google.com` };
  const browser = await chromium.launch({ executablePath, env }).catch((error: Error) => error);
  if (browser instanceof Error) return { trouble: 'browser', detail: browser.message };
  const visits: Visit[] = [];
  for (const page of pages) {
    const address = new URL(page, url).href;
    for (const size of SIZES) {
      const first = await visit(browser, address, size);
      // A development server compiles a page when it is first asked for, and may fail or reload it meanwhile.
      const mayBeCold = size === SIZES[0] && (first.failure || first.faults.length > 0 || first.loads > 1);
      visits.push({ page, size, ...(mayBeCold ? await visit(browser, address, size) : first) });
    }
  }
  await browser.close();
  return { visits };
}

/**
 * Without the sandbox, another run's preview may want the same port, and its pages must not pass for ours. A second
 * port serves as the lock, since it is shared with just those who share the first. Says whether the first is then free.
 */
async function takeTurnAt(url: string): Promise<boolean> {
  const lockPort = FIRST_LOCK_PORT + (portOf(url) % LOCK_PORTS);
  const isLocked = (): Promise<boolean> =>
    once(net.createServer().listen(lockPort, '127.0.0.1'), 'listening').then(
      () => false,
      (error) => error.code === 'EADDRINUSE',
    );
  while (await isLocked()) await sleep(PAUSE);
  // The last one's server is ended just after its lock is.
  for (let waited = 0; await isListening(url); waited += PAUSE) {
    if (waited > LAST_SERVER) return false;
    await sleep(PAUSE);
  }
  return true;
}

function portOf(url: string): number {
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** Says what went wrong, if anything did. */
async function startServer(start: string, url: string, patience: number): Promise<string | undefined> {
  const server = spawn('bash', ['-c', start], { stdio: ['pipe', 2, 2], env: { ...process.env, BROWSER: 'none' } });
  const deadline = Date.now() + patience;
  while (!(await isListening(url))) {
    // One that exits with 0 may have left the server running.
    if (server.exitCode || server.signalCode)
      return `it ended with ${server.signalCode ?? `exit code ${server.exitCode}`}`;
    if (Date.now() > deadline) return `nothing answered at ${url} within ${prettyMs(patience)}`;
    await sleep(PAUSE);
  }
  return undefined;
}

async function isListening(url: string): Promise<boolean> {
  const socket = net.connect(portOf(url), new URL(url).hostname.replace(/^\[|\]$/g, ''));
  const isOpen = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isOpen;
}

const result = await tour(JSON.parse(process.argv[2] ?? ''));
process.stdout.write(JSON.stringify(result), () => process.exit());
