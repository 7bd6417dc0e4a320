// In the sandbox, root has none of its powers. So it goes by an ordinary user's id there: as uid 0, tar would try to
// change owners and fail.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { homeOf, type Project } from '../config/project.ts';
import { digest, readTextIfAny } from '../support/text.ts';

const ID = '1000';

/** Bubblewrap's arguments. Java and ssh look their home up by the id, and would find another user's, or none. */
export function standInForRoot({ env, stateDir }: Project): string[] {
  const entries = { passwd: `root:x:${ID}:${ID}:root:${homeOf(env)}:${shellOfRoot()}`, group: `root:x:${ID}:` };
  const binds = Object.entries(entries).flatMap(([name, entry]) => {
    const known = readTextIfAny(`/etc/${name}`);
    if (known === undefined) return [];
    // The first entry for an id or a name is the one that counts.
    const file = save(path.join(stateDir, 'sandbox'), `${entry}\n${known}`);
    return ['--ro-bind', file, fs.realpathSync(`/etc/${name}`)];
  });
  return ['--uid', ID, '--gid', ID, ...binds];
}

function shellOfRoot(): string {
  return attempt(() => os.userInfo().shell)[1] ?? '/bin/sh';
}

/** Named by its content and never rewritten, since other runs may have it mounted. */
function save(dir: string, text: string): string {
  const file = path.join(dir, digest(text).slice(0, 16));
  if (fs.existsSync(file)) return file;
  const unfinished = `${file}.${randomUUID()}`;
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(unfinished, text);
  fs.renameSync(unfinished, file);
  return file;
}
