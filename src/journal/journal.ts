import path from 'node:path';
import type { Refusal } from '../support/errors.ts';
import { lock } from '../support/lock.ts';
import { mask } from '../support/mask.ts';
import { createLogsDir, journalFile, lockFile, shelve } from './layout.ts';
import { appendEvent, type JournalFormat, mendJournal, readJournal, type Stamped } from './lines.ts';

export interface AnyEvent {
  type: string;
  text?: string;
}

/** What a loop says about its journal. */
export interface JournalKind<Event extends AnyEvent, State> extends JournalFormat<Event> {
  fold(events: Stamped<Event>[]): State;
  apply(state: State, event: Stamped<Event>): void;
  /** Brings the files that follow from the journal up to date: after `event`, or all of them. */
  saveViews(journal: Journal<Event, State>, event?: Event): Promise<void>;
}

export type Listener<Event, State> = (event: Stamped<Event>, state: State) => void | Promise<void>;

/** The journal of one run or one campaign, locked for writing, with the state that follows from it. */
export class Journal<Event extends AnyEvent, State> implements Disposable {
  /** Such as `issue-21`. It names the archive, the lock and the workspace. */
  readonly name: string;
  events: Stamped<Event>[] = [];
  state: State;
  /** What was recorded since this start. */
  readonly recent: Stamped<Event>[] = [];
  private readonly held: Disposable;

  constructor(
    private readonly kind: JournalKind<Event, State>,
    readonly dir: string,
    whenBusy: Refusal,
    private readonly listener?: Listener<Event, State>,
  ) {
    this.name = path.basename(dir);
    this.state = kind.fold([]);
    createLogsDir(path.dirname(dir));
    const held = lock(lockFile(path.dirname(dir), this.name));
    if (!held) throw whenBusy;
    this.held = held;
  }

  /** Also mends the views, in case a crash came between an event and them. A restart gets past a damaged journal. */
  async load({ restart }: { restart?: boolean | undefined } = {}): Promise<void> {
    try {
      mendJournal(journalFile(this.dir));
      this.events = readJournal(journalFile(this.dir), this.kind);
      this.state = this.kind.fold(this.events);
      if (this.events.length > 0) await this.kind.saveViews(this);
    } catch (error) {
      if (!restart) throw error;
    }
  }

  /** Keeps the old archive beside the new one. */
  restart(): void {
    shelve(this.dir);
    this.events = [];
    this.state = this.kind.fold([]);
  }

  async record(event: Event): Promise<void> {
    if (this.repeatsNote(event)) return;
    const recorded = appendEvent(journalFile(this.dir), this.kind, event);
    this.events.push(recorded);
    this.recent.push(recorded);
    this.kind.apply(this.state, recorded);
    await this.kind.saveViews(this, recorded);
    await this.listener?.(recorded, this.state);
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
  }

  /** Each note is made once in a start. */
  private repeatsNote(event: Event): boolean {
    if (event.type !== 'noted') return false;
    const text = mask(event.text ?? '');
    return this.recent.some((earlier) => earlier.type === 'noted' && earlier.text === text);
  }
}
