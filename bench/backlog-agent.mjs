// The script that demo/agent.mjs plays for bench/backlog.ts. No model is called: a turn is a pause and a fixed answer.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TURN = 5000;
const test = (n, value) => ({ [`test/${n}.js`]: `require('node:assert').strictEqual(${value}, ${n});\n` });

function implement(prompt) {
  const n = Number(/# Task (\d+)/.exec(prompt)[1]);
  if (n > 2) {
    const source = n === 3 ? "require('./m4.js') - 1" : n;
    return { write: { [`m${n}.js`]: `module.exports = ${source};\n`, ...test(n, `require('../m${n}.js')`) } };
  }
  // Tasks 1 and 2 add a line at the same place, so they conflict when they start from the same base.
  const shared = fs.readFileSync('shared.js', 'utf8');
  const text = shared.includes('<<<<<<<') ? shared.replace(/^[<=>]{7}.*\n/gm, '') : `${shared}exports.n${n} = ${n};\n`;
  return { write: { 'shared.js': text, ...test(n, `require('../shared.js').n${n}`) } };
}

function review() {
  const requirements = [{ text: 'the task', met: true }];
  return { verdict: { summary: 'Scripted.', changesBehavior: true, requirements, findings: [] } };
}

const slowly = (step) => ({ [process.env.AUTORESEARCH_ROUND]: (prompt) => sleep(TURN, step(prompt)) });

export const implementer = slowly(implement);
export const reviewer = slowly(review);
