// The script that demo/agent.mjs plays for bench/rounds.ts: instant turns, and a pass in the round that the issue names.
import fs from 'node:fs';

const { AUTORESEARCH_ROUND: round } = process.env;

function implement(prompt) {
  const flood = Number(/Print (\d+) MB/.exec(prompt)?.[1] ?? 0);
  const text = `${'output '.repeat(1400)}\n`;
  const update = { sessionUpdate: 'tool_call_update', toolCallId: 'flood', status: 'completed', rawOutput: text };
  const line = `${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 'demo', update } })}\n`;
  return printTimes(line, Math.round((flood * 1e6) / text.length)).then(() => ({
    write: {
      'half.js': `module.exports = (n) => n / 2; // round ${round}\n`,
      'test/half.test.js': "require('node:assert').equal(require('../half.js')(4), 2);\n",
      ...(prompt.includes('Edit the lockfile.') && { 'package-lock.json': bumped() }),
    },
    say: `Round ${round}: I dealt with each finding. ${'Here is why. '.repeat(30)}`,
  }));
}

const bumped = () => fs.readFileSync('package-lock.json', 'utf8').replace(/"2\.0\.\d+"/g, `"2.0.${round}"`);

async function printTimes(line, times) {
  for (let printed = 0; printed < times; printed += 1)
    await new Promise((resolve) => process.stdout.write(line, resolve));
}

function review(prompt) {
  const passes = prompt.includes(`Pass in round ${round}.`);
  const finding = (n) => ({
    dimension: 'correctness',
    severity: 'minor',
    problem: `Round ${round}, point ${n}. ${'Detail. '.repeat(30)}`,
  });
  const findings = passes ? [] : [1, 2, 3].map(finding);
  return {
    verdict: { summary: 'Scripted.', changesBehavior: true, requirements: [{ text: 'half', met: true }], findings },
  };
}

export const implementer = { [round]: implement };
export const reviewer = { [round]: review };
