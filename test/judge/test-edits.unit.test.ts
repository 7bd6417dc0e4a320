import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { editsAround } from '../../src/judge/test-side/test-edits.ts';

const source = ({ wanted = '1', message = 'no', other = '2' }) =>
  `const wanted = ${wanted}\n\nfunc TestOne(t *testing.T) {\n\tif f() != wanted {\n\t\tt.Error("${message}")\n\t}\n}\n${'\n'.repeat(9)}func TestTwo(t *testing.T) {\n\tequal(g(), ${other})\n}\n`;
const editsOfOne = (before, after) =>
  editsAround({ name: 'TestOne', file: 'a_test.go' }, [
    { path: 'a_test.go', before: { text: source(before) }, after: { text: source(after) } },
  ]);

test("a test's edits include those of what it uses, and not another test's", () => {
  const edits = editsOfOne({}, { wanted: '7', message: 'not so', other: '8' });
  expect(edits).toMatch(/-const wanted = 1\n\+const wanted = 7[\s\S]*"not so"/);
  expect(edits).not.toContain('8');
});

test('of a long table, the same first rows stay on both sides', () => {
  const table = (word) => ({
    wanted: `\`\n${range(200)
      .map((row) => `  ${word} row ${row}\n`)
      .join('')}\``,
  });
  expect(editsOfOne(table('old'), table('new'))).toMatch(/- {2}old row 5\n… 194 more\n\+ {2}new row 0\n/);
});
