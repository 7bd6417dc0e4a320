import path from 'node:path';
import { Refusal } from '../support/errors.ts';
import { lock } from '../support/lock.ts';
import { type Recorded, RUN_JOURNAL, type RunEvent } from './events.ts';
import { appendEvent, mendJournal, readJournal } from './journal.ts';
import { createLogsDir, journalFile, lockFile, roundDir, runDir, saveRecord, shelve } from './layout.ts';
import { syncResults } from './results.ts';
import { apply, fold, type RunState } from './state.ts';
import { renderLog } from './summary.ts';

export type Listener = (event: Recorded, state: RunState) => void | Promise<void>;

/** One run's journal, open for writing, with its state and the views that follow from it. */
export class Archive implements Disposable {
  readonly dir: string;
  state: RunState = fold([]);
  /** Whether this start has recorded anything, and whether it has begun a turn. */
  isOpened = false;
  hasSpent = false;
  private readonly said = new Set<string>();
  private events: Recorded[] = [];
  private readonly logsDir: string;
  private readonly held: Disposable;
  private readonly listener: Listener | undefined;

  constructor(logsDir: string, issueId: string, listener?: Listener) {
    createLogsDir(logsDir);
    const held = lock(lockFile(logsDir, `issue-${issueId}`));
    if (!held)
      throw new Refusal(
        `Issue ${issueId} is already being run.`,
        `Follow it with \`autoresearch logs ${issueId} --follow\`.`,
      );
    this.dir = runDir(logsDir, issueId);
    this.logsDir = logsDir;
    this.held = held;
    this.listener = listener;
  }

  /** Reads the journal, and brings the views up to date in case a crash came between it and them. */
  async load(): Promise<void> {
    mendJournal(journalFile(this.dir));
    this.events = readJournal(journalFile(this.dir), RUN_JOURNAL);
    this.state = fold(this.events);
    if (this.events.length > 0) await this.updateViews({ results: true });
  }

  /** Keeps the old archive beside the new one. */
  restart(): void {
    shelve(this.dir);
    this.events = [];
    this.state = fold([]);
  }

  async record(event: RunEvent): Promise<undefined> {
    if (event.type === 'noted' && this.said.has(event.text)) return;
    if (event.type === 'noted') this.said.add(event.text);
    const recorded = appendEvent(journalFile(this.dir), RUN_JOURNAL, event);
    this.events.push(recorded);
    this.isOpened = true;
    this.hasSpent ||= event.type === 'turn_started';
    apply(this.state, recorded);
    await this.updateViews({ results: event.type === 'decided' || event.type === 'ended' });
    await this.listener?.(recorded, this.state);
  }

  roundFile(round: number, name: string = ''): string {
    return path.join(roundDir(this.dir, round), name);
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
  }

  private async updateViews({ results }: { results: boolean }): Promise<void> {
    saveRecord(path.join(this.dir, 'log.md'), renderLog(this.state, this.events));
    if (results) await syncResults(this.logsDir, this.events);
  }
}
