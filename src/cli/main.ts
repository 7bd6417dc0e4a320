#!/usr/bin/env node
// The command line. Each command's code is imported only when it is chosen, which keeps --help and status quick.
import { Command, CommanderError } from 'commander';
import { explain, Fault, Refusal } from '../support/errors.ts';
import { readBundled } from '../support/package.ts';
import { print } from './terminal.ts';

const program = new Command('autoresearch')
  .description('Takes an issue to a merged pull request. Running the same command again carries on.')
  .version(JSON.parse(readBundled('package.json')).version)
  .usage('<issue> [max-rounds] [options]\n       autoresearch <command> [options]')
  .argument('<issue>', "21, #21, an issue's address or a Markdown file")
  .argument('[max-rounds]', 'rounds before the work is handed to a person (default: 10)')
  .option('-p, --project <dir>', 'the repository (default: the one that you are in)')
  .option('-a, --agents <names>', 'the agents that take turns (default: codex,claude)')
  .option('--threshold <score>', 'the score to merge at (default: 9.0)')
  .option('--no-merge', 'stop at the open pull request')
  .option('--restart', 'start afresh, keeping the old archive')
  .option('-c, --continue', 'carry on from the journal, which is the default')
  .option('--json', 'print the result as JSON')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('See `autoresearch --help`.')
  .exitOverride()
  .action(async (issue, maxRounds, flags) => {
    process.exitCode = await (await import('./run.ts')).run(issue, maxRounds, flags);
  });

program
  .command('demo')
  .description('take a sample issue to a merge with scripted agents; needs no account')
  .action(async () => {
    process.exitCode = await (await import('./demo.ts')).demo(program.opts());
  });

// A closed pipe or terminal must not end a run half-way.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected = error instanceof Fault || (error instanceof Error && 'syscall' in error);
  print(isExpected || !(error instanceof Error) ? `error: ${explain(error)}` : String(error.stack), process.stderr);
  if (program.opts().json) print(JSON.stringify({ error: explain(error) }));
  return error instanceof Refusal ? 2 : 1;
}
