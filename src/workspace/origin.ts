import fs from 'node:fs';
import path from 'node:path';
import { Fault, Refusal } from '../support/errors.ts';
import type { Git } from './git.ts';
import type { Store } from './store.ts';

export interface Remote {
  url: string;
  /** For an HTTP remote on the forge's own host. Without it, git uses the user's credentials. */
  token?: string | undefined;
}

const TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$FORGE_TOKEN"; }; f';

/** Moves branches between the store and another repository. */
export class Origin {
  private readonly store: Store;
  private readonly remote: () => Promise<Remote>;
  private readonly signal: AbortSignal;

  constructor(store: Store, remote: () => Promise<Remote>, signal: AbortSignal) {
    this.store = store;
    this.remote = remote;
    this.signal = signal;
  }

  /** The store's git, able to reach the remote as `origin`. */
  async git(): Promise<Git> {
    const { url, token } = await this.remote();
    const git = this.store.git.configured([['remote.origin.url', url]]);
    if (!token) return git;
    // The empty entry drops the user's helpers, which would save the token.
    const helper = `credential.${new URL(url).origin}.helper`;
    return git.with({ FORGE_TOKEN: token }).configured([
      [helper, ''],
      [helper, TOKEN_HELPER],
    ]);
  }

  async head(branch: string): Promise<string | undefined> {
    const listed = await (await this.git()).text(['ls-remote', 'origin', `refs/heads/${branch}`]);
    return listed
      .split('\n')
      .find((line) => line.endsWith(`\trefs/heads/${branch}`))
      ?.split('\t')[0];
  }

  /** `wholeHistory` is for a branch that may have left the base before a shallow clone begins. */
  async fetch(branch: string, options: { wholeHistory?: boolean } = {}): Promise<string> {
    const deepen = options.wholeHistory && fs.existsSync(path.join(this.store.dir, 'shallow'));
    const flags = ['--verbose', '--no-tags', '--no-recurse-submodules', deepen ? '--unshallow' : '--update-shallow'];
    await (await this.git()).transfer(
      ['fetch', ...flags, 'origin', `+refs/heads/${branch}:refs/fetched/head`],
      this.signal,
    );
    return this.store.git.text(['rev-parse', 'refs/fetched/head']);
  }

  /**
   * Sets the branch to `commit`, or deletes it, provided that it is still at `expected`.
   * Gives the remote's reason if it turns the push down.
   */
  async push(branch: string, commit: string | undefined, expected: string | undefined): Promise<string | undefined> {
    const git = await this.git();
    if (commit) await this.pushLargeFiles(git, commit);
    const ref = `refs/heads/${branch}`;
    try {
      await git.transfer(
        ['push', `--force-with-lease=${ref}:${expected ?? ''}`, 'origin', `${commit ?? ''}:${ref}`],
        this.signal,
      );
      return undefined;
    } catch (error) {
      if (error instanceof Fault && /! \[(?:remote )?rejected\]/.test(error.message)) return error.message;
      throw error;
    }
  }

  /** Asks to push without pushing. An API cannot always tell what a token may do, and knows nothing of SSH keys. */
  async provePush(commit: string, branch: string): Promise<void> {
    const { ok, stderr } = await (await this.git()).attempt([
      'push',
      '--dry-run',
      'origin',
      `+${commit}:refs/heads/${branch}`,
    ]);
    if (!ok)
      throw new Refusal(
        `Git may not push to origin: ${stderr}`,
        'Give the token or SSH key write access to the repository.',
      );
  }

  /** Git LFS does this in a hook, and we run none. */
  private async pushLargeFiles(git: Git, commit: string): Promise<void> {
    if (!this.store.user.config.has('filter.lfs.clean')) return;
    if (!(await git.succeeds(['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']))) return;
    await git.text(['lfs', 'push', 'origin', commit]);
  }
}
