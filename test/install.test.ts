// Installs the working tree as a user would, outside the checkout. This needs the npm registry.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { shared } from './support/lifetime.ts';
import { pathWith, testWith } from './support/needs.ts';
import { scratchDir } from './support/world.ts';

const SLOW = { timeout: 600_000 };

async function copyOfProject() {
  const dir = path.join(scratchDir(), 'source');
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0').filter(fs.existsSync)) fs.cpSync(file, path.join(dir, file));
  return dir;
}

const installed = shared(async () => {
  const cwd = await copyOfProject();
  fs.symlinkSync(path.resolve('node_modules'), path.join(cwd, 'node_modules'));
  const { stdout } = await execa('npm', ['pack', '--silent'], { cwd });
  const prefix = scratchDir();
  await execa('npm', ['install', '--global', '--prefer-offline', '--no-audit', '--prefix', prefix, `./${stdout}`], {
    cwd,
  });
  return prefix;
});

test('installed from npm pack, it is under 120 MB, and has the lockfiles of the agents', SLOW, async () => {
  const prefix = await installed();
  expect(Number.parseInt((await execa('du', ['-sm', prefix])).stdout, 10)).toBeLessThan(120);
  const shipped = path.join(prefix, 'lib/node_modules/autoresearch/config/agents');
  expect(fs.readdirSync(`${shipped}/claude`)).toEqual(['package-lock.json', 'package.json']);
});

testWith('node20')(
  'on Node 20, its demo merges in two rounds, in plain lines, and it writes a report',
  SLOW,
  async () => {
    const dir = scratchDir();
    const env = { PATH: `${await installed()}/bin:${pathWith('node20')}`, HOME: dir, TERM: 'xterm' };
    const run = execa({ cwd: dir, env, extendEnv: false });
    const { stdout, stderr } = await run`autoresearch demo`;

    expect(stdout).toMatch(
      /scripted[\s\S]*Caught by[\s\S]*0 findings[\s\S]*511 differences[\s\S]*vetoed[\s\S]*passed[\s\S]*Merged[\s\S]*Where to look/,
    );
    expect(stdout).not.toContain('\x1b');
    expect(stderr).toBe('');
    const shown = [...stdout.matchAll(/^ {2}(logs\/\S+)/gm)].map(([, file]) => path.join(dir, file));
    expect(shown.map((file) => fs.existsSync(file))).toEqual([true, true, true, true]);
    const { median } = await import(path.join(shown.at(-1), 'lib/median.js'));
    expect([median([2, 10, 33]), median([0.5])]).toEqual([10, 0.5]);
    expect((await run({ cwd: shown.at(-1) })`autoresearch report`).stdout).toContain('report.html');
  },
);
