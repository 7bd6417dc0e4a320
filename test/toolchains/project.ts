// A throw-away project whose test command runs under a Recording, as a gate would run it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pick } from 'es-toolkit';
import { onTestFinished } from 'vitest';
import { runProcess } from '../../src/exec/process.ts';
import { Recording } from '../../src/project/recording/recording.ts';
import type { TestCase, TestReport } from '../../src/toolchains/results/test-case.ts';

interface RunOptions {
  only?: TestCase[];
  reportGlobs?: string[];
  env?: NodeJS.ProcessEnv;
  /** The command is killed a moment after a test has made the file `hanging`. */
  hangs?: boolean;
}

export interface Outcome extends TestReport {
  code: number | undefined;
  log: string;
  /** `status suite: name` for each test, sorted. */
  list: string[];
  named(name: string): TestCase;
}

export class Project {
  /** Its path holds a space, as does that of each scratch folder. */
  readonly dir: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(files: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
    const parent = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'test results ')));
    onTestFinished(() => fs.rmSync(parent, { recursive: true, force: true }));
    this.dir = path.join(parent, 'checkout');
    this.env = { ...pick(process.env, ['PATH', 'HOME', 'CARGO_HOME', 'RUSTUP_HOME']), CI: 'true', ...env };
    fs.mkdirSync(this.dir);
    this.write(files);
  }

  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.dir, name)), { recursive: true });
      fs.writeFileSync(path.join(this.dir, name), text);
    }
  }

  record(command = '', { only, reportGlobs = [] }: RunOptions = {}): Recording {
    const scratchDir = fs.mkdtempSync(path.join(this.dir, '../scratch '));
    return new Recording({ checkoutDir: this.dir, scratchDir, command, reportGlobs, only });
  }

  async run(command: string, options: RunOptions = {}): Promise<Outcome> {
    const recording = this.record(command, options);
    const env = recording.environment({ ...this.env, ...options.env });
    const killer = 'until [ -e hanging ]; do sleep 0.1; done; sleep 1; rm hanging; kill 0';
    // The trap keeps the shell waiting for the runner, which would else be killed before it has reported.
    const script = options.hangs ? `trap : TERM; { ${killer}; } & ${recording.command}` : recording.command;
    const { code, log } = await this.shell(script, env, recording);
    return { ...outcomeOf(await recording.finish()), code, log };
  }

  runUnrecorded(command: string): Promise<Pick<Outcome, 'code' | 'log'>> {
    return this.shell(command, this.env);
  }

  private async shell(script: string, env: NodeJS.ProcessEnv, recording?: Recording) {
    let log = '';
    const from = (stream: 'stdout' | 'stderr') => (lines: string) => {
      recording?.read(lines, stream);
      log += lines;
    };
    const { code } = await runProcess({
      command: ['bash', '-o', 'pipefail', '-c', script],
      cwd: this.dir,
      env,
      timeout: 120_000,
      signal: new AbortController().signal,
      onStdout: from('stdout'),
      onStderr: from('stderr'),
    });
    return { code, log };
  }
}

export function outcomeOf(report: TestReport): Omit<Outcome, 'code' | 'log'> {
  return {
    ...report,
    list: report.tests
      .map(({ status, unfinished, suite, name }) => `${unfinished ? 'unfinished' : status} ${suite}: ${name}`)
      .sort(),
    named(name) {
      const test = report.tests.find((own) => own.name === name);
      if (!test) throw new Error(`No test is named ${name}`);
      return test;
    },
  };
}

/** What is read from this output alone. */
export async function readOutput(output: string): Promise<Omit<Outcome, 'code' | 'log'>> {
  const recording = new Project().record();
  for (const line of output.split(/(?<=\n)/)) recording.read(line, 'stdout');
  return outcomeOf(await recording.finish());
}

export function packageJson(test: string, more: object = {}): Record<string, string> {
  return { 'package.json': JSON.stringify({ scripts: { test }, ...more }), '.npmrc': 'update-notifier=false\n' };
}

export function withoutTimes(log: string): string {
  return log.replace(/\d+(?:\.\d+)? ?m?s\b|duration_ms:? [\d.]+/g, '');
}
