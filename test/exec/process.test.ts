import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runProcess } from '../../src/exec/process.ts';
import { scratchDir } from '../support/world.ts';

async function run(script, { cwd = scratchDir(), ...more } = {}) {
  const pieces = [];
  const exit = await runProcess({
    ...{ command: ['bash', '-c', script], cwd, env: { PATH: process.env.PATH }, timeout: 60_000 },
    ...{ signal: new AbortController().signal, onStdout: (lines) => pieces.push(lines), onStderr() {}, ...more },
  });
  return { ...exit, pieces, output: pieces.join('') };
}

test('all that a command wrote arrives, in whole lines, however soon it exits', async () => {
  const { pieces, output } = await run("yes 'é乘😀' | head -n 200000; printf unfinished");
  expect(output === `${'é乘😀\n'.repeat(200_000)}unfinished`).toBe(true);
  expect(pieces.slice(0, -1).filter((piece) => !piece.endsWith('\n'))).toEqual([]);
});

test('the end of a command needs no end of file, which a writer that hid from us withholds', async () => {
  const cwd = scratchDir();
  const hidden = `require('child_process').spawn('/bin/sleep', ['300'], { env: {}, detached: true, stdio: 'inherit' })`;
  onTestFinished(() => void process.kill(Number(fs.readFileSync(path.join(cwd, 'pid'), 'utf8'))));
  const script = `node -e "fs.writeFileSync('pid', String(${hidden}.pid)); process.exit()"; printf done`;
  expect(await run(script, { cwd })).toMatchObject({ code: 0, timedOut: false, output: 'done' });
});

test("a reader's failure, such as a full disk, is raised and blocks nothing", async () => {
  const onStdout = () => {
    throw new Error('ENOSPC');
  };
  await expect(run('seq 100000', { onStdout })).rejects.toThrow('ENOSPC');
});
