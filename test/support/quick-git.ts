// Vitest's setup file. In a worker, the program's git is started by the shells too. The git is the real one. Transfers
// that sign in to a forge, and all that goes through run.sh, start it as users do.
import { Git } from '../../src/git/git.ts';
import { mask } from '../../src/support/mask.ts';
import { run } from './shells.ts';

Git.prototype.attempt = async function (args, input) {
  const { ok, stdout, stderr } = await run([['git', ...args]], { cwd: this.cwd, env: this.env, input });
  return { ok, stdout, stderr: stderr && mask(stderr.trim()) };
};

Git.prototype.transferAsUsersDo ??= Git.prototype.transfer;
Git.prototype.transfer = function (args, signal) {
  signal.throwIfAborted();
  return this.env.FORGE_TOKEN ? this.transferAsUsersDo(args, signal) : this.text(args);
};
