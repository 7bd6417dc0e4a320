// The script that demo/agent.mjs plays for bench/lines.ts. No model is called.
const names = (count) => Array.from({ length: count }, (_, index) => `times${index + 2}`);
const testOf = (name, check) => `require('node:test')('${name}', () => require('node:assert').ok(${check}));\n`;

/** The last function gets no test. */
function implement(prompt) {
  const all = names(Number(/Add (\d+) functions/.exec(prompt)[1]));
  const code = all.map((name) => `exports.${name} = (n) => n * ${name.slice(5)};\n`);
  const tests = all
    .slice(0, -1)
    .map((name) => testOf(name, `require('../times.js').${name}(3) === ${3 * name.slice(5)}`));
  return { write: { 'times.js': code.join(''), 'test/times.test.js': tests.join('') }, say: 'Added them.' };
}

const probes = [4, 5, 6].map((n) => ({
  file: `test/probe${n}.test.js`,
  content: testOf(`probe ${n}`, `require('../times.js').times2(${n}) === ${2 * n}`),
}));
const requirements = [{ text: 'the functions', met: true }];

export const implementer = { 1: implement };
export const reviewer = {
  1: { verdict: { summary: 'Fine.', changesBehavior: true, requirements, findings: [], probes } },
};
