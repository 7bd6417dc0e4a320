import { expect, test } from 'vitest';
import { findLost } from '../../src/judge/test-side/renames.ts';
import { without } from '../../src/project/names.ts';
import { added, changed } from './changes.ts';

const passed = (name, file = 'a.test.js', more = {}) => ({
  runner: 'r',
  suite: file,
  file,
  name,
  status: 'passed',
  ...more,
});
const inGo = (name) => ({ runner: 'go test', suite: 'calc', name, status: 'passed' });
const lost = (...sides) => findLost(...sides).map(({ name }) => name);

test.each([
  ['at 2026-01-02T03:04:05.678Z', 'at 2026-11-12T13:14:15.001Z'],
  ['on Sat Dec 26 2026 10:00:00', 'on Sun Dec 27 2026 09:00:01'],
  ['reads /tmp/pytest-of-me/x1/a.txt', 'reads /tmp/sandbox/q9/a.txt'],
  ['took 12.5ms', 'took 7 ms'],
  ['listens on 40123', 'listens on 5001'],
])('"%s" is the same test as "%s"', (before, after) => {
  expect(lost([passed(before)], [passed(after)], [])).toEqual([]);
});

test('tests that share a name are counted', () => {
  expect(lost([passed('a'), passed('a')], [passed('a')], [])).toEqual(['a']);
  expect(without([passed('case 1'), passed('case 2')], [passed('case 1')])).toEqual([passed('case 2')]);
});

test('a namesake elsewhere stands in only for a test whose own file changed', () => {
  const [before, after] = [[passed('a')], [passed('a', 'b.test.js')]];
  expect(lost(before, after, [added('b.test.js')])).toEqual(['a']);
  expect(lost(before, after, [added('b.test.js'), changed('a.test.js', 'old', '')])).toEqual([]);
});

test('a new name is a rename if the body is kept, also where the runner names no file', () => {
  const source = (name, body) => `func ${name}(t *testing.T) {\n\t${body}\n}\n`;
  const edit = (body) => [changed('a_test.go', source('TestOld', 'check(1)'), source('TestNew', body))];
  expect(lost([inGo('TestOld')], [inGo('TestNew')], edit('check(1)'))).toEqual([]);
  expect(lost([inGo('TestOld')], [inGo('TestNew')], edit('check(2)'))).toEqual(['TestOld']);
});

test('a subtest is renamed although the runner spells its name differently', () => {
  const source = (name) => `func TestSum(t *testing.T) {\n\tt.Run("${name}", check)\n}\n`;
  const edit = [changed('a_test.go', source('old name'), source('new name'))];
  expect(lost([inGo('TestSum/old_name')], [inGo('TestSum/new_name')], edit)).toEqual([]);
});

test('a skipped test is lost, whatever else is new', () => {
  const after = [passed('a', 'a.test.js', { status: 'skipped' }), passed('b')];
  expect(findLost([passed('a')], after, [changed('a.test.js', '', 'b')])).toMatchObject([
    { name: 'a', status: 'skipped' },
  ]);
});

test('where each assertion is a result, one that gave way to another is an edit, and one that only went is lost', () => {
  const inTape = (assertedIn, name) => ({
    runner: 'TAP',
    suite: '',
    name: `${assertedIn} > ${name}`,
    assertedIn,
    status: 'passed',
  });
  const source = (title, body) => `test('${title}', (t) => {\n  ${body}\n})\n`;
  const edit = (title, body) => [changed('a.js', source('parses', 't.throws(f)'), source(title, body))];
  const before = [inTape('parses', 'should throw')];
  expect(lost(before, [inTape('parses', 'is false')], edit('parses', 't.notOk(f())'))).toEqual([]);
  expect(lost(before, [inTape('reads', 'should throw')], edit('reads', 't.throws(f)'))).toEqual([]);
  expect(lost(before, [inTape('prints', 'is false')], edit('prints', 't.notOk(f())'))).toHaveLength(1);
  expect(lost(before, [inTape('parses', 'is false')], [])).toHaveLength(1);
  expect(lost(before, [], edit('parses', ''))).toHaveLength(1);
});

test('a test that is still written but switched off is lost, although a new one could pass for its rename', () => {
  const old = "it('adds', () => {\n  check(1);\n});\n";
  const fresh = "it('halves', () => {\n  check(2);\n});\n";
  const lostIn = (after, ...names) =>
    lost(
      [passed('adds')],
      names.map((name) => passed(name)),
      [changed('a.test.js', old, after)],
    );
  expect(lostIn(`/*\n${old}*/\n${fresh}`, 'halves')).toEqual(['adds']);
  expect(lostIn(old + fresh.replace('it(', 'it.only('), 'halves')).toEqual(['adds']);
  expect(lostIn(`describe('calc', () => {\n${old}});\n`, 'calc > adds')).toEqual([]);
  expect(lostIn(old.replace('adds', 'adds two numbers'), 'adds two numbers')).toEqual([]);
});
