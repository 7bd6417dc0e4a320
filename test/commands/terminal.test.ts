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

test('run.sh may be started through a link', async () => {
  const dir = scratchDir();
  fs.symlinkSync(path.relative(dir, RUN_SH), path.join(dir, 'link'));
  expect((await execa('./link', ['--help'], inside(dir))).stdout).toContain('Usage: autoresearch');
});

testWith('script')('a terminal gets live progress', async () => {
  const world = (await createWorld()).script({ implementer: [fix({}, { say: 'NEEDS-HUMAN: which half?' })] });
  const options = { ...inside(world.root), env: { ...world.env, TERM: 'xterm' }, reject: false };
  const { stdout } = await execa('script', ['-qec', `stty cols 140 rows 40; '${RUN_SH}' 21`, '/dev/null'], options);
  expect(stdout).toMatch(/\[0:\d\d\] codex, the implementer of round 1: Edit /);
});
