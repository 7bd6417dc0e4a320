// Vitest's setup file. In a worker, the shells start the program's git too. The git is the real one, and tests that go
// through run.sh start it as users do.
import { Git } from '../../src/git/git.ts';
import { mask } from '../../src/support/mask.ts';
import { run } from './shells.ts';
import { transferQuickly } from './transfers.ts';

Git.prototype.attempt = async function (args, input) {
  const { ok, stdout, stderr } = await run([['git', ...args]], { cwd: this.cwd, env: this.env, input });
  return { ok, stdout, stderr: stderr && mask(stderr.trim()) };
};

transferQuickly();
