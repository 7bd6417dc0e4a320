import path from 'node:path';
import type { Project } from '../config/project.ts';
import { parseTarget } from '../run/target.ts';
import { Refusal } from '../support/errors.ts';
import { EXIT_CODES, type Flags, interruption } from './context.ts';
import { reportCampaign, watchCampaign } from './optimize.ts';
import { watchRun } from './run.ts';
import { createSample } from './sample.ts';
import { print } from './terminal.ts';

const PIPELINE_SETTINGS = { gates: { test: 'node test/median.test.js' } };
const OPTIMIZE_SETTINGS = {
  gates: { test: 'node --test' },
  optimize: { direction: 'lower', scope: ['lib'], iterations: 5 },
};

export async function demo(kind: string | undefined, flags: Flags): Promise<number> {
  if (kind !== undefined && kind !== 'optimize')
    throw new Refusal(`There is no demo named "${kind}".`, 'Run `autoresearch demo` or `autoresearch demo optimize`.');
  const say = (text: string): void => print(text, flags.json ? process.stderr : process.stdout);
  const real = kind ? 'the tests and the timings' : 'git and the tests';
  say(`The agents in this demo are scripted: no model is called. The runner, acpx, ${real} are real.`);
  say('Only our own scripts run, so it uses no sandbox. A real run needs one.\n');
  const project = await (kind ? createSample(kind, OPTIMIZE_SETTINGS) : createSample('pipeline', PIPELINE_SETTINGS));
  const code = await (kind ? demoOptimize : demoPipeline)(project, flags);
  if (code === 0) say((kind ? whereToLookAfterOptimize : whereToLook)(path.relative('.', project.logsDir)));
  return code;
}

async function demoPipeline(project: Project, flags: Flags): Promise<number> {
  const target = parseTarget('1', project.root, project.root);
  const { outcome } = await watchRun({ project, target, signal: interruption(), merge: true }, flags);
  return EXIT_CODES[outcome];
}

async function demoOptimize(project: Project, flags: Flags): Promise<number> {
  const goal = { goal: 'Make countPrimes faster.', name: 'primes' };
  return reportCampaign(await watchCampaign({ project, flags: goal, signal: interruption() }, flags), flags);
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

function whereToLookAfterOptimize(logs: string): string {
  return `
Where to look
  ${logs}/optimize-primes/results.tsv    one row per experiment
  ${logs}/optimize-primes/experiment-2/  an experiment's prompt, transcript, diff and harness output
  ${logs}/project/                       the sample repository, with the kept commits on the branch

For your own project, log in to Codex and Claude, and write a score.sh that prints the metric. Then:
  autoresearch optimize "Make parsing faster" --direction lower --scope 'src/**' --time 1h`;
}
