// How many changes that do nothing `optimize -j 4` keeps, on a real timing: npx tsx bench/no-ops.ts [experiments]
// The whole engine runs, with real git. The agents are scripted, and keep a core busy while they work. One experiment
// in ten is a real gain, so that its neighbors are measured on a best that they did not start from.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { Ask } from '../src/agents/agent.ts';
import { runCampaign } from '../src/campaign/loop.ts';
import { layersOf } from '../src/campaign/objective.ts';
import { experimentsOf } from '../src/campaign/state.ts';
import { openProject } from '../src/config/project.ts';
import { createProject, report } from './project.ts';

const EXPERIMENTS = Number(process.argv[2] ?? 1000);
const busyFor = (steps: number | string): string => `awk "BEGIN { for (i = 0; i < ${steps}; i++) sum += i }"`;
/** Times a loop, and counts a third less for each gain. */
const HARNESS = `start=$EPOCHREALTIME; ${busyFor(100_000)}
awk "BEGIN { print ($EPOCHREALTIME - $start) * (2 / 3) ^ $(ls lib | grep -c gain) }"`;

const ask: Ask = async ({ round, checkout }) => {
  await execa('sh', ['-c', busyFor(1_000_000 * (1 + (round % 3)))]);
  const kind = round % 10 === 1 ? 'gain' : 'nothing';
  fs.writeFileSync(path.join(checkout.dir, `lib/${kind}-${round}`), '');
  return { message: kind };
};

const settings = { gates: { test: 'true' }, sandbox: 'off' };
using sample = await createProject('jobs-agent.mjs', { 'lib/start': '', 'score.sh': HARNESS }, settings);
const flags = { name: 'bench', direction: 'lower', scope: ['lib'], jobs: 4, iterations: EXPERIMENTS };
const project = openProject(sample.root, { PATH: process.env.PATH, HOME: path.dirname(sample.root) }, layersOf(flags));
const { campaign, outcome, note } = await runCampaign({ project, flags, ask, signal: new AbortController().signal });
if (outcome !== 'finished') throw new Error(note);

function percentKept(kind: string): number {
  const tried = experimentsOf(campaign).filter(({ description }) => description === kind);
  if (tried.some(({ confidence }) => confidence?.basis !== 'pairs')) throw new Error('An experiment was not timed.');
  const kept = tried.filter(({ status }) => status === 'keep').length;
  console.log(`${kind}: ${kept} of ${tried.length} kept`);
  return (100 * kept) / tried.length;
}

percentKept('gain');
report('The percentage kept of changes that do nothing', percentKept('nothing'), { atMost: 1 });
