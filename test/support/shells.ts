// The tests start git some 40,000 times, and each start from Node copies the worker's large process, which takes longer
// than git does. So small shells that stay start it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { memoize } from 'es-toolkit';
import { quote } from 'shell-quote';

const assignmentOf = memoize((pair) => pair.replace(/(?<==).*/s, (value) => quote([value])));

class Shell {
  dir = fs.mkdtempSync(`${os.tmpdir()}/shell-`);
  /** It ends with its input, and so with the worker. */
  opening = `dir=${quote([this.dir])}; trap 'rm -r "$dir"' EXIT\n`;

  /** The line that runs the commands until one fails, and prints the exit code. */
  lineFor(commands, { cwd = '/', env, input = '' }) {
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && /^\w+$/.test(name) ? assignmentOf(`${name}=${value}`) : [],
    );
    const steps = commands.map((command) => `${variables.join(' ')} ${quote(command)}`);
    if (input.length > 0) fs.writeFileSync(`${this.dir}/in`, input);
    const files = `<${input.length > 0 ? '"$dir/in"' : '/dev/null'} >"$dir/out" 2>"$dir/err"`;
    return `{ cd ${quote([cwd])} && ${steps.join(' && ')}; } ${files}; echo $?\n`;
  }

  resultOf(code) {
    const [stdout, stderr] = [fs.readFileSync(`${this.dir}/out`), fs.readFileSync(`${this.dir}/err`, 'utf8')];
    return { ok: Number(code) === 0, stdout, stderr };
  }
}

const idle = [];

function startShell() {
  const shell = new Shell();
  const child = spawn('/bin/sh', { env: {}, stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.write(shell.opening);
  return { shell, child };
}

export async function run(commands, options) {
  const { shell, child } = idle.pop() ?? startShell();
  child.stdin.write(shell.lineFor(commands, options));
  const [code] = await once(child.stdout, 'data');
  const result = shell.resultOf(code);
  idle.push({ shell, child });
  return result;
}

/** Node's own pipes never block, so this one is reached through named ones. */
const blockingShell = memoize(() => {
  const shell = new Shell();
  const pipes = ['lines', 'codes'].map((name) => `${shell.dir}/${name}`);
  execFileSync('mkfifo', pipes);
  spawn('/bin/sh', ['-c', 'exec /bin/sh <"$0" >"$1"', ...pipes], { env: {}, stdio: ['ignore', 'ignore', 'inherit'] });
  const [lines, codes] = [fs.openSync(pipes[0], 'w'), fs.openSync(pipes[1], 'r')];
  fs.writeFileSync(lines, shell.opening);
  return { shell, lines, codes };
});

export function runSync(commands, options) {
  const { shell, lines, codes } = blockingShell();
  fs.writeFileSync(lines, shell.lineFor(commands, options));
  const code = Buffer.alloc(8);
  const length = fs.readSync(codes, code);
  if (length === 0) throw new Error('The shell has ended.');
  return shell.resultOf(code.subarray(0, length));
}

/** What was printed, less the last line's end. Throws for a failure. */
export function outputOf({ ok, stdout, stderr }) {
  if (!ok) throw new Error(`The command failed: ${stderr}`);
  return String(stdout).replace(/\n$/, '');
}
