// Vitest's setup file. The tests start git some 40,000 times, and each start from Node copies the worker's large
// process, which takes longer than git does. So in a worker, small shells that stay start it. The git is the real one,
// and tests that go through run.sh start it as users do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { memoize } from 'es-toolkit';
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

const assignmentOf = memoize((pair) => pair.replace(/(?<==).*/s, (value) => quote([value])));

Git.prototype.attempt = async function (args, input = '') {
  const shell = idle.pop() ?? startShell();
  const variables = Object.entries(this.env).flatMap(([name, value]) =>
    value !== undefined && /^\w+$/.test(name) ? assignmentOf(`${name}=${value}`) : [],
  );
  const command = `cd ${quote([this.cwd])} && ${variables.join(' ')} git ${quote(args)}`;
  if (input.length > 0) fs.writeFileSync(`${shell.dir}/in`, input);
  const files = `<${input.length > 0 ? '"$dir/in"' : '/dev/null'} >"$dir/out" 2>"$dir/err"`;
  shell.stdin.write(`{ ${command}; } ${files}; echo $?\n`);
  const [code] = await once(shell.stdout, 'data');
  const [stdout, stderr] = [fs.readFileSync(`${shell.dir}/out`), fs.readFileSync(`${shell.dir}/err`, 'utf8')];
  idle.push(shell);
  return { ok: Number(code) === 0, stdout, stderr: stderr && mask(stderr.trim()) };
};

afterAll(() => {
  for (const { stdin } of idle.splice(0)) stdin.end();
});
