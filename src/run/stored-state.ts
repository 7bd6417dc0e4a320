import { attempt } from 'es-toolkit';
import { journalFile, runDir } from '../journal/layout.ts';
import { readJournal } from '../journal/lines.ts';
import { fold } from './fold.ts';
import { RUN_JOURNAL } from './journal.ts';
import type { RunState } from './state.ts';

/** For a look at another run, without its lock. A damaged journal stops its own run, with the remedy, and no other. */
export function readRunState(logsDir: string, id: string): RunState {
  const [, state] = attempt(() => fold(readJournal(journalFile(runDir(logsDir, id)), RUN_JOURNAL)));
  return state ?? fold([]);
}
