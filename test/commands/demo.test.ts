import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld, RUN_SH, scratchDir } from '../support/world.ts';

const inside = (cwd) => ({
  cwd,
  env: { PATH: process.env.PATH, HOME: cwd, TERM: 'xterm' },
  extendEnv: false,
  stdin: 'ignore',
});

test('the demo merges in two rounds, through a link to run.sh, in plain lines', async () => {
  const dir = scratchDir();
  fs.symlinkSync(path.relative(dir, RUN_SH), path.join(dir, 'link'));
  const { stdout, stderr } = await execa('./link', ['demo'], inside(dir));

  expect(stdout).toMatch(
    /scripted[\s\S]*Caught by[\s\S]*0 findings[\s\S]*511 differences[\s\S]*vetoed[\s\S]*passed[\s\S]*Merged[\s\S]*Where to look/,
  );
  expect(stdout).not.toContain('\x1b');
  expect(stderr).toBe('');
  const shown = [...stdout.matchAll(/^ {2}(logs\/\S+)/gm)].map(([, file]) => path.join(dir, file));
  expect(shown.map((file) => fs.existsSync(file))).toEqual([true, true, true, true]);
  const { median } = await import(path.join(shown.at(-1), 'lib/median.js'));
  expect([median([2, 10, 33]), median([0.5])]).toEqual([10, 0.5]);
});

testWith('script')('a terminal gets live progress', async () => {
  const world = (await createWorld()).script({ implementer: [fix({}, { say: 'NEEDS-HUMAN: which half?' })] });
  const options = { ...inside(world.root), env: { ...world.env, TERM: 'xterm' }, reject: false };
  const { stdout } = await execa('script', ['-qec', `stty cols 140 rows 40; '${RUN_SH}' 21`, '/dev/null'], options);
  expect(stdout).toMatch(/\[0:\d\d\] codex, the implementer of round 1: Edit /);
});
