import { expect, test } from 'vitest';
import { analyze } from '../../src/mutation/mutants.ts';
import { branchesIn, FILES } from './analysis.ts';

const inFunction = (extension, lines, type) => branchesIn(`a.${extension}`, '', FILES[extension](lines, type));

test.each([
  ['js', ['if (a) {', 'g(1);', '} else if (b) {', 'g(2);', '} else {', 'g(3);', '}'], 'g(1) g(2) g(3)'],
  ['js', ['switch (a) {', 'case 1:', 'case 2:', 'g(1);', 'break;', 'default:', 'g(2);', '}'], 'g(1) g(2)'],
  ['js', ['try {', 'h();', '} catch (error) {', 'g(1);', '}'], 'g(1)'],
  ['js', ['return a', '? g(1)', ': g(2);'], 'g(1) g(2)'],
  ['js', ['if (a)', 'return g(1);', 'return g(2);'], 'g(1) g(2)'],
  ['js', ['return a.map((c) => {', 'g(1);', '});'], 'g(1)'],
  ['py', ['if a:', '  g(1)', 'elif b:', '  g(2)', 'else:', '  g(3)'], 'g(1) g(2) g(3)'],
  ['py', ['try:', '  h()', 'except E:', '  g(1)', 'match a:', '  case 1:', '    g(2)'], 'g(1) g(2)'],
  ['py', ['return g(1) if a else g(2)'], 'g(1) g(2)'],
  ['go', ['if a {', 'g(1)', '} else {', 'g(2)', '}', 'switch a {', 'case 1:', 'g(3)', '}'], 'g(1) g(2) g(3)'],
  ['rs', ['if a { g(1); }', 'match a {', 'A => g(2),', '_ => { g(3) }', '}'], 'g(1) g(2) g(3)'],
  ['java', ['try { h(); }', 'catch (E e) { g(1); }', 'return a ? g(2) : g(3);'], 'g(1) g(2) g(3)'],
  ['c', ['switch (a) {', 'case 1: g(1); break;', '}', 'return a ? g(2) : g(3);'], 'g(1) g(2) g(3)'],
])('%s: each arm of %j is a branch, with mutants inside it', async (extension, lines, calls) => {
  const text = FILES[extension](lines);
  const arms = (await branchesIn(`a.${extension}`, '', text)).filter(({ isArm }) => isArm);
  const callsIn = ({ body }) => text.slice(body.start, body.end).match(/g\(\d\)/g) ?? [];
  const innermost = arms.filter((arm) => callsIn(arm).length === 1);
  expect(innermost.flatMap(callsIn).join(' ')).toBe(calls);
  for (const { body, mutants } of innermost) {
    expect(mutants).not.toEqual([]);
    expect(mutants.filter(({ edit }) => edit.start < body.start || edit.end > body.end)).toEqual([]);
  }
});

test('only the arm that changed is a changed branch', async () => {
  const fileOf = (value) => FILES.js(['if (a) {', `g(${value});`, '} else {', 'h(1);', '}']);
  expect(await branchesIn('a.js', fileOf(1), fileOf(2))).toMatchObject([{ name: 'f', isArm: true, lines: [3] }]);
});

test.each([
  ['js', ['try { g(); } catch (error) {', 'throw error;', '}'], true],
  ['js', ['try { g(); } catch (error) {', "throw new Error('other');", '}'], false],
  ['js', ['if (error) {', 'return callback(error);', '}'], true],
  ['js', ['switch (a) { default:', "throw new Error('unreachable');", '}'], true],
  ['js', ['switch (a) { default:', 'return 0;', '}'], false],
  ['py', ['try: g()', 'except E:', '  raise'], true],
  ['py', ['if a:', '  raise ValueError(a)'], false],
  ['go', ['if err != nil {', 'return 0, err', '}'], true],
  ['go', ['if err != nil {', 'return 0, errors.New("must be a number")', '}'], false],
  ['go', ['if a > b {', 'return a, err', '}'], false],
  ['go', ['if err != nil {', 'return 1, nil', '}'], false],
  ['rs', ['match a {', 'Err(e) => return Err(e),', '}'], true],
  ['rs', ['match a {', '_ => unreachable!(),', '}'], true],
  ['java', ['try { g(); } catch (E e) {', 'throw e;', '}'], true],
  ['go', ['if err != nil {', 'return Nil, err', '}'], true],
  ['c', ['char *p = malloc(a);', 'if (p == NULL) return -1;'], true],
  ['c', ['char *p = find(a);', 'if (p == NULL) return -1;'], false],
])('%s: whether %j needs no test: %s', async (extension, lines, isExcused) => {
  const arms = (await inFunction(extension, lines)).filter(({ isArm }) => isArm);
  expect(arms.map((arm) => arm.isExcused)).toEqual([isExcused]);
});

test.each([
  ['c', ['return a ? b : c;']],
  ['rs', ['g(|value| value.parse().ok());']],
])('%s: every arm of %j can be made wrong', async (extension, lines) => {
  const arms = (await inFunction(extension, lines)).filter(({ isArm }) => isArm);
  expect(new Set(arms.map(({ mutants }) => mutants.length > 0))).toEqual(new Set([true]));
});

test('negating the test for an error holds nothing that has a mutant of its own', async () => {
  const [body] = await inFunction(
    'go',
    ['c, err := g(a)', 'if err != nil {', 'return 0, err', '}', 'return c + 1, nil'],
    '(int, error)',
  );
  expect(body.mutants.map(({ line }) => line)).not.toContain(4);
});

const inText = async (path, before, after) => (await analyze({ path, before, after })).branches;

test.each([
  ['a.rb', 'def half(n)\n  n / 2\nend\n', 'half', 'n * 2'],
  ['a.sh', 'half() {\n  echo $(($1 / 2))\n}\n', 'half', 'echo $(($1 * 2))'],
  [
    'a.php',
    '<?php\nfunction admin($u) {\n  return $u->role === "admin";\n}\n',
    'admin',
    'return $u->role !== "admin";',
  ],
  ['a.cs', 'class A\n{\n  bool Ok()\n  {\n    return true;\n  }\n}\n', 'Ok', 'return false;'],
  ['a.rb', 'def greet\n  "a == b" # 1 + 1\nend\n', 'greet', '"mutanta == b" # 1 + 1'],
])('%s has no parser, and gets mutants made on its text', async (path, text, name, mutated) => {
  const [branch, ...others] = await inText(path, '', text);
  expect([branch.name, branch.mutants[0].after.trim(), others]).toEqual([name, mutated, []]);
});

test('in text, indentation tells the arms, and a line that was only taken out counts', async () => {
  const text = 'def price(n)\n  if n > 9\n    n - 1\n  else\n    n + 1\n  end\nend\n';
  expect((await inText('a.rb', '', text)).map(({ isArm, lines }) => [isArm, lines])).toEqual([
    [false, [1, 2]],
    [true, [3]],
    [true, [5]],
  ]);
  expect(await inText('a.rb', text.replace('  if', '  check!(n)\n  if'), text)).toMatchObject([{ name: 'price' }]);
  expect(await inText('a.rb', text, `# Prices.\nrequire 'set'\nVERSION = '1.2.0'\n${text}`)).toEqual([]);
});
