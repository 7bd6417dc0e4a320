// What the demo's agents do in each round: a fix that breaks a test, then half a fix, then the whole one.
const median = (sorted, result) => `export function median(numbers) {
  const sorted = ${sorted};
  const middle = Math.floor(sorted.length / 2);
  return ${result};
}
`;
const MIDDLE = 'sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2';
const tests = (...lines) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { median } from '../lib/median.js';

${lines.join('\n')}
`;
const BY_VALUE = "test('numbers sort by value', () => assert.equal(median([2, 10, 33]), 10));";
const UNTOUCHED = "test('the input is left alone', () => assert.equal(median(Object.freeze([3, 1, 2])), 2));";
const TITLE = 'TITLE: Sort a copy by value in median()';
const requirements = (leftAlone) => [
  { text: 'numbers above 9 give the right median', met: true },
  { text: "the caller's array keeps its order", met: leftAlone },
];

export const implementer = {
  1: {
    write: { 'lib/median.js': median('numbers.sort((a, b) => a - b)', 'sorted[middle]') },
    say: `${TITLE}\n\nSorted by value and simplified the return.`,
  },
  2: {
    write: { 'lib/median.js': median('numbers.sort((a, b) => a - b)', MIDDLE), 'test/order.test.js': tests(BY_VALUE) },
    say: `${TITLE}\n\nmedian() sorted numbers as text.\n\nANSWERS: Restored the even case and added a test for numbers above 9.`,
  },
  3: {
    write: {
      'lib/median.js': median('numbers.toSorted((a, b) => a - b)', MIDDLE),
      'test/order.test.js': tests(BY_VALUE, UNTOUCHED),
    },
    say: `${TITLE}\n\nmedian() sorted numbers as text, and in place. It now sorts a copy by value.\n\nANSWERS: A test on a frozen array holds it to that.`,
  },
};

export const reviewer = {
  2: {
    verdict: {
      summary: "The order is right now, but the caller's array is still sorted in place.",
      changesBehavior: true,
      requirements: requirements(false),
      findings: [
        {
          dimension: 'tests',
          severity: 'minor',
          file: 'test/order.test.js',
          line: 5,
          problem: 'No test checks that the input keeps its order.',
          fix: 'Call median() on a frozen array.',
        },
      ],
    },
  },
  3: {
    verdict: {
      summary: 'Both faults are fixed and tested.',
      changesBehavior: true,
      requirements: requirements(true),
      findings: [
        {
          dimension: 'style',
          severity: 'suggestion',
          file: 'lib/median.js',
          line: 1,
          problem: 'A comment could say what an empty array gives.',
        },
      ],
    },
  },
};
