// What the benchmarks of whole runs share: a throw-away project with scripted agents, and a way to report a target.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { bundled } from '../src/support/package.ts';

export const RUN_SH: string = bundled('run.sh');

export interface BenchProject extends Disposable {
  root: string;
  /** The command line that starts its scripted agent. */
  agent: string;
  run(
    command: string[],
    options?: { input?: string; env?: NodeJS.ProcessEnv },
  ): Promise<{ stdout: string; durationMs: number }>;
}

/** `script` is a file in bench/ for demo/agent.mjs to play. */
export async function createProject(
  script: string,
  files: Record<string, string>,
  settings: object = {},
): Promise<BenchProject> {
  // Any install or build happens here, outside the timing.
  await execa(RUN_SH, ['--version']);
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-bench-'));
  const root = path.join(home, 'project');
  const agent = quote([process.execPath, bundled('demo/agent.mjs'), bundled('bench', script)]);
  const config = { rotation: ['a', 'b'], agents: { a: { command: agent }, b: { command: agent } }, ...settings };
  for (const [name, text] of Object.entries({ ...files, '.autoresearch/config.yaml': JSON.stringify(config) })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  const run: BenchProject['run'] = ([file = '', ...args], { input = '', env } = {}) =>
    execa(file, args, { cwd: root, input, env: { PATH: process.env.PATH, HOME: home, ...env }, extendEnv: false });
  const git = ['git', '-c', 'user.name=bench', '-c', 'user.email=bench@localhost', '-c', 'gc.auto=0'];
  for (const args of ['init -q', 'add --all', 'commit -qm Start', 'gc -q']) await run([...git, ...args.split(' ')]);
  return { root, agent, run, [Symbol.dispose]: () => fs.rmSync(home, { recursive: true, force: true }) };
}

/** Prints a figure beside its target. A miss makes the benchmark exit 1. */
export function report(what: string, value: number, target: { atMost: number } | { atLeast: number }): void {
  const [isMet, wanted] =
    'atMost' in target
      ? [value <= target.atMost, `at most ${target.atMost}`]
      : [value >= target.atLeast, `at least ${target.atLeast}`];
  console.log(`${what}: ${value.toFixed(2)} (target: ${wanted})${isMet ? '' : ' MISSED'}`);
  if (!isMet) process.exitCode = 1;
}

/** Runs a benchmark once for each case, bundled as the product is and in a process of its own, so that its peak memory is its own. */
export async function runEachAlone(file: string, cases: string[]): Promise<void> {
  const { build } = await import('esbuild');
  const outfile = bundled(`dist/bench-${path.parse(file).name}.js`);
  using _ = { [Symbol.dispose]: () => fs.rmSync(outfile, { force: true }) };
  const target = { format: 'esm', platform: 'node', target: 'node20' } as const;
  await build({ entryPoints: [file], outfile, bundle: true, packages: 'external', ...target });
  for (const name of cases)
    if (spawnSync(process.execPath, [outfile, name], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
