// How much faster `backlog -j 4` is than `-j 1`: npx tsx bench/backlog.ts
// Ten local issues, two of them conflicting and one depending on another, through run.sh and acpx.
// The agents are scripted, and take 5 s a turn.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { range } from 'es-toolkit';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { bundled } from '../src/support/package.ts';

const TARGET = 2.5;

function projectFiles(): [string, string][] {
  const command = quote([process.execPath, bundled('demo/agent.mjs'), bundled('bench/backlog-agent.mjs')]);
  const config = { rotation: ['a', 'b'], agents: { a: { command }, b: { command } }, gates: { test: 'node check.js' } };
  return [
    ['.autoresearch/config.yaml', JSON.stringify(config)],
    ['check.js', "for (const file of require('node:fs').readdirSync('test')) require('./test/' + file);\n"],
    ['shared.js', 'exports.n0 = 0;\n'],
    ['test/0.js', "require('node:assert').strictEqual(require('../shared.js').n0, 0);\n"],
    ...range(1, 11).map((n): [string, string] => [
      `.autoresearch/issues/${n}.md`,
      `# Task ${n}\n${n === 3 ? 'Depends on #4\n' : ''}`,
    ]),
  ];
}

/** Throws unless all ten merge. */
async function secondsWith(jobs: number): Promise<number> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-bench-'));
  const cwd = path.join(dir, 'project');
  for (const [name, text] of projectFiles()) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), text);
  }
  const run = execa({ cwd, env: { PATH: process.env.PATH, HOME: dir }, extendEnv: false });
  await run`git init --quiet`;
  await run`git add --all`;
  await run`git -c user.name=bench -c user.email=bench@localhost commit --quiet --message Start`;

  const { durationMs } = await run`${bundled('run.sh')} backlog --jobs ${jobs}`;
  const merged = Number((await run`git rev-list --count HEAD`).stdout) - 1;
  if (merged !== 10) throw new Error(`${merged} of 10 issues merged in ${cwd}`);
  fs.rmSync(dir, { recursive: true });
  console.log(`-j ${jobs}: ${(durationMs / 1000).toFixed(1)} s`);
  return durationMs / 1000;
}

// Any install or build happens here, outside the timing.
await execa(bundled('run.sh'), ['--version']);
const ratio = (await secondsWith(1)) / (await secondsWith(4));
console.log(`-j 4 is ${ratio.toFixed(2)} times as fast as -j 1 (target: at least ${TARGET})`);
process.exitCode = ratio >= TARGET ? 0 : 1;
