import { randomUUID } from 'node:crypto';
import { EXIT_CODES, type Flags, interruption, projectFrom } from '../context.ts';
import { watchRun } from '../run.ts';
import { print } from '../terminal.ts';
import { runJob } from './job.ts';
import { readJob } from './trigger.ts';

export async function action(flags: Flags): Promise<number> {
  const job = readJob(process.env);
  // A runner obeys lines such as `::add-mask::` in a step's output, and ours quotes issues, agents and gates.
  const resume = randomUUID();
  print(`::stop-commands::${resume}`);
  process.once('beforeExit', () => print(`::${resume}::`));

  const outcome = await runJob({
    job,
    project: projectFrom(flags),
    signal: interruption(),
    run: (options) => watchRun(options, flags),
    say: print,
  });
  // A failed job sends mail, and whoever closed the issue or the pull request needs none.
  return outcome === 'ignored' || outcome === 'dismissed' ? 0 : EXIT_CODES[outcome];
}
