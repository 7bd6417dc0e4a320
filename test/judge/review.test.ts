import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { existingTests } from '../../src/judge/verifiers/existing-tests.ts';
import { approve, CALC, fix } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { prepare } from './prepared.ts';

const base = shared(() =>
  prepare({ isPlain: true, config: { gates: { test: 'true' } }, files: { 'old.txt': numbered('line') } }),
);
const review = async (step, options) =>
  (await base()).judge(step, [existingTests], { reviewer: [approve()], ...options });

function numbered(word) {
  return Array.from({ length: 500 }, (_, index) => `${word} ${index}\n`).join('');
}

test('the prompt has no empty section, no doubt about a file that only gained tests, and says what blocks', async () => {
  const [prompt] = (await review(fix({ 'test/sum.test.js': `${CALC['test/sum.test.js']}assert.ok(calc.half);\n` })))
    .prompts;
  expect(prompt).not.toMatch(/Doubt|"accepted"|raised before|One more look|\n\n```\w*\n\s*```\n/);
  expect(prompt).toMatch(/one `minor` finding under correctness or security sends.*Suggestions alone never do/);
  expect(prompt).toContain('read-only copy');
});

test('what blocks follows the threshold', async () => {
  expect((await review(fix(), { settings: { threshold: 9.5 } })).prompts[0]).toMatch(
    /under correctness or tests or style or security sends.*suggestions can too/,
  );
});

test('a large diff is supplied as files, and a lockfile only by name', async () => {
  let supplied = '';
  const reading = ({ checkout, prompt }) => {
    supplied = fs.readFileSync(path.join(checkout.dir, /big\.txt: (\S+)/.exec(prompt)[1]), 'utf8');
    return approve();
  };
  const step = fix({ 'big.txt': 'a line of the big table\n'.repeat(90_000), 'yarn.lock': 'LOCKED\n' });
  const [prompt] = (await review(step, { reviewer: [reading] })).prompts;
  expect(supplied.length).toBeGreaterThan(2_000_000);
  expect(prompt.length).toBeLessThan(20_000);
  expect(prompt).toMatch(/\+exports.half[\s\S]*yarn.lock \(lockfile or generated\)/);
  expect(prompt).not.toContain('LOCKED');
});

test('lines that only moved are said to have, and an edit among them still shows', async () => {
  const moved = numbered('line').replace('line 250\n', 'line two hundred and fifty\n');
  const [prompt] = (await review({ write: { 'old.txt': 'gone\n', 'README.md': `# calc\n${moved}` } })).prompts;
  expect(prompt).toMatch(
    /\+line 0\n~ with the 249 lines after it, moved unchanged from old.txt:1\n\+line two hundred and fifty\n/,
  );
  expect(prompt).toContain('-line 250\n');
  expect(prompt).not.toContain('line 100');
});
