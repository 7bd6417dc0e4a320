import fs from 'node:fs';
import { expect, test } from 'vitest';
import { accept, approve, fix, HALF, SUM } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { createWorld } from '../support/world.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const SUMS = "for (let a = -3; a < 4; a++) console.log('sum(' + a + ', 1) =', require('./calc.js').sum(a, 1));\n";
const program = (content = SUMS, run = 'node compare.js') => ({ file: 'compare.js', content, run });
const comparing = (one = program(), fields = {}) => approve({ comparisons: [one], ...fields });
const withSum = (sum) => fix({ 'calc.js': `exports.sum = (a, b) => ${sum};\n${HALF}` });
const SLIPS = withSum('Math.abs(a + b)');

const base = shared(() => prepare({ isPlain: true, config: { timeouts: { gate: '4s' } } }));
const judge = async (step, ...reviewer) => (await base()).judge(step, [], { reviewer });

test('one that finds nothing costs no second look, and is archived', async () => {
  const { outcome, prompts, summary, logDir } = await judge(withSum('b + a'), comparing());
  expect([outcome, prompts.length]).toEqual(['passed', 1]);
  expect(summary).toMatch(/What behaves differently\n {2}Comparisons: the same as the old code in 7 lines/);
  const archived = fs.readdirSync(`${logDir}/comparisons`, { recursive: true }).join();
  expect(archived).toMatch(/base-stdout\.log.*change-stdout\.log.*comparison\.txt/);
});

test('a review without one says so', async () => {
  expect((await judge(fix(), approve())).summary).toContain('nothing was compared');
});

test('a difference is shown with the words that asked for it', async () => {
  const { outcome, prompts, summary } = await judge(SLIPS, comparing(), accept('difference'));
  expect(outcome).toBe('passed');
  expect(prompts[1]).toMatch(
    /^Doubt difference-1: .*compare.js.* 2 lines.*\n +- sum\(-3, 1\) = -2\n +\+ sum\(-3, 1\) = 2/m,
  );
  expect(summary).toMatch(/What behaves differently[\s\S]*"should give n \/ 2"\.\n +- sum\(-3, 1\) = -2/);
});

test.each([
  ['is silent on it', approve()],
  ['quotes nothing', accept('difference', { asked: undefined })],
  ['says that behavior does not change', accept('difference', {}, { changesBehavior: false })],
  ['hands in a blander one under its name', comparing(program('console.log(1)'))],
])('it stands if the second verdict %s', async (_, second) => {
  expect(await judge(SLIPS, comparing(), second)).toMatchObject(refusal('vetoed', /= -2[\s\S]*compare.js holds:/));
});

test.each([
  ['an exit code', "process.exit(require('./calc.js').sum(-3, 1) < 0 ? 0 : 4)", /exit code 0\)\n.*exit code 4/],
  ['an error', "console.error(require('./calc.js').sum(-3, 1))", /- -2\n\+ 2/],
  ['a hang', "console.log(1); if (require('./calc.js').sum(-3, 1) > 0) setInterval(() => {}, 99)", /timeout after 4s/],
  [
    'a flood',
    "while (require('./calc.js').sum(-3, 1) > 0) require('fs').writeSync(1, 'x'.repeat(9999) + '\\n')",
    /10 MB/,
  ],
])('%s is part of the result', async (_, content, shown) => {
  expect(await judge(SLIPS, comparing(program(content)))).toMatchObject(refusal('vetoed', shown));
});

test('times, chance, paths and the lines of a stack trace are none, and hide none', async () => {
  const noisy = SUMS.replace('log(', 'log(new Date(), Math.random(), process.cwd().length, __dirname, ');
  const reviewer = comparing(program(`${noisy}require('./calc.js').sum(1n, 1);`));
  const moved = fix({ 'calc.js': `\n\n${SUM.replace('a + b', 'b + a')}${HALF}` });
  expect(await judge(moved, reviewer)).toMatchObject({
    outcome: 'passed',
    summary: expect.stringMatching(/7 lines of compare.js varied.*\n.*exit code 1 on both sides/),
  });
  expect(await judge(SLIPS, reviewer)).toMatchObject(refusal('vetoed', /in 2 lines/));
});

test.each([
  ['fails on the base', program("console.log(require('./calc.js').half(2))"), /half is not a function/],
  ['prints nothing', program('// To do.'), /printed nothing/],
  ['would replace a file', { ...program(), file: 'calc.js' }, /must be a new file/],
])('one that %s compared nothing, and gets one more look', async (_, broken, said) => {
  expect(await judge(fix(), comparing(broken))).toMatchObject({
    outcome: 'passed',
    prompts: [expect.anything(), expect.stringMatching(said)],
    summary: expect.stringMatching(/nothing was compared[\s\S]*compared nothing/),
  });
});

test('what a mended one then shows can still be accepted', async () => {
  const { outcome, summary } = await judge(SLIPS, comparing(program('oops(')), comparing(), accept('difference'));
  expect([outcome, summary.includes('compared nothing')]).toEqual(['passed', false]);
});

test("each side is set up and built from its own files, and the program may be in the reviewer's copy", async () => {
  const config = {
    setup: 'cp calc.js ignored-1',
    gates: { build: 'cp ignored-1 ignored-2.js', test: 'sh check.sh' },
  };
  const written = { ...comparing(program(null)), write: { 'compare.js': SUMS.replace('calc.js', 'ignored-2.js') } };
  expect(await judgeOnce({ isPlain: true, config }, SLIPS, [], { reviewer: [written] })).toMatchObject(
    refusal('vetoed', /in 2 lines/),
  );
});

test('it binds the later rounds, where an acceptance covers what was seen and nothing new, and is never merged', async () => {
  const world = await createWorld({ github: {} });
  const implementer = [SLIPS, withSum('a < 0 ? 7 : a + b'), withSum('a === -3 ? 2 : a + b')];
  const unmet = { requirements: [{ text: 'half', met: false }] };
  await world.run({ implementer, reviewer: [comparing(), accept('difference', {}, unmet), approve()] });
  expect(world.outcomes()).toEqual(['vetoed', 'vetoed', 'passed', 'merged']);
  expect(world.prompts('reviewer').map((prompt) => prompt.includes('Doubt difference-1'))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(world.prompts('implementer')[2]).toContain('+ sum(-3, 1) = 7');
  expect(world.upstream('ls-tree', '--name-only', 'trunk', 'compare.js')).toBe('');
  expect(world.github.pulls[0].body).toMatch(
    /What behaves differently[\s\S]*should give n \/ 2[\s\S]*```diff\n +- sum\(-3, 1\) = -2/,
  );
});

test("a file of the implementer's in its place does not switch it off", async () => {
  const world = await createWorld();
  const planted = fix({ ...SLIPS.write, 'compare.js': 'console.log(1);\n' });
  await world.run({ implementer: [SLIPS, planted], reviewer: [comparing(), approve()] }, { maxRounds: 2 });
  expect(world.outcomes()).toEqual(['vetoed', 'vetoed', 'needs_human']);
});
