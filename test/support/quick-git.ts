// Vitest's setup file. The tests start git some 40,000 times, and each start from Node copies the worker's large
// process, which takes longer than git does. So in a worker, small shells that stay start it. The git is the real one,
// and tests that go through run.sh start it as users do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { quote } from 'shell-quote';
import { afterAll } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { mask } from '../../src/support/mask.ts';

const idle = [];

function startShell() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'git-'));
  const { stdin, stdout } = spawn('/bin/sh', { env: {}, stdio: ['pipe', 'pipe', 'inherit'] });
  stdin.write(`dir=${quote([dir])}; trap 'rm -r "$dir"' EXIT\n`);
  return { dir, stdin, stdout };
}

Git.prototype.attempt = async function (args, input = '') {
  const shell = idle.pop() ?? startShell();
  const variables = Object.entries(this.env).flatMap(([name, value]) =>
    value !== undefined && /^\w+$/.test(name) ? `${name}=${quote([value])}` : [],
  );
  const command = `cd ${quote([this.cwd])} && ${variables.join(' ')} git ${quote(args)}`;
  fs.writeFileSync(`${shell.dir}/in`, input);
  shell.stdin.write(`{ ${command}; } <"$dir/in" >"$dir/out" 2>"$dir/err"; echo $?\n`);
  const [code] = await once(shell.stdout, 'data');
  const [stdout, stderr] = ['out', 'err'].map((name) => fs.readFileSync(`${shell.dir}/${name}`));
  idle.push(shell);
  return { ok: Number(code) === 0, stdout, stderr: mask(String(stderr).trim()) };
};

afterAll(() => {
  for (const { stdin } of idle.splice(0)) stdin.end();
});
