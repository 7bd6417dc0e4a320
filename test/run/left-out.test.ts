// Which of the files in an implementer's checkout become its change.
import { expect, test } from 'vitest';
import { approve, fix } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

test('a change takes the ignored files that were added or moved on purpose, and names the others', async () => {
  const world = await createWorld({
    files: { 'docs/build/linux.md': 'Linux\n', 'guide.md': 'A guide\n' },
    config: { gates: { test: 'mkdir -p out && echo made > out/a && echo made > program && sh check.sh' } },
  });
  world.commit({ '.gitignore': 'build/\nout/\n.cache/\n' });
  const write = {
    'docs/build/mac.md': 'Mac\n',
    'docs/build/windows.md': 'Windows\n',
    '.cache/a': '',
    'out/a': '',
    program: '',
  };
  const shell = 'git add -f docs/build/mac.md; mkdir -p old/build; mv guide.md old/build/';
  await world.run({ implementer: [fix(write, { shell })], reviewer: [approve()] });
  expect(world.git('diff', '--name-status', '--no-renames', 'trunk~', 'trunk').split('\n')).toEqual([
    'M\tcalc.js',
    'A\tdocs/build/mac.md',
    'D\tguide.md',
    'A\told/build/guide.md',
    'A\ttest/half.test.js',
  ]);
  expect(world.prompts('reviewer')[0]).toContain('since git ignores them: docs/build/windows.md.');
});

test('a file with merge=union takes the lines of both sides when the base comes in', async () => {
  const world = await createWorld({ files: { '.gitattributes': '*.log merge=union\n', 'my news.log': 'old\n' } });
  const reviewer = [
    () => {
      world.commit({ 'my news.log': 'old\ntheirs\n' });
      return approve();
    },
  ];
  const result = await world.run({ implementer: [fix({ 'my news.log': 'old\nours\n' })], reviewer }, { maxRounds: 1 });
  expect([result.outcome, world.read('my news.log')]).toEqual(['merged', 'old\nours\ntheirs\n']);
});
