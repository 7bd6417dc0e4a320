// How much faster `backlog -j 4` is than `-j 1`: npx tsx bench/backlog.ts
// Ten local issues, two of them conflicting and one depending on another, through run.sh and acpx.
// The agents are scripted, and take 5 s a turn.
import { range } from 'es-toolkit';
import { createProject, RUN_SH, report } from './project.ts';

const ISSUES = range(1, 11).map((n) => [
  `.autoresearch/issues/${n}.md`,
  `# Task ${n}\n${n === 3 ? 'Depends on #4\n' : ''}`,
]);
const FILES: Record<string, string> = {
  'check.js': "for (const file of require('node:fs').readdirSync('test')) require('./test/' + file);\n",
  'shared.js': 'exports.n0 = 0;\n',
  'test/0.js': "require('node:assert').strictEqual(require('../shared.js').n0, 0);\n",
  ...Object.fromEntries(ISSUES),
};

/** Throws unless all ten merge. */
async function secondsWith(jobs: number): Promise<number> {
  using project = await createProject('backlog-agent.mjs', FILES, { gates: { test: 'node check.js' } });
  const { durationMs } = await project.run([RUN_SH, 'backlog', '--jobs', String(jobs)]);
  const merged = Number((await project.run(['git', 'rev-list', '--count', 'HEAD'])).stdout) - 1;
  if (merged !== 10) throw new Error(`${merged} of 10 issues merged`);
  console.log(`-j ${jobs}: ${(durationMs / 1000).toFixed(1)} s`);
  return durationMs / 1000;
}

report('The speed of -j 4 over -j 1', (await secondsWith(1)) / (await secondsWith(4)), { atLeast: 2.5 });
