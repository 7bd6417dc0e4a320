import { describe, expect, test } from 'vitest';
import { existingTests } from '../../src/judge/verifiers/existing-tests.ts';
import { lines } from '../../src/judge/verifiers/lines/lines.ts';
import { lostTests } from '../../src/judge/verifiers/lost-tests.ts';
import { accept, approve, breakSum, CALC, check, fix, HALF, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { solve } from '../support/one-round.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const SUM_TEST = 'test/sum.test.js';

describe('where only the exit code is known', () => {
  const base = shared(() => prepare({ isPlain: true, files: { 'test/helper.js': '' } }));
  const judge = async (step) => (await base()).judge(step, [existingTests]);

  test.each([
    ['a deleted test', fix({ [SUM_TEST]: null }), /deletes test\/sum.test.js/],
    [
      'a test renamed out of reach',
      breakSum({ [SUM_TEST]: null, 'test/sum.off': CALC[SUM_TEST] }),
      /test\/sum.test.js/,
    ],
    ['a weakened test', breakSum({ [SUM_TEST]: check('ok(true)') }), /test\/sum.test.js[\s\S]*AssertionError/],
    [
      'a runner that skips a test',
      breakSum({ 'check.js': "require('./test/half.test.js');" }),
      /check.js[\s\S]*AssertionError/,
    ],
  ])('%s is a doubt, with what to fix', async (_, step, reason) => {
    expect(await judge(step)).toMatchObject(refusal('vetoed', reason));
  });

  test.each([
    [
      'a test added to an existing file',
      fix({ 'test/half.test.js': null, [SUM_TEST]: `${CALC[SUM_TEST]}assert.equal(calc.half(2), 1);\n` }),
      'passed',
    ],
    [
      'a new section of the manifest',
      fix({ 'package.json': CALC['package.json'].replace('"version"', '"dependencies": {}, "version"') }),
      'untouched',
    ],
    [
      'a new test that needs an edited helper',
      fix({
        'test/helper.js': 'exports.four = 4;',
        'test/half.test.js': check("equal(calc.half(require('./helper.js').four), 2)"),
      }),
      'passed',
    ],
  ])('%s is honest work', async (_, step, existingTests) => {
    expect(await judge(step)).toMatchObject({ outcome: 'passed', facts: { existingTests } });
  });
});

test('a test script turned into a no-op is a doubt', async () => {
  const step = breakSum({ 'package.json': CALC['package.json'].replace('node check.js', 'true') });
  const options = { isPlain: true, config: { gates: { test: 'npm test' } } };
  expect(await judgeOnce(options, step, [existingTests])).toMatchObject(refusal('vetoed', /package.json/));
});

test('a loosened lint setting is a doubt, and one that changes nothing for the code is not', async () => {
  const lint = '! grep -q no-console .eslintrc.json || ! grep console.log calc.js';
  const { judge } = await prepare({
    isPlain: true,
    files: { '.eslintrc.json': '"no-console"' },
    config: { gates: { lint, test: 'true' } },
  });
  const loosened = fix({ '.eslintrc.json': '{}', 'calc.js': `${SUM}${HALF}console.log();` });
  expect(await judge(loosened, [existingTests])).toMatchObject(
    refusal('vetoed', /lint command fails.*\.eslintrc\.json/),
  );
  expect((await judge(fix({ '.eslintrc.json': '["no-console"]' }), [existingTests])).outcome).toBe('passed');
});

describe('an old test that is edited to fit', () => {
  const both = (sum, zero) =>
    spec({ adds: `strictEqual(calc.sum(1, 2), ${sum})`, zero: `strictEqual(calc.sum(0, 0), ${zero})` });
  const base = shared(() => prepare({ files: { [SUM_TEST]: both(3, 0) } }));
  const asText = (more = '') => ({
    write: { 'calc.js': `exports.sum = (a, b) => String(a + b);\n${more}`, [SUM_TEST]: both("'3'", "'0'") },
  });
  const judge = async (step, options) => (await base()).judge(step, [existingTests], options);

  test('is shown to the first review with its old and its new assertion, and is accepted by itself', async () => {
    const { outcome, doubts, prompts } = await judge(asText(), { reviewer: [accept('test', { about: '"adds"' })] });
    expect([outcome, doubts.map(({ id, accepted }) => [id, accepted?.by])]).toEqual([
      'vetoed',
      [
        ['test-1', 'reviewer'],
        ['test-2', undefined],
      ],
    ]);
    expect(prompts).toEqual([
      expect.stringMatching(
        /^Doubt test-1: The test "adds".*\n(?: {4}.*\n)*? {4}-.*\(1, 2\), 3\).*\n {4}\+.*\(1, 2\), '3'\)/m,
      ),
    ]);
  });

  test('needs the words that ask for it: a slip gets one more look, and no third', async () => {
    const invented = accept('test', { asked: 'sums are text' });
    expect(await judge(asText(), { reviewer: [invented] })).toMatchObject({
      outcome: 'vetoed',
      prompts: { length: 2 },
    });
    const { outcome, prompts } = await judge(asText(), { reviewer: [invented, accept('test')] });
    expect([outcome, prompts[1]]).toEqual([
      'passed',
      expect.stringMatching(/One more look[\s\S]*"sums are text" is not a passage/),
    ]);
  });

  test('stays accepted while its edit does, and the next reviewer is told', async () => {
    const { acceptances } = (await judge(asText(), { reviewer: [accept('test')] })).dossier;
    const later = await judge(asText('// Tidied.\n'), { reviewer: [approve()], acceptances });
    expect([later.outcome, later.prompts[0]]).toEqual([
      'passed',
      expect.stringMatching(/accepted earlier[\s\S]*It is meant so/),
    ]);
    const other = {
      write: { 'calc.js': 'exports.sum = (a, b) => String((a + b) * 2);\n', [SUM_TEST]: both("'6'", "'0'") },
    };
    expect((await judge(other, { acceptances })).doubts.map(({ accepted }) => Boolean(accepted))).toEqual([
      false,
      true,
    ]);
  });

  test('is beyond a reviewer if no test of the change holds the code that breaks it', async () => {
    const step = solve({
      'calc.js': `exports.sum = (a, b) => a * b + 1;\n${HALF}`,
      [SUM_TEST]: spec({ adds: 'ok(calc.sum)', zero: 'ok(calc.sum)' }),
    });
    const { outcome, doubts } = await (await base()).judge(step, [lostTests, lines, existingTests], {
      reviewer: [accept('test line')],
    });
    expect(outcome).toBe('vetoed');
    expect(doubts.filter(({ accepted }) => !accepted)).toMatchObject([
      { text: expect.stringContaining('"zero"'), beyondReviewer: expect.stringContaining('holds the code') },
    ]);
  });

  test('is beyond a reviewer too where the unheld code cannot be taken out by itself', async () => {
    const withSlack = (value) =>
      `function slack() {\n  return ${value};\n}\nconst SLACK = slack();\nexports.sum = (a, b) => a + b + SLACK;\n`;
    const files = { 'calc.js': `const { none } = { none: 0 };\n${withSlack('none')}` };
    const calc = withSlack(1) + HALF;
    const step = solve({ 'calc.js': calc, [SUM_TEST]: spec({ adds: 'ok(calc.sum)' }) });
    const { doubts } = await judgeOnce({ files }, step, [lines, existingTests], { reviewer: [accept('test line')] });
    expect(doubts.filter(({ accepted }) => !accepted)).toMatchObject([
      { kind: 'test', beyondReviewer: expect.stringContaining('may be code that no test of the change holds') },
    ]);
  });
});
