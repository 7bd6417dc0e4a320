// Installs the working tree as a user would, outside the checkout. This needs the npm registry.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import which from 'which';
import { approve, fix } from './support/calc.ts';
import { testWith } from './support/needs.ts';
import { createWorld, scratchDir } from './support/world.ts';

const SLOW = { timeout: 600_000 };

async function copyOfProject() {
  const dir = path.join(scratchDir(), 'source');
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0').filter(fs.existsSync)) fs.cpSync(file, path.join(dir, file));
  return dir;
}

testWith('node20', 'node24')(
  'installed from npm pack, it is under 120 MB, and runs the demo on Node 20 and an issue on 24',
  SLOW,
  async () => {
    const cwd = await copyOfProject();
    fs.symlinkSync(path.resolve('node_modules'), path.join(cwd, 'node_modules'));
    const { stdout } = await execa('npm', ['pack', '--silent'], { cwd });
    const prefix = scratchDir();
    await execa('npm', ['install', '--global', '--prefer-offline', '--no-audit', '--prefix', prefix, `./${stdout}`], {
      cwd,
    });
    expect(Number.parseInt((await execa('du', ['-sm', prefix])).stdout, 10)).toBeLessThan(120);

    const world = (await createWorld({ github: { overHttp: true } })).script({
      implementer: [fix()],
      reviewer: [approve()],
    });
    async function on(node, cwd) {
      const bin = scratchDir();
      fs.symlinkSync(which.sync(node), path.join(bin, 'node'));
      const run = execa({
        env: { ...world.env, PATH: `${bin}:${prefix}/bin:${world.env.PATH}` },
        extendEnv: false,
        cwd,
      });
      expect((await run`node --version`).stdout).toContain(node.replace('node', 'v'));
      return run;
    }
    expect((await (await on('node20', world.scratch))`autoresearch demo`).stdout).toContain('Merged');
    const run = await on('node24', world.root);
    await run`autoresearch 21`;
    expect(world.github.pulls).toMatchObject([{ merged: true }]);
    const shipped = path.join(prefix, 'lib/node_modules/autoresearch/config/agents');
    expect(fs.readdirSync(`${shipped}/claude`)).toEqual(['package-lock.json', 'package.json']);
    expect((await run`autoresearch report`).stdout).toContain('report.html');
  },
);
