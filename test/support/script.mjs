// The script that demo/agent.mjs plays in tests: node demo/agent.mjs script.mjs <folder with steps.json>
// Beyond the demo's, a step may have `shell`, `hang`, `crash` and `error`.

import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { answerTo } from './answer.mjs';

const dir = process.argv[3];
const { AUTORESEARCH_ROLE: role, AUTORESEARCH_ROUND: round } = process.env;

async function play(prompt) {
  const log = path.join(dir, `${role}.calls`);
  const earlier = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n').length - 1 : 0;
  const steps = JSON.parse(fs.readFileSync(path.join(dir, 'steps.json'), 'utf8'))[role];
  const step = steps[earlier] ?? steps.at(-1);
  fs.appendFileSync(log, `${JSON.stringify({ round: Number(round), prompt, env: process.env, pid: process.pid })}\n`);
  if (step.shell) execSync(step.shell, { stdio: 'ignore', env: { ...process.env, SCRATCH: dir } });
  if (step.hang) await new Promise(() => setInterval(() => {}, 1000));
  if (step.crash) process.exit(7);
  if (step.error) throw step.error;
  return step.verdict ? { ...step, verdict: answerTo(prompt, step.verdict) } : step;
}

export const implementer = { [round]: play };
export const reviewer = implementer;
export const optimizer = implementer;
export const planner = implementer;
