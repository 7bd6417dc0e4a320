// Proves a sandbox before it is relied on: a program in it tries three things that it must not be able to do.

import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { Project } from '../config/project.ts';
import type { OkOrReason } from '../support/errors.ts';
import { bundled } from '../support/package.ts';
import { removeTree } from '../support/remove.ts';
import { oneLine } from '../support/text.ts';
import { giveEmptyLayer } from './caches.ts';
import { allowedEnvironment } from './environment.ts';
import type { Sandbox } from './sandbox.ts';

const DEADLINE = 60_000;

export async function proveSandbox(sandbox: Sandbox, project: Project): Promise<OkOrReason> {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(project.stateDir, '.canary-')));
  const server = net.createServer((socket) => socket.on('error', () => {}).end());
  try {
    const [cwd, readOnly, secret] = ['checkout', 'read-only', 'secret'].map((name) => path.join(dir, name)) as [
      string,
      string,
      string,
    ];
    for (const folder of [cwd, readOnly]) fs.mkdirSync(folder);
    fs.writeFileSync(secret, '');
    giveEmptyLayer(cwd);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as net.AddressInfo;
    let [stdout, stderr] = ['', ''];
    const invocation = {
      command: [process.execPath, bundled('config/sandbox/canary.cjs'), secret, readOnly, String(port)],
      cwd,
      env: { PATH: allowedEnvironment(project).PATH },
      timeout: DEADLINE,
      signal: new AbortController().signal,
      onStdout: (lines: string) => (stdout += lines),
      onStderr: (lines: string) => (stderr += lines),
    };
    const { code } = await sandbox.run(invocation, { readable: [readOnly] });
    const said = stdout.split('\n').filter(Boolean);
    const isOpen = project.settings.network.allow.includes('*');
    const breaches = said.filter((line) => line !== 'done' && !(isOpen && line.startsWith('reach')));
    if (breaches.length > 0)
      return { ok: false, reason: `${sandbox.name} does not hold: a program in it could ${breaches.join(', and ')}` };
    if (code === 0 && said.includes('done')) return { ok: true };
    return {
      ok: false,
      reason: `${sandbox.name} cannot start: ${oneLine(stderr, 400) || `exit ${code ?? 'by signal'}`}`,
    };
  } finally {
    server.close();
    removeTree(dir);
  }
}
