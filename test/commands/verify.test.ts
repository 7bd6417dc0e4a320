import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ADDS, accept, BROKEN_SUM, EACH_TEST_FILE, HALF, object, SUM, spec, TOKEN_SHAPED } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { createNamed, solve } from '../support/one-round.ts';

const GOOD = solve().write;
const config = { gates: { test: EACH_TEST_FILE } };
const MUTANTS = { config: { tests: { mutants: 'veto' } } };

/** A world that is on the branch `topic`, which has these files. */
async function withTopic(files, options = {}) {
  const world = await createNamed({ ...options, config: { ...config, ...options.config } });
  world.git('switch', '--quiet', '--create', 'topic');
  world.head = world.commit(files);
  return world;
}

const onTrunk = shared(() => createNamed({ config: { ...config, ...MUTANTS.config } }));

const resultOf = ({ exitCode, stdout }) => ({ exitCode, ...JSON.parse(stdout) });
const verify = async (world, ...args) => resultOf(await world.cli('verify', '--json', ...args));
const review = async (world, step) =>
  resultOf(await world.cliWith({ reviewer: [step] }, 'verify', '--json', '--review'));

test.each([
  [
    'documentation, a comment and an example',
    { 'README.md': 'More.', 'calc.js': `// Sums.\n${SUM}`, 'examples/half.js': HALF },
    'passed',
    undefined,
  ],
  [
    'untested code',
    { 'calc.js': SUM + HALF },
    'needs_review',
    /^No test runs half.*\nexports.half.*\nNo test fails without[\s\S]*for a refactoring/,
  ],
  [
    'a changed expectation',
    { 'calc.js': SUM.replace('+', '*'), 'test/sum.test.js': spec({ adds: 'equal(calc.sum(2, 3), 6)' }) },
    'needs_review',
    /"adds".* fails on the new code/,
  ],
  ['a protected path', { ...GOOD, 'AGENTS.md': 'Hello.' }, 'needs_review', /protected paths.*AGENTS.md/],
  ['a lost test', { ...GOOD, 'test/sum.test.js': null }, 'refused', /"adds".* no longer runs/],
  ['a secret', { ...GOOD, 'key.txt': TOKEN_SHAPED }, 'refused', /holds a secret/],
  [
    'a broken test, with settings of its own,',
    { ...GOOD, 'calc.js': BROKEN_SUM + HALF, '.autoresearch/config.yaml': 'gates: { test: "true" }' },
    'refused',
    /"adds"/,
  ],
])('%s gets its result', async (_, files, result, reason) => {
  const world = await onTrunk();
  world.git('switch', '--quiet', '--force-create', 'topic', 'trunk');
  world.head = world.commit(files);
  world.git('switch', '--quiet', 'trunk');
  const refs = world.git('for-each-ref');
  const judged = await verify(world, 'topic');
  expect(judged).toMatchObject({ result, exitCode: result === 'passed' ? 0 : 3, commit: world.head, base: world.base });
  expect(judged.reasons.join('\n')).toMatch(reason ?? /^$/);
  expect([world.git('for-each-ref'), world.git('status', '--porcelain'), world.scriptedCalls('reviewer')]).toEqual([
    refs,
    '',
    [],
  ]);
  expect(fs.readdirSync(world.project().stateDir)).toEqual(['tested']);
});

test('a tested change passes; with no argument it is the current branch', async () => {
  const world = await withTopic(GOOD, MUTANTS);
  world.write({ 'calc.js': 'not committed' });
  const { stdout, exitCode } = await world.cli('verify');
  expect(stdout).toMatch(
    /Only what is committed[\s\S]*Gates: test passed[\s\S]*Caught by "halves"[\s\S]*Proof: "halves"[\s\S]*Passed/,
  );
  expect(exitCode).toBe(0);
});

test("the base's failing tests and lint are tolerated, but a base that tells nothing cannot be judged", async () => {
  const files = { 'test/net.test.js': spec({ online: 'fail()' }) };
  const world = await withTopic(GOOD, { files, config: { gates: { ...config.gates, lint: 'exit 1' } } });
  expect(await verify(world)).toMatchObject({ result: 'passed' });
  world.configure({ gates: { test: 'exit 1' } });
  expect(await verify(world)).toEqual({
    exitCode: 2,
    error: expect.stringContaining('the base fails in the same way'),
  });
});

test('where no test loads, nothing is judged', async () => {
  const files = { 'test/sum.test.js': `require('not-installed');\n${spec(ADDS)}` };
  const world = await withTopic({ 'calc.js': SUM + HALF }, { files });
  expect(await verify(world)).toEqual({ exitCode: 2, error: expect.stringContaining('cannot be judged') });
});

test('--review adds a verdict, which may accept what is open or be against the change', async () => {
  const world = await withTopic({ 'calc.js': SUM + HALF });
  expect(await review(world, accept('proof'))).toMatchObject({ result: 'passed', score: 10 });
  expect(await review(world, object('major'))).toMatchObject({ result: 'refused', score: 7.9 });
  expect(world.prompts('reviewer')[0]).toContain('By a maintainer');
});

test("--review runs the reviewer's comparisons", async () => {
  const world = await withTopic({ 'calc.js': SUM.replace('a + b', 'Math.abs(a + b)') });
  const comparisons = [{ file: 'c.js', content: "console.log(require('./calc.js').sum(-3, 1))", run: 'node c.js' }];
  expect(await review(world, accept('difference', {}, { changesBehavior: false, comparisons }))).toMatchObject({
    exitCode: 3,
    reasons: [expect.stringContaining('- -2\n+ 2')],
  });
});

test('--last prints a row for each commit, and --base chooses where to compare', async () => {
  const world = await withTopic(GOOD, { config: { gates: { test: `${EACH_TEST_FILE} # and so on` } } });
  const second = world.commit({ 'calc.js': BROKEN_SUM + HALF });
  const { stdout, exitCode } = await world.cli('verify', '--last', '20', '--base', 'topic');
  expect(stdout).toMatch(
    new RegExp(`^${world.head.slice(0, 8)} +passed .*\\n${second.slice(0, 8)} +refused .*"adds".*\\n\\n2 commits`),
  );
  expect(exitCode).toBe(0);
  expect(await verify(world, '--base', 'HEAD~1')).toMatchObject({ base: world.head, commit: second });
});

test.each([
  [['nowhere'], /not a branch or a commit/],
  [['--base', 'nowhere'], /not a branch or a commit/],
  [['trunk'], /no parent/],
  [['7'], /no remote named origin/],
  [['--last', 'some'], /whole number/],
])('verify %j is exit 2, with the remedy', async (args, message) => {
  expect(await verify(await onTrunk(), ...args)).toEqual({ exitCode: 2, error: expect.stringMatching(message) });
});

async function withPull(author, options = {}) {
  const world = await withTopic(options.edits ?? GOOD, { github: {}, ...options });
  world.git('push', '--quiet', world.github.bareDir, 'topic', 'topic:refs/pull/5/head');
  world.git('switch', '--quiet', 'trunk');
  world.git('branch', '--delete', '--force', 'topic');
  world.github.addPull({ number: 5, branch: 'topic', author, title: 'Add half' });
  return world;
}

test('a pull request gets one comment, however often it is verified, and nothing is pushed or merged', async () => {
  const world = await withPull('bot', { github: { overHttp: true } });
  for (const name of ['5', `${world.github.url}/${world.github.repository}/pull/5`])
    expect(await verify(world, name, '--comment')).toMatchObject({ result: 'passed', commit: world.head });
  expect(world.github.comments).toMatchObject([{ issue: 5, body: expect.stringMatching(/Passed[\s\S]*halves/) }]);
  expect(world.github.requests.filter(({ operation }) => /push|merge/.test(operation))).toEqual([]);
  expect((await verify(world, 'https://example.com/other/repo/pull/5')).error).toContain("not in this project's");
  expect((await verify(world, '21')).error).toContain('no pull request #21');
});

test("a stranger's code does not run without the sandbox, unless it is trusted", async () => {
  const world = await withPull('stranger', {
    config: { gates: { test: `touch "$HOME/ran"; ${EACH_TEST_FILE}` } },
  });
  expect(await verify(world, '5')).toEqual({ exitCode: 2, error: expect.stringMatching(/stranger[\s\S]*--trust/) });
  expect(fs.existsSync(`${world.env.HOME}/ran`)).toBe(false);
  expect(await verify(world, '5', '--trust')).toMatchObject({ result: 'passed' });
});

testWith('bwrap')('in the sandbox it runs, without the files and variables that our own tests get', async () => {
  const blind = spec({ ...ADDS, blind: "ok(!process.env.DATABASE_URL && !require('fs').existsSync('ignored.env'))" });
  const settings = { sandbox: 'required', copy: ['ignored.env'], env: { pass: ['DATABASE_URL'] } };
  const world = await withPull('stranger', {
    edits: { ...GOOD, 'test/sum.test.js': blind },
    files: { 'ignored.env': 'A=1' },
    config: settings,
  });
  world.env.DATABASE_URL = 'db://here';
  expect(await verify(world, '5')).toMatchObject({ result: 'passed' });
  expect(await verify(world, '5', '--trust')).toMatchObject({ result: 'refused' });
});
