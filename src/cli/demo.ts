import path from 'node:path';
import { parseTarget } from '../pipeline/target.ts';
import { EXIT_CODES, type Flags, interruption } from './context.ts';
import { watchRun } from './run.ts';
import { createSample } from './sample.ts';
import { print } from './terminal.ts';

export async function demo(_kind: string | undefined, flags: Flags): Promise<number> {
  const stream = flags.json ? process.stderr : process.stdout;
  print(
    'The agents in this demo are scripted: no model is called. The runner, acpx, git and the tests are real.\n',
    stream,
  );
  const project = await createSample('pipeline');
  const target = parseTarget('1', project.root, project.root);
  const { outcome } = await watchRun({ project, target, signal: interruption(), merge: true }, flags);
  const logs = path.relative('.', project.logsDir);
  if (outcome === 'merged') print(whereToLook(logs), stream);
  return EXIT_CODES[outcome];
}

function whereToLook(logs: string): string {
  return `
Where to look
  ${logs}/issue-1/log.md    the run, with its score trend
  ${logs}/issue-1/round-2/  a round's prompts, transcripts, diff and verdict
  ${logs}/results.tsv       one row per round
  ${logs}/project/          the sample repository, with the fix on main

For a real issue, log in to Codex, Claude and GitHub. Then, with autoresearch standing for run.sh if you use a clone:
  autoresearch doctor --project path/to/your/repository
  autoresearch 21 10 --project path/to/your/repository`;
}
