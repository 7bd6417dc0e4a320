import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { describeDifferences } from '../../src/comparison/samples.ts';
import { differencesBetween, SteadyOutput } from '../../src/comparison/steady-output.ts';
import { linesOf } from '../../src/comparison/traces.ts';
import { mayBe } from '../../src/comparison/words.ts';

async function side(runs) {
  const output = new SteadyOutput();
  for (const lines of runs) await output.add(lines);
  return output;
}
const compare = async (base, change) => differencesBetween(await side(base), await side(change));
const cases = (length, lineOf) => Array.from({ length }, (_, n) => lineOf(n));

describe('what varies between two runs of the same code', () => {
  test.each([
    ['a time in each line', (run, result) => cases(3, (n) => `12:00:0${run}.5 f(${n}) = ${n ? n : result} (${run}ms)`)],
    ['the order', (run, result) => ['f(1) = 1', 'f(2) = 2'].toSpliced(run % 3, 0, `f(0) = ${result}`)],
    ['a line of only some runs', (run, result) => [...(run % 2 ? [] : ['Compiling']), `f(0) = ${result}`, 'done']],
    ['a list of any length', (run, result) => [`pids ${'7 '.repeat(run)}end`, `f(0) = ${result}`]],
  ])('%s is no difference, and hides none', async (_, print) => {
    const base = [print(1, 0), print(2, 0)];
    expect(await compare(base, [print(0, 0), print(3, 0)])).toEqual([]);
    expect(await compare(base, [print(0, 9), print(3, 9)])).toEqual([
      { before: expect.stringContaining('f(0) = 0'), after: expect.stringContaining('f(0) = 9') },
    ]);
  });

  test('may be seen on one side only, or in other words on each', async () => {
    expect(await compare([['at 5'], ['at 5']], [['at 4'], ['at 6']])).toEqual([]);
    expect(await compare([['1 5'], ['2 5']], [['3 6'], ['3 7']])).toEqual([]);
  });

  test('is counted, and a printed ellipsis is not taken for it', async () => {
    expect(
      (
        await side([
          ['a 1', 'b'],
          ['a 2', 'b'],
        ])
      ).varying,
    ).toBe(1);
    expect(await compare([['a …']], [['a 2']])).toHaveLength(1);
  });
});

test('steady outputs differ exactly if they are not the same', async () => {
  const output = fc.array(fc.constantFrom('', 'a', 'b', 'a b', ' a', '@@ -1 +1 @@', 'a\r', '\0'), { maxLength: 5 });
  const property = fc.asyncProperty(output, output, async (base, change) => {
    const differences = await compare([base, base], [change, change]);
    expect(differences.length > 0).toBe(JSON.stringify(base) !== JSON.stringify(change));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a line that comes or goes does not shift the rest', async () => {
  expect(await compare([['a', 'b', 'c', 'd']], [['b', 'C', 'd']])).toEqual([
    { before: 'a' },
    { before: 'c', after: 'C' },
  ]);
});

test.each([
  ['another function', (n) => [`abs(-1${n}) = -1${n}`, `abs(-1${n}) = 1${n}`], ['sign(-3) = -1', 'sign(-3) = 1']],
  ['an error', (n) => [`f(${n}) = a${n}`, `f(${n}) = b${n}`], ['f(7) = a7', 'f(7) = TypeError: no']],
  ['another factor', (n) => [`f(${n}) = ${n + 1}`, `f(${n}) = ${2 * n + 2}`], ['f(7) = 8', 'f(7) = 17']],
  ['another offset', (n) => [`f(${n}) = ${n}`, `f(${n}) = ${n + 1}`], ['f(7) = 7', 'f(7) = 9']],
  ['another word', (n) => [`f("w${n}") = true`, `f("w${n}") = false`], ['f("x") = false', 'f("x") = true']],
  ['another form', (n) => [`day(${n}) = 1/${n}/99`, `day(${n}) = 1999-1-${n}`], ['day(7) = 1/7/99', 'day(7) = 1999 7']],
  ['a lost line', (n) => [`f(${n}) = 1`, `f(${n}) = 2`], ['f(7) = 1', undefined]],
])('among thousands of one kind, %s is shown first', (_, usual, stray) => {
  const differences = cases(5000, usual).toSpliced(2345, 0, stray);
  const shown = describeDifferences(differences.map(([before, after]) => ({ before, after }))).split('\n');
  expect(shown.slice(0, 2)).toEqual(['@@ 1 line of one kind', `- ${stray[0]}`]);
  expect(shown.length).toBeLessThan(40);
});

test('a long line is shown where it differs', () => {
  const [before, after] = ['OLD', 'NEW'].map((word) => `f(1) = ${'x'.repeat(9000)}${word}${'y'.repeat(9000)}`);
  expect(describeDifferences([{ before, after }])).toMatch(/^- f\(1\).{50,400}OLD.{0,300}\n\+ .*NEW/);
});

test.each([
  ['Node', (n) => `/project/a.js:${n}\n  throw e${n};\n  ^\n\nError: no\n    at f${n} (/project/a.js:${n}:9)\n`],
  ['Python', (n) => `Traceback:\n  File "/project/a.py", line ${n}, in f${n}\n    raise e${n}\nError: no\n`],
  ['Go', (n) => `panic: no\n\nmain.f${n}(...)\n\t/project/a.go:${n} +0x1d\n`],
  ['Rust', (n) => `thread 'main' panicked at src/a.rs:${n}:5:\nno\n`],
])("%s's error counts, and where it came from does not", (_, trace) => {
  expect(linesOf(trace(1), 'stderr')).toEqual(linesOf(trace(2), 'stderr'));
  expect(linesOf(trace(1), 'stderr').join()).toContain('no');
});

test('words that vary side by side hide no other line', () => {
  expect(['f() = 5.', 'boom'].map((line) => mayBe('f() = ……', line))).toEqual([true, false]);
});
