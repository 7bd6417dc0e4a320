import { vi } from 'vitest';
import { runProgram } from '../../src/commands/program.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** The command line without the half second that a new process takes. One at a time, as it borrows this process. */
export async function runInProcess(args, cwd, env) {
  const own = { cwd: process.cwd(), env: process.env, listeners: SIGNALS.flatMap((name) => process.listeners(name)) };
  const printed = { stdout: '', stderr: '', all: '' };
  const spies = ['stdout', 'stderr'].map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      for (const name of [stream, 'all']) printed[name] += text;
      return true;
    }),
  );
  process.chdir(cwd);
  process.env = { ...env };
  try {
    const exitCode = await runProgram(args);
    const { stdout, stderr, all } = printed;
    return { exitCode, stdout: stdout.trimEnd(), stderr: stderr.trimEnd(), all: all.trimEnd() };
  } finally {
    process.chdir(own.cwd);
    process.env = own.env;
    for (const spy of spies) spy.mockRestore();
    for (const name of SIGNALS)
      for (const listener of process.listeners(name))
        if (!own.listeners.includes(listener)) process.off(name, listener);
  }
}
