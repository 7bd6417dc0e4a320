import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from 'es-toolkit';
import { Fault, Refusal } from '../support/errors.ts';
import { removeTree } from '../support/remove.ts';
import { listSome } from '../support/text.ts';
import { encrypts } from './filters.ts';
import type { Git } from './git.ts';
import type { Store } from './store.ts';

/** Takes a file out and back through each filter of the base, since one may fail only as a turn is saved. Gives notes. */
export async function tryFilters(store: Store, base: string, remote: Git): Promise<string[]> {
  if (!(await store.usesFilters(base))) return [];
  const { config, settings } = store.user;
  const filtered = await store.attribute(base, 'filter', await store.files(base));
  const notes: string[] = [];
  for (const [filter, entries] of Object.entries(groupBy([...filtered], ([, name]) => name))) {
    const files = entries.map(([file]) => file);
    const isSetUp = ['clean', 'smudge', 'process'].some((kind) => config.has(`filter.${filter}.${kind}`));
    const copied = files.filter((file) => settings.copy.some((name) => !path.relative(name, file).startsWith('..')));
    if (encrypts(config, filter)) {
      const reading = isSetUp
        ? 'If the tests must read one, list it under the setting copy.'
        : 'Your clone has no key.';
      notes.push(`${filter} encrypts ${listSome(files, 3)}. No agent can change what it encrypts. ${reading}`);
    } else if (!isSetUp) {
      notes.push(`Your git has no filter named ${filter}, so the gates see ${listSome(files, 3)} as stored.`);
    }
    if (isSetUp) await roundTrip(store, base, remote, filter, (copied[0] ?? files[0]) as string);
  }
  return notes;
}

async function roundTrip(store: Store, base: string, remote: Git, filter: string, file: string): Promise<void> {
  const dir = fs.mkdtempSync(`${store.dir}.filter-`);
  const tree = path.join(dir, 'tree');
  fs.mkdirSync(tree);
  const git = remote.with({ GIT_WORK_TREE: tree, GIT_INDEX_FILE: `${dir}/index`, GIT_LITERAL_PATHSPECS: '1' }, tree);
  try {
    await git.text(['read-tree', base]);
    await git.text(['checkout-index', '--', file]);
    await git.text(['add', '--renormalize', '--', file]);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Refusal(
      `Git requires the filter ${filter} for ${file}, and it fails. ${error.message}`,
      `Install, unlock or mend it, so that it works without a prompt. If it is not needed, run \`git config filter.${filter}.required false\`.`,
    );
  } finally {
    removeTree(dir);
  }
}
