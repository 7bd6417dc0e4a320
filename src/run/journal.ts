import path from 'node:path';
import { attempt } from 'es-toolkit';
import { Journal, type JournalKind, type Listener } from '../journal/journal.ts';
import { journalFile, runDir, saveRecord } from '../journal/layout.ts';
import { readJournal } from '../journal/lines.ts';
import { Refusal } from '../support/errors.ts';
import { entriesIn } from '../support/paths.ts';
import { type Recorded, type RunEvent, runEventSchema } from './events.ts';
import { apply, fold } from './fold.ts';
import { follows } from './follows.ts';
import { migrate } from './migration.ts';
import type { RunState } from './state.ts';
import { renderLog } from './views/log.ts';

export type RunJournal = Journal<RunEvent, RunState>;

export const RUN_JOURNAL: JournalKind<RunEvent, RunState> = {
  version: 3,
  migrate,
  schema: runEventSchema,
  fold,
  apply,
  follows,
  async saveViews({ dir, state, events }, event) {
    saveRecord(path.join(dir, 'log.md'), renderLog(state, events));
    if (event && event.type !== 'decided' && event.type !== 'ended') return;
    // Those who only read journals need not load a parser of tables.
    const { syncResults } = await import('./views/results.ts');
    await syncResults(path.dirname(dir), events, () => journalsIn(path.dirname(dir)));
  },
};

/** Without those that are damaged. */
function journalsIn(logsDir: string): Recorded[][] {
  return entriesIn(logsDir)
    .filter(({ name }) => name.startsWith('issue-'))
    .map(({ name }) => attempt(() => readJournal(journalFile(path.join(logsDir, name)), RUN_JOURNAL))[1] ?? []);
}

export function lockRun(logsDir: string, issueId: string, listener?: Listener<RunEvent, RunState>): RunJournal {
  const busy = new Refusal(
    `Issue ${issueId} is already being run.`,
    `Follow it with \`autoresearch logs ${issueId} --follow\`.`,
  );
  return new Journal(RUN_JOURNAL, runDir(logsDir, issueId), busy, listener);
}
