// Five runs of one night, with scripted agents and costs. The README's picture shows them too.
import { accept, approve, object } from '../support/calc.ts';
import { createNamed } from '../support/one-round.ts';

const paid = (step, usd) => ({ ...step, usd, tokens: usd * 200_000 });
const moduleWith = (name, source, assertions, more = {}) => ({
  write: {
    [`${name}.js`]: source,
    [`test/${name}.test.js`]: `const assert = require('node:assert');
const { test } = require('node:test');
const { ${name} } = require('../${name}.js');

${Object.entries(assertions)
  .map(([title, assertion]) => `test('${title}', () => assert.${assertion});\n`)
  .join('')}`,
    ...more,
  },
  say: `Added \`${name}\`, with tests.`,
});

const PERCENT = `exports.percent = (part, whole) => {
  if (whole === 0) {
    return Number.NaN;
  }
  return Math.round((100 * part) / whole);
};
`;
const percent = (body) => moduleWith('percent', body, { '1 of 3 is 33': 'equal(percent(1, 3), 33)' });
const OLD_PERCENT = 'exports.percent = (part, whole) => {\n  return (100 * part) / whole;\n};\n';
const COMPARISON = {
  file: 'compare.js',
  run: 'node compare.js',
  content:
    "for (const [a, b] of [[1, 2], [1, 3], [1, 4]]) console.log('percent', a, b, '=', require('./percent.js').percent(a, b));",
};
const mean = (n) =>
  moduleWith('mean', `exports.mean = (a, b) => (a + b) / 2;\n// ${n}\n`, { 'of 2 and 4': 'equal(mean(2, 4), 3)' });
const clamp = moduleWith('clamp', 'exports.clamp = (n, most) => {\n  if (n > most) return most;\n  return n;\n};\n', {
  'a small number stays': 'equal(clamp(1, 5), 1)',
});
const double = moduleWith('double', 'exports.double = (n) => n * 2;\n', { 'of 4': 'equal(double(4), 8)' });
const asks = (question) => ({ implementer: [paid({ say: `NEEDS-HUMAN: ${question}` }, 0.11)] });

const ISSUES = {
  31: [
    'Round percentages',
    '`percent(1, 3)` gives 33.333…, and the invoice prints all of it.\nIt should give a whole number.',
  ],
  32: ['Add double()', 'Like `sum(n, n)`.'],
  33: ['Add clamp()', 'Keep a number under a limit.'],
  34: ['Make divide() safe', 'It crashes the importer.'],
  35: ['Add mean()', 'Of two numbers.'],
};

export async function aNight() {
  const world = await createNamed({
    github: {},
    files: { 'percent.js': OLD_PERCENT },
    config: { tests: { mutants: 'veto' } },
  });
  for (const [number, [title, body]] of Object.entries(ISSUES))
    world.github.addIssue({ number: Number(number), title, body });

  const reviews = [
    object('major'),
    object('minor', 'correctness', 'It overflows.'),
    object('critical', 'tests', 'No test has a negative number.'),
  ];
  await world.run(
    { implementer: [({ round }) => paid(mean(round), 0.3)], reviewer: reviews.map((review) => paid(review, 0.2)) },
    { issue: '35', maxRounds: 3 },
  );
  await world.run(asks('Should `divide(1, 0)` throw, or give null?'), { issue: '34' });
  await world.run({ implementer: [paid(clamp, 0.4)], reviewer: [approve()] }, { issue: '33', maxRounds: 1 });
  await world.run(asks('Should it take strings too?'), { issue: '32' });
  await world.run(
    { implementer: [paid(double, 0.3)], reviewer: [paid(approve(), 0.2)] },
    { issue: '32', say: 'Only numbers.' },
  );

  const grounds = { reason: 'The importer never passes an empty whole.', asked: 'should give a whole number' };
  const style = {
    dimension: 'style',
    severity: 'suggestion',
    file: 'percent.js',
    line: 5,
    problem: 'Say that halves round up.',
  };
  const reviewer = [
    accept('line', grounds, { comparisons: [COMPARISON] }),
    accept('difference', { ...grounds, reason: 'Only the rounding differs.' }, { findings: [style] }),
  ];
  await world.run(
    { implementer: [paid(percent(PERCENT), 0.55)], reviewer: reviewer.map((review) => paid(review, 0.24)) },
    { issue: '31' },
  );
  return world;
}
