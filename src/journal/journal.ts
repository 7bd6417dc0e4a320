import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { diskFull, isDiskFull, replaceWhole } from '../support/disk.ts';
import { Fault, type Refusal } from '../support/errors.ts';
import { type Lock, lock } from '../support/lock.ts';
import { mask } from '../support/mask.ts';
import { createLogsDir, journalFile, lockFile, shelve } from './layout.ts';
import { appendEvent, type JournalFormat, linesOf, mendJournal, readJournal, type Stamped } from './lines.ts';

const WATCH_PAUSE = 500;
const WAS_REMOVED =
  'The archive was removed meanwhile, as by `git clean -x`. Its journal is restored, but not its earlier prompts and logs.';

export interface AnyEvent {
  type: string;
  text?: string;
}

/** What a loop says about its journal. */
export interface JournalKind<Event extends AnyEvent, State> extends JournalFormat<Event, State> {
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
  private held: Lock | undefined;
  private readonly watch: NodeJS.Timeout;
  private wasRemoved = false;

  constructor(
    private readonly kind: JournalKind<Event, State>,
    readonly dir: string,
    private readonly whenBusy: Refusal,
    private readonly listener?: Listener<Event, State>,
  ) {
    this.name = path.basename(dir);
    this.state = kind.fold([]);
    this.restore();
    // A turn is long, and a kill or a second start may come before its event does.
    this.watch = setInterval(() => attempt(() => this.restore()), WATCH_PAUSE).unref();
  }

  /** Also mends the views, in case a crash came between an event and them. A restart gets past a damaged journal. */
  async load({ restart }: { restart?: boolean | undefined } = {}): Promise<void> {
    try {
      mendJournal(journalFile(this.dir));
      this.events = readJournal(journalFile(this.dir), this.kind);
      this.state = this.kind.fold(this.events);
      if (this.events.length > 0) await this.kind.saveViews(this);
    } catch (error) {
      if (!restart) throw this.explained(error);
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
    try {
      this.restore();
      const { wasRemoved } = this;
      this.wasRemoved = false;
      const note = wasRemoved ? [this.append(this.kind.schema.parse({ type: 'noted', text: WAS_REMOVED }))] : [];
      const recorded = this.append(event);
      await this.kind.saveViews(this, wasRemoved ? undefined : recorded);
      for (const told of [...note, recorded]) await this.listener?.(told, this.state);
    } catch (error) {
      throw this.explained(error);
    }
  }

  private explained(error: unknown): unknown {
    return error instanceof Fault || !isDiskFull(error) ? error : diskFull(`The disk of ${this.dir} is full.`);
  }

  private append(event: Event): Stamped<Event> {
    const recorded = appendEvent(journalFile(this.dir), this.kind, event);
    this.events.push(recorded);
    this.recent.push(recorded);
    this.kind.apply(this.state, recorded);
    return recorded;
  }

  [Symbol.dispose](): void {
    clearInterval(this.watch);
    this.held?.[Symbol.dispose]();
  }

  /** Takes the lock and writes the journal, where they are missing. Both are ignored files of the user's checkout. */
  private restore(): void {
    const logsDir = path.dirname(this.dir);
    createLogsDir(logsDir);
    if (!this.held?.isInPlace()) {
      const held = lock(lockFile(logsDir, this.name));
      if (!held) throw this.whenBusy;
      this.held?.[Symbol.dispose]();
      this.held = held;
    }
    if (this.events.length === 0 || fs.existsSync(journalFile(this.dir))) return;
    fs.mkdirSync(this.dir, { recursive: true });
    replaceWhole(journalFile(this.dir), linesOf(this.events));
    this.wasRemoved = true;
  }

  /** Each note is made once in a start. */
  private repeatsNote(event: Event): boolean {
    if (event.type !== 'noted') return false;
    const text = mask(event.text ?? '');
    return this.recent.some((earlier) => earlier.type === 'noted' && earlier.text === text);
  }
}
