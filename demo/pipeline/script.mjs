// What the demo's agents do in each round: a fix that passes the tests and the review but drops fractions, then the right one.
import fs from 'node:fs';

const median = (sorted) => `export function median(numbers) {
  const sorted = ${sorted};
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
`;
const OLD_TESTS = fs.readFileSync(new URL('project/test/median.test.js', import.meta.url), 'utf8');
const NEW_TESTS = `test('numbers sort by value', () => assert.equal(median([2, 10, 33]), 10));
test('the input is left alone', () => assert.equal(median(Object.freeze([3, 1, 2])), 2));
`;
const TITLE = 'TITLE: Sort a copy by value in median()';
const DESCRIPTION = 'median() sorted numbers as text, and in place. It now sorts a copy by value.';

export const implementer = {
  1: {
    write: { 'lib/median.js': median('Int32Array.from(numbers).sort()'), 'test/median.test.js': OLD_TESTS + NEW_TESTS },
    say: `${TITLE}\n\n${DESCRIPTION}`,
  },
  2: {
    write: { 'lib/median.js': median('numbers.toSorted((a, b) => a - b)') },
    say: `${TITLE}\n\n${DESCRIPTION}\n\nANSWERS: Fractions are kept again. What still differs is what the issue asks for.`,
  },
};

const COMPARISON = {
  file: 'compare.js',
  run: 'node compare.js',
  content: `import { median } from './lib/median.js';

const show = (numbers) => console.log(\`median([\${numbers.join(', ')}]) =\`, median(numbers));
const values = [1, 2, 3, 5, 8, 10, 13, 21, 34, 100];
for (const a of values) for (const b of values) for (const c of values) show([a, b, c]);
for (const numbers of [[], [0], [-1], [0.5]]) show(numbers);
`,
};

const verdict = (summary, more) => ({
  verdict: {
    summary,
    changesBehavior: true,
    requirements: [
      { text: 'numbers above 9 give the right median', met: true },
      { text: "the caller's array keeps its order", met: true },
    ],
    findings: [],
    ...more,
  },
});
const finding = (dimension, severity, problem) => ({
  findings: [{ dimension, severity, file: 'lib/median.js', line: 2, problem }],
});

export const reviewer = {
  1: (prompt) =>
    prompt.includes('Doubt difference-1')
      ? verdict(
          'I missed this: one of the differences is not asked for.',
          finding('correctness', 'major', 'median([0.5]) was 0.5, and is now 0.'),
        )
      : verdict('Both faults are fixed and tested.', { comparisons: [COMPARISON] }),
  2: verdict('Only the order of numbers above 9 differs now.', {
    ...finding('style', 'suggestion', 'A comment could say why the sort needs a function.'),
    accepted: [{ doubt: 'difference-1', reason: 'Numbers now sort by value.', asked: 'is wrong for numbers above 9' }],
  }),
};
