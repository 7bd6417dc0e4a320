// Who starts git for a clone, a fetch or a push in this worker.
import { Git } from '../../src/git/git.ts';

const throughSimpleGit = Git.prototype.transfer;

/** The shells, unless it signs in to a forge. Each test file begins so. */
export function transferQuickly() {
  Git.prototype.transfer = function (args, signal) {
    signal.throwIfAborted();
    return this.env.FORGE_TOKEN ? throughSimpleGit.call(this, args, signal) : this.text(args);
  };
}

/** simple-git, for a file about the user's git settings, some of which it refuses unless it is told not to. */
export function transferAsUsersDo() {
  Git.prototype.transfer = throughSimpleGit;
}
