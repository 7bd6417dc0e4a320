import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerptOfDiff } from '../../src/report/diff-excerpt.ts';

const patch = (path, size) =>
  `diff --git a/${path} b/${path}\nindex 1..2\n--- a/${path}\n+++ b/${path}\n@@ -0,0 +1,${size} @@\n${'+x\n'.repeat(size)}`;
const shownOf = ({ lines }) => lines.filter((line) => typeof line !== 'number');
const mark = (file, line) => ({ file, line, label: 'major', text: '' });

test('lockfiles go first, and files that a finding names last', () => {
  const text = [patch('package-lock.json', 10), patch('a.js', 30), patch('z.js', 40)].join('');
  const files = excerptOfDiff(text, [mark('z.js')], { lines: 50, characters: Infinity });
  expect(files.map((file) => [file.path, shownOf(file).length])).toEqual([
    ['package-lock.json', 0],
    ['a.js', 9],
    ['z.js', 41],
  ]);
});

test('a marked line is kept wherever it is, and every line is shown or counted', () => {
  const property = fc.property(fc.integer({ min: 1, max: 500 }), fc.integer({ min: 1, max: 60 }), (line, room) => {
    const text = patch('a b.js', 200) + patch('big.js', 500);
    const files = excerptOfDiff(text, [mark('big.js', line)], { lines: room, characters: Infinity });
    expect(shownOf(files[1]).map(({ number }) => number)).toContain(line);
    expect(files.flatMap(shownOf)).toHaveLength(room);
    const sizes = files.map(({ path, lines }) => [
      path,
      lines.reduce((sum, one) => sum + (typeof one === 'number' ? one : 1), 0),
    ]);
    expect(sizes).toEqual([
      ['a b.js', 201],
      ['big.js', 501],
    ]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
