// Every git command on a repository goes through here. simple-git moves commits. The plumbing is spawned directly:
// a run has dozens of these commands, and simple-git and execa each take longer over one than git does.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { noop } from 'es-toolkit';
import { simpleGit } from 'simple-git';
import { deadlineIn } from '../support/clock.ts';
import { explain, Fault } from '../support/errors.ts';
import { mask } from '../support/mask.ts';

const DEADLINE = 20 * 60_000;
const TOO_SLOW = 'it did not finish in 20 minutes';

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

export class Git {
  constructor(
    readonly cwd: string,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  with(env: NodeJS.ProcessEnv, cwd: string = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env });
  }

  /** Adds settings through the environment, which keeps them off the disk and out of the process list. */
  configured(entries: [string, string][]): Git {
    const first = Number(this.env.GIT_CONFIG_COUNT ?? 0);
    const variables = entries.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    return this.with({ ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + entries.length) });
  }

  /** For commands whose exit code is the answer. */
  async attempt(args: string[], input?: string | Buffer): Promise<GitResult> {
    // Detached, and so out of reach of Ctrl-C, so that a finished turn is still saved.
    const child = spawn('git', args, { cwd: this.cwd, env: this.env, detached: true, signal: deadlineIn(DEADLINE) });
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on('data', (chunk) => stdout.push(chunk));
    child.stderr.on('data', (chunk) => stderr.push(chunk));
    // Git need not read all of it.
    child.stdin.on('error', noop).end(input);
    const [code, signal] = await once(child, 'close').catch((error: Error) => {
      throw failure(args, error.name === 'AbortError' ? TOO_SLOW : error.message);
    });
    if (signal) throw failure(args, `${signal} ended it`);
    return { ok: code === 0, stdout: Buffer.concat(stdout), stderr: mask(Buffer.concat(stderr).toString().trim()) };
  }

  async bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, input);
    if (!ok) throw failure(args, stderr);
    return stdout;
  }

  async text(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.bytes(args, input)).toString().replace(/\n$/, '');
  }

  /** For commands that are given `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.text(args)).split('\0').filter(Boolean);
  }

  /** For questions that git fails on when there is no answer. */
  async textIfAny(args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(args);
    return ok ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  async succeeds(args: string[]): Promise<boolean> {
    return (await this.attempt(args)).ok;
  }

  /** Clone, fetch and push. Under nohup a closing terminal ends git and not us, so one that was cut off is repeated. */
  async transfer(args: string[], signal: AbortSignal): Promise<string> {
    const output = (await this.transferOnce(args, signal)) ?? (await this.transferOnce(args, signal));
    if (output === undefined) throw failure(args, 'a signal ended it');
    return output;
  }

  /** Gives nothing if a signal from elsewhere ended it, which simple-git takes for a success. */
  private async transferOnce(args: string[], signal: AbortSignal): Promise<string | undefined> {
    signal.throwIfAborted();
    const deadline = deadlineIn(DEADLINE);
    let wasKilled = false;
    const git = simpleGit({
      baseDir: this.cwd,
      abort: AbortSignal.any([signal, deadline]),
      errors(error, { exitCode }) {
        wasKilled = exitCode === null;
        return error;
      },
      // All of it comes from the user, and was read before any agent started.
      allowEnvironment: Object.keys(this.env),
      allowConfig: ['*'],
    });
    try {
      const output = await git.env(this.env).raw(args);
      return wasKilled ? undefined : output;
    } catch (error) {
      throw failure(args, deadline.aborted ? TOO_SLOW : explain(error));
    }
  }
}

function failure(args: string[], detail: string): Fault {
  return new Fault(
    `git ${args[0]} failed: ${mask(detail.trim())}`,
    'Fix what git reports and run the same command again; the work so far is kept.',
  );
}
