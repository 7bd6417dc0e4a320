import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { fastForward } from '../../src/git/fast-forward.ts';
import { UserGit } from '../../src/git/user-git.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';

/** The change edits, deletes and adds files, and puts a folder where a file was. `z.big` is written last. */
async function withChange() {
  const world = await createWorld({
    files: { '.gitattributes': '*.big filter=big\n', lib: 'a file\n', 'z.big': 'old\n' },
  });
  world.git('switch', '--quiet', '--create', 'change');
  world.write({ lib: null });
  const to = world.commit({ 'calc.js': 'new\n', 'README.md': null, 'lib/deep/new.js': 'new\n', 'z.big': 'new\n' });
  world.git('switch', '--quiet', 'trunk');
  world.write({ 'check.js': "the user's edit\n" });
  const move = { branch: 'trunk', from: world.base, to };
  return { world, move, merge: async () => fastForward((await UserGit.open(world.project())).git, move) };
}

const STATE =
  'git rev-parse HEAD; git status --porcelain --ignored; ls -A . .git | grep -v ORIG_HEAD; cat calc.js z.big';
const stateOf = async (world) => (await execa('sh', ['-c', STATE], { cwd: world.root, env: world.env })).stdout;

test('a merge that fails halfway leaves every file as it was', async () => {
  const { world, merge } = await withChange();
  for (const entry of Object.entries({ smudge: 'false', clean: 'cat', required: 'true' }))
    world.git('config', `filter.big.${entry[0]}`, entry[1]);
  const before = await stateOf(world);
  expect(await merge()).toMatchObject({ ok: false, reason: expect.stringContaining('your files are as they were') });
  expect(await stateOf(world)).toBe(before);
});

test.each(['index.lock', 'refs/heads/trunk.lock'])("an editor's brief %s is waited for", async (name) => {
  const { world, move, merge } = await withChange();
  const lock = path.join(world.root, '.git', name);
  fs.writeFileSync(lock, '');
  setTimeout(() => fs.rmSync(lock), 1200);
  expect(await merge()).toEqual({ ok: true });
  expect(world.git('rev-parse', 'HEAD')).toBe(move.to);
  expect(world.git('status', '--porcelain')).toBe(' M check.js');
});

testWith('bwrap')('a disk that is full, or fills up during the merge, leaves every file as it was', async () => {
  const { world, move } = await withChange();
  const disk = path.join(world.dir, 'disk');
  fs.mkdirSync(disk);
  const program = `
    import fs from 'node:fs';
    import { execSync } from 'node:child_process';
    import { fastForward } from '${path.resolve('src/git/fast-forward.ts')}';
    import { Git } from '${path.resolve('src/git/git.ts')}';
    const sh = (command) => String(execSync(command, { cwd: '${disk}' }));
    sh('cp -a "${world.root}/." .');
    for (const fill of ['cat /dev/zero > .git/fill 2>&- || true', 'git config filter.big.smudge "head -c 9000000 /dev/zero"']) {
      sh('rm -f .git/fill; ' + fill);
      const before = sh('${STATE}');
      const said = await fastForward(new Git('${disk}', process.env), ${JSON.stringify(move)}).catch((error) => error.message);
      console.log(said, sh('${STATE}') === before);
    }`;
  const mounted = ['--dev-bind', '/', '/', '--size', '4000000', '--tmpfs', disk];
  const node = [process.execPath, '--import=tsx', '--input-type=module', '--eval', program];
  const { stdout } = await execa('bwrap', [...mounted, ...node], { env: world.env, extendEnv: false });
  expect(stdout.split('\n')).toEqual(Array(2).fill(expect.stringMatching(/has no room to merge into trunk.* true$/)));
});
