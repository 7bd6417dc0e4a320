// Installs the working tree as a user would, outside the checkout. This needs the npm registry.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import which from 'which';
import { approve, fix } from './support/calc.ts';
import { testWith } from './support/needs.ts';
import { createWorld, scratchDir } from './support/world.ts';

const NODES = ['node20', 'node24'];
const SLOW = { timeout: 600_000 };

async function copyOfProject() {
  const dir = path.join(scratchDir(), 'source');
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0').filter(fs.existsSync)) fs.cpSync(file, path.join(dir, file));
  const git = execa({ cwd: dir, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet`;
  await git`git add --all --force`;
  await git`git -c user.name=test -c user.email=test@example.com commit --quiet --message=Source`;
  return dir;
}

async function expectToWork(installed, nodes) {
  for (const node of nodes) {
    const world = await createWorld({ github: {} });
    world.script({ implementer: [fix()], reviewer: [approve()] });
    const bin = scratchDir();
    fs.symlinkSync(which.sync(node), path.join(bin, 'node'));
    const run = execa({
      env: { ...world.env, PATH: `${bin}:${installed}:${world.env.PATH}` },
      extendEnv: false,
      cwd: world.root,
    });
    expect((await run`node --version`).stdout).toContain(node.replace('node', 'v'));
    expect((await run({ cwd: world.scratch })`autoresearch demo`).stdout).toContain('Merged');
    await run`autoresearch 21`;
    expect(world.github.pulls).toMatchObject([{ merged: true }]);
    expect((await run`autoresearch report`).stdout).toContain('report.html');
  }
}

testWith(...NODES)('installed from npm pack, it runs the demo and an issue on Node 20 and 24', SLOW, async () => {
  const cwd = await copyOfProject();
  fs.symlinkSync(path.resolve('node_modules'), path.join(cwd, 'node_modules'));
  const { stdout } = await execa('npm', ['pack', '--silent'], { cwd });
  const prefix = scratchDir();
  await execa('npm', ['install', '--global', '--prefer-offline', '--prefix', prefix, `./${stdout}`], { cwd });
  await expectToWork(path.join(prefix, 'bin'), NODES);
});

testWith('node24')('and so it does from a git URL', SLOW, async () => {
  const cwd = scratchDir();
  fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
  await execa('npm', ['install', '--prefer-offline', '--allow-git=root', `git+file://${await copyOfProject()}`], {
    cwd,
  });
  await expectToWork(path.join(cwd, 'node_modules/.bin'), ['node24']);
});
