import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from '../support/remove.ts';
import type { Checkout } from './checkout.ts';
import type { Git } from './git.ts';
import type { Store } from './store.ts';

/**
 * Fills a checkout's submodules with plain files. They are cloned in a repository that no agent is given, and from
 * the base's own list, so an agent can neither redirect one nor leave config in one for git to run.
 */
export async function copySubmodules(
  checkout: Checkout,
  folders: string[],
  base: string,
  store: Store,
  remote: Git,
): Promise<void> {
  if (folders.length === 0) return;
  const source = `${checkout.dir}.submodules`;
  removeTree(source);
  fs.mkdirSync(source);
  const git = remote.with({ GIT_DIR: undefined }, source).configured([['protocol.file.allow', 'always']]);
  await git.text(['init', '--quiet']);
  fs.writeFileSync(path.join(source, '.git/objects/info/alternates'), `${path.join(store.dir, 'objects')}\n`);
  await git.text(['read-tree', base]);
  await git.text(['checkout-index', '--force', '--', '.gitmodules']);
  // Relative addresses count from the user's origin, even when the forge is local.
  const origin = store.user.originUrl ?? store.user.git.cwd;
  await git.configured([['remote.origin.url', origin]]).text(['submodule', 'update', '--init', '--recursive']);
  checkout.remove(folders);
  for (const folder of folders) {
    fs.cpSync(path.join(source, folder), path.join(checkout.dir, folder), {
      recursive: true,
      verbatimSymlinks: true,
      filter: (file) => path.basename(file) !== '.git',
    });
  }
  removeTree(source);
}
