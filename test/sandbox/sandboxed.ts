import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { readProject } from '../../src/project/read.ts';
import { openWorkspace } from '../support/real.ts';
import { createWorld, scratchDir, writeFiles } from '../support/world.ts';

/** A world in the default sandbox. It has a /tmp of its own, so a home folder there is another case than one elsewhere. */
export async function sandboxed({ config = {}, homeIn = '/var/tmp', ...options } = {}) {
  const world = await createWorld({ ...options, config: { sandbox: 'auto', ...config } });
  const home = scratchDir(homeIn);
  world.env.HOME = home;
  const change = world.git('commit-tree', '-p', world.base, '-m', 'A change', `${world.base}^{tree}`);
  /** Runs a command as gates are run, on a change unless `onBase`, and gives what it printed. */
  async function shell(command, { onBase = false, isSetup = false, name = onBase ? 'base' : 'gates' } = {}) {
    const { workspace } = await readProject(await openWorkspace(world), world.base, world.scratch, {
      needsTests: false,
    });
    await workspace.reset(workspace.checkout('reviewer'), { commit: world.base, base: world.base });
    const checkout = workspace.checkout(name);
    await workspace.reset(checkout, { commit: onBase ? world.base : change, base: world.base });
    let output = '';
    const collect = (lines) => {
      output += lines;
    };
    const ran = await workspace.shell(checkout, command, 150_000, collect, collect, { isSetup });
    Object.assign(world, { refused: ran.refused, causes: workspace.sandboxCauses(ran, output) });
    return output;
  }
  return Object.assign(world, { home, shell });
}

export function writePrograms(dir, programs) {
  writeFiles(dir, programs);
  for (const file of Object.keys(programs)) fs.chmodSync(path.join(dir, file), 0o755);
}

/** A server on loopback. `asked` lists its requests. As a proxy it answers for every host, and opens no tunnel. */
export async function serve(answer = (_, response) => response.end('answered\n')) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push(request);
    answer(request, response);
  });
  server.on('connect', (request, socket) => {
    asked.push(request);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, asked, urls: () => asked.map(({ url }) => url) };
}
