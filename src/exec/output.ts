import { stripVTControlCharacters } from 'node:util';
import { mask } from '../support/mask.ts';
import { CappedFile } from './capped-file.ts';

const SHOWN_WHOLE = 12_000;
const FAILURES_SHOWN = 8000;
const TAIL_SHOWN = 4000;
const BEFORE_FAILURE = 200;
const AFTER_FAILURE = 1200;
const FAILURE = /\bnot ok\b|\bFAIL|\bpanic|Traceback|Error\b|\berror\b[:[ ]|\bERROR\b|[✖✗●]/g;

/** A command's output: streamed to a file, masked, with only its failing part kept in memory. */
export class Output implements Disposable {
  private readonly file: CappedFile;
  private length = 0;
  private tail = '';
  private failures = '';
  /** How much of the next lines still belongs to the last failure. */
  private owed = 0;

  constructor(file: string) {
    this.file = new CappedFile(file);
  }

  write(lines: string): void {
    const text = mask(lines);
    this.file.write(text);
    this.length += text.length;
    this.tail = (text.length < SHOWN_WHOLE ? this.tail + text : text).slice(-SHOWN_WHOLE);
    this.collectFailures(text);
  }

  /** Short output whole; otherwise the first failures, and the end. */
  failingPart(): string {
    const whole = this.length <= SHOWN_WHOLE;
    const text = whole ? this.tail : `${this.failures}[… cut; the output ends with …]\n${this.tail.slice(-TAIL_SHOWN)}`;
    return stripVTControlCharacters(text).trim();
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  private collectFailures(text: string): void {
    let shownTo = Math.min(this.owed, text.length);
    this.failures += text.slice(0, shownTo);
    this.owed -= shownTo;
    while (this.failures.length < FAILURES_SHOWN) {
      FAILURE.lastIndex = shownTo;
      const at = FAILURE.exec(text)?.index;
      if (at === undefined) return;
      const from = Math.max(shownTo, at - BEFORE_FAILURE, text.lastIndexOf('\n', at) + 1);
      this.owed = Math.max(0, at + AFTER_FAILURE - text.length);
      shownTo = Math.min(text.length, at + AFTER_FAILURE);
      this.failures += `\n[…]\n${text.slice(from, shownTo)}`;
    }
  }
}
