// How many more experiments an hour `optimize -j 4` makes than `-j 1`: npx tsx bench/jobs.ts [experiments]
// Through run.sh and acpx. The agents are scripted, and pause for ten times as long as judging an experiment takes.
import fs from 'node:fs';
import path from 'node:path';
import { CAMPAIGN_JOURNAL } from '../src/campaign/journal.ts';
import { journalFile } from '../src/journal/layout.ts';
import { readJournal } from '../src/journal/lines.ts';
import { createProject, RUN_SH, report } from './project.ts';

const EXPERIMENTS = Number(process.argv[2] ?? 8);
/** One experiment in four is a gain, and the others are losses. A run of the harness takes a second. */
const FILES: Record<string, string> = {
  'lib/start': '',
  'score.sh': 'sleep 1; echo $(( 1000 + $(ls lib | grep -c loss) - $(ls lib | grep -c gain) ))',
};

/** In seconds: the time from the baseline to the end, and the part of it in which no agent was at work. */
async function campaignWith(
  jobs: number,
  pause: number,
  experiments: number,
): Promise<{ whole: number; judging: number }> {
  using project = await createProject('jobs-agent.mjs', FILES, { gates: { test: 'true' }, sandbox: 'off' });
  fs.writeFileSync(path.join(project.root, '../pause'), String(1000 * pause));
  const flags = `--name bench --direction lower --scope lib --jobs ${jobs} --iterations ${experiments} --json`;
  const { kept, archive } = JSON.parse((await project.run([RUN_SH, 'optimize', ...flags.split(' ')])).stdout);
  if (kept !== Math.floor(experiments / 4)) throw new Error(`${kept} of ${experiments} experiments were kept`);
  const events = readJournal(journalFile(archive), CAMPAIGN_JOURNAL);
  let [whole, judging, atWork] = [0, 0, 0];
  for (let at = events.findIndex(({ type }) => type === 'baselined'); at < events.length - 1; at += 1) {
    const [event, following] = [events[at], events[at + 1]];
    atWork += Number(event?.type === 'turn_started') - Number(event?.type === 'proposed');
    const seconds = (Date.parse(following?.at ?? '') - Date.parse(event?.at ?? '')) / 1000;
    whole += seconds;
    if (atWork === 0) judging += seconds;
  }
  return { whole, judging };
}

async function perHourWith(jobs: number, pause: number): Promise<number> {
  const { whole, judging } = await campaignWith(jobs, pause, EXPERIMENTS);
  const perHour = (3600 * EXPERIMENTS) / whole;
  console.log(
    `-j ${jobs}: ${perHour.toFixed(0)} experiments an hour; judging one took ${(judging / EXPERIMENTS).toFixed(2)} s`,
  );
  return perHour;
}

const pause = (10 * (await campaignWith(1, 0, 4)).judging) / 4;
console.log(`A turn pauses for ${pause.toFixed(1)} s`);
const alone = await perHourWith(1, pause);
report('The speed of -j 4 over -j 1', (await perHourWith(4, pause)) / alone, { atLeast: 3 });
