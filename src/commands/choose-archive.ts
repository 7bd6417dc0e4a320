import fs from 'node:fs';
import { attempt } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { journalFile } from '../journal/layout.ts';
import { type Entry, entryOf, isLive } from '../report/catalog.ts';
import { parseTarget } from '../run/target.ts';
import { Refusal } from '../support/errors.ts';

/** Takes whatever a run takes as its issue, and whatever `status` calls an archive. */
export function chooseArchive(argument: string, { root, logsDir }: Project): Entry {
  const label = argument.trim().replace(/^#/, '');
  const [, target] = attempt(() => parseTarget(argument, root, process.cwd()));
  for (const name of [`issue-${target?.id ?? label}`, label, `optimize-${label}`]) {
    const entry = entryOf(logsDir, name);
    // A run takes its lock a moment before it writes its first event.
    if (entry && (fs.existsSync(journalFile(entry.dir)) || isLive(entry))) return entry;
  }
  throw new Refusal(
    `${logsDir} holds no run of "${argument}".`,
    `\`autoresearch status\` lists the runs${target ? `, and \`autoresearch ${label}\` starts this one` : ''}.`,
  );
}
