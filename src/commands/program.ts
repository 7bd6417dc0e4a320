// The command line. Each command's code is imported only when it is chosen, which keeps --help quick.
import { Command, CommanderError, Option } from 'commander';
import { explain, Fault, Refusal } from '../support/errors.ts';
import { readBundled } from '../support/package.ts';
import { print } from './terminal.ts';

/** A command's function gets its arguments, then every flag, and gives the exit code. */
type Handler = (...argumentsAndFlags: never[]) => Promise<number>;

/** Flags that several commands have. */
const FLAGS = {
  project: ['-p, --project <dir>', 'the repository (default: the one that you are in)'],
  agents: ['-a, --agents <names>', 'the agents that take turns (default: codex,claude)'],
  threshold: ['--threshold <score>', 'the score to merge at (default: 9.0)'],
  base: ['--base <branch>', 'the branch to start from and merge into; for verify, any revision to compare with'],
  merge: ['--no-merge', 'stop at the open pull request'],
  say: ['--say <text>', 'answer a question, or steer the run'],
  accept: ['--accept', 'accept the open doubts of the commit that was handed off, and merge it'],
  restart: ['--restart', 'start afresh, keeping the old archive'],
  continue: ['-c, --continue', 'carry on from the journal, which is the default'],
  json: ['--json', 'print the result as JSON'],
} satisfies Record<string, [string, string]>;
type Flag = keyof typeof FLAGS;
const OF_A_RUN: Flag[] = ['agents', 'threshold', 'base', 'merge', 'restart', 'continue'];

/** Gives the exit code. */
export async function runProgram(args: string[]): Promise<number> {
  let exitCode = 0;
  const program = defineProgram((code) => {
    exitCode = code;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return report(error, program);
  }
}

function defineProgram(onExit: (code: number) => void): Command {
  const program = new Command('autoresearch')
    .description('Takes an issue to a merged pull request. Running the same command again carries on.')
    .version(JSON.parse(readBundled('package.json')).version)
    .usage('<issue> [max-rounds] [options]\n       autoresearch <command> [options]')
    .argument('<issue>', "21, #21, an issue's address or a Markdown file")
    .argument('[max-rounds]', 'rounds before the work is handed to a person (default: 10)')
    .showHelpAfterError('See `autoresearch --help`.')
    .enablePositionalOptions()
    .exitOverride()
    .action(async (issue, maxRounds, flags) => {
      onExit(await (await import('./run.ts')).run(issue, maxRounds, flags));
    });
  for (const flag of Object.keys(FLAGS) as Flag[]) program.addOption(optionFor(flag));

  /** The module exports a function with the command's name. Every command has --project and --json. */
  function command(usage: string, description: string, load: () => Promise<object>, shared: Flag[] = []): Command {
    const added = program.command(usage, { hidden: usage === 'action' }).description(description);
    const own: Flag[] = ['project', ...shared, 'json'];
    for (const flag of own) added.addOption(optionFor(flag));
    return added.action(async () => {
      // A flag may also stand before the command's name.
      for (const flag of (Object.keys(FLAGS) as Flag[]).filter(
        (name) => program.getOptionValueSource(name) === 'cli',
      )) {
        if (!own.includes(flag)) added.error(`error: unknown option '${optionFor(flag).long}'`);
        added.setOptionValue(flag, program.getOptionValue(flag));
      }
      const handler: Handler = Reflect.get(await load(), added.name());
      onExit(await handler(...(added.processedArgs as never[]), added.opts() as never));
    });
  }

  command('demo [optimize]', 'see a run with scripted agents; needs no account', () => import('./demo.ts'));

  const init = command('init', 'write a config and a program.md to edit', () => import('./init.ts'));
  init.option('--action', 'also write the GitHub workflow');

  command('doctor', 'check the tools, logins, token, sandbox and gates', () => import('./doctor/doctor.ts'), [
    'agents',
    'base',
  ]);

  command(
    'verify [change]',
    'judge a branch, a commit or a pull request; merges nothing',
    () => import('./verify/verify.ts'),
    ['agents', 'threshold', 'base'],
  )
    .option('--review', 'also have an agent review it; without this, no model is called')
    .option('--comment', 'keep the result in one comment on the pull request')
    .option('--last <n>', "judge each of the base's last commits")
    .option('--accept', 'install and test it although it brings a new install script or address')
    .option('--trust', 'run the code of somebody without write access as if it were ours');

  command('plan <issue>', 'have an agent split a large issue into parts', () => import('./plan/plan.ts'), [
    'agents',
    'base',
    'say',
    'restart',
  ]).option('--create', 'file the stored plan as issues');

  command('status', 'list every run', () => import('./status.ts'));

  command('logs <issue>', "tell a run's story", () => import('./logs.ts'))
    .option('--round <n>', 'one round in full')
    .option('-f, --follow', 'keep printing until the run ends');

  command('report [issue]', 'write the runs as one HTML file', () => import('./report.ts'));

  command('stop <issue>', 'interrupt a run or a campaign from another terminal', () => import('./stop.ts'));

  command(
    'clean [issue]',
    'remove the workspaces of runs that are over, or dismiss one',
    () => import('./clean/clean.ts'),
  );

  command('backlog', 'work through the open issues', () => import('./backlog/backlog.ts'), OF_A_RUN)
    .option('--label <label>', 'only issues with this label')
    .option('-j, --jobs <n>', 'issues at once (default: 1)')
    .option('--dry-run', 'print the order, and start nothing');

  command('optimize [goal]', 'keep the changes that measurably improve a metric', () => import('./optimize.ts'), [
    ...OF_A_RUN,
    'say',
    'accept',
  ])
    .option('--harness <command>', 'prints the metric (default: score.sh, autoresearch.sh or .auto/measure.sh)')
    .option('--holdout <command>', 'a second harness, which agents do not see and a gain must not lose on')
    .option('--compare <command>', "prints results, which a gain must leave as the baseline's are")
    .option('--metric <name>', "which of the harness's metrics to improve")
    .option('--direction <direction>', 'lower or higher')
    .option('--scope <globs...>', 'the files that agents may change')
    .option('--off-limits <globs...>', 'files inside the scope that they may not')
    .option('--hide <globs...>', 'files that they may not even read')
    .option('--constraint <rule...>', 'a limit on another metric, such as "memory <= 1.2x"')
    .option('--evidence <preset>', 'how much to measure: long, default, short or single')
    .option('-j, --jobs <n>', 'agents at once (default: 1)')
    .option('--iterations <n>', 'experiments before stopping')
    .option('--time <duration>', 'time before stopping (default: 4h)')
    .option('--name <slug>', 'names the branch and the archive')
    .option('--submit', 'send the result through review to a pull request');

  command('action', 'what action.yml runs', () => import('./action/action.ts'), ['agents', 'threshold', 'base']);

  return program;
}

function optionFor(flag: Flag): Option {
  const option = new Option(...FLAGS[flag]);
  return flag === 'accept' ? option.conflicts('restart') : option;
}

function report(error: unknown, program: Command): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected = error instanceof Fault || (error instanceof Error && 'syscall' in error);
  print(isExpected || !(error instanceof Error) ? `error: ${explain(error)}` : String(error.stack), process.stderr);
  if ([program, ...program.commands].some((one) => one.opts().json)) print(JSON.stringify({ error: explain(error) }));
  return error instanceof Refusal ? 2 : 1;
}
