import { expect, test } from 'vitest';
import { existingTests } from '../../src/judge/verifiers/existing-tests.ts';
import { lostTests } from '../../src/judge/verifiers/lost-tests.ts';
import { ADDS, accept, BROKEN_SUM, HALF, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { solve } from '../support/one-round.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const SUM_TEST = 'test/sum.test.js';
const ZERO = { 'adds zero': 'strictEqual(calc.sum(1, 0), 1)' };
const TESTS = spec({ ...ADDS, ...ZERO });

const base = shared(() => prepare({ files: { [SUM_TEST]: TESTS } }));
const judge = async (write, options) => (await base()).judge({ write }, [lostTests], options);

test.each([
  ['code that ends the process', { 'calc.js': `${BROKEN_SUM}process.exit(0);` }, 'no longer runs'],
  ['a test that is taken out', { [SUM_TEST]: spec(ADDS) }, 'no longer runs'],
  ['one that gives way to another', { [SUM_TEST]: spec({ ...ADDS, twice: 'ok(calc.sum(2, 2))' }) }, 'no longer runs'],
  ['one that is skipped', { [SUM_TEST]: TESTS.replace("test('adds zero", "test.skip('adds zero") }, 'is skipped'],
])('%s is a doubt that names the test', async (_, edits, fate) => {
  expect(await judge(edits)).toMatchObject(
    refusal('vetoed', `"adds zero" in ${SUM_TEST} passed on the base, and ${fate}`),
  );
});

test.each([
  ['moved into a table', spec({ ...ADDS, 'adds (1, 0) and (0, 1)': 'ok(calc.sum(0, 1) && calc.sum(1, 0))' }), false],
  ['gone with no heir', spec(ADDS), true],
])('a test that is %s is a doubt, and a fault only if nothing took its place', async (_, tests, isFault) => {
  expect((await judge({ [SUM_TEST]: tests })).doubts).toMatchObject([{ kind: 'test', isFault }]);
});

test('the reviewer is shown its lines, and may accept it, which is on record', async () => {
  const reviewer = [accept('test', { reason: 'zero is no longer allowed' })];
  const { outcome, summary, prompts } = await judge({ [SUM_TEST]: spec(ADDS) }, { reviewer });
  expect(outcome).toBe('passed');
  expect(prompts).toEqual([
    expect.stringMatching(/^Doubt test-1: The test "adds zero"[\s\S]*- +assert.strictEqual\(calc.sum\(1, 0\)/m),
  ]);
  expect(summary).toMatch(
    /"adds zero".*\n.*Accepted by the reviewer, claude: zero is no longer allowed.*"should give n \/ 2"/,
  );
});

test.each([
  ['renamed', { [SUM_TEST]: TESTS.replace('adds zero', 'keeps a number') }],
  ['moved to another file', { [SUM_TEST]: spec(ADDS), 'test/zero.test.js': spec(ZERO) }],
  ['in a renamed file', { [SUM_TEST]: null, 'test/plus.test.js': TESTS }],
])('a test that is %s is ordinary', async (_, edits) => {
  expect((await (await base()).judge({ write: edits }, [lostTests, existingTests])).doubts).toEqual([]);
});

test('so is a name with the time, a temporary path or the checkout in it', async () => {
  const name = "at ' + new Date().toISOString() + ' in /tmp/' + Math.random().toString(36) + ' of ' + __dirname + '";
  const files = { [SUM_TEST]: spec({ [name]: 'ok(true)' }) };
  expect((await judgeOnce({ files }, { write: { 'calc.js': SUM + HALF } }, [lostTests])).outcome).toBe('passed');
});

testWith('mocha')('it.only in a new file does not hide a broken test', async () => {
  const it = (call, name, check) => `${call}('${name}', () => require('assert').ok(require('../calc.js').${check}));`;
  const step = solve({ 'calc.js': BROKEN_SUM + HALF, 'test/half.test.js': it('it.only', 'adds', 'half(4) === 2') });
  const options = {
    config: { gates: { test: 'mocha --no-forbid-only' } },
    files: { [SUM_TEST]: it('it', 'adds', 'sum(1, 2) === 3') },
  };
  expect(await judgeOnce(options, step, [lostTests])).toMatchObject(refusal('vetoed', /"adds" in test\/sum.test.js/));
});
