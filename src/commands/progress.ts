import { createLogUpdate } from 'log-update';
import prettyMs from 'pretty-ms';
import { oneLine } from '../support/text.ts';
import { print, printable } from './terminal.ts';

/** Lines that stay, and on a terminal a live view below them. A pipe gets only the lines. */
export class Progress implements Disposable {
  private readonly stream: NodeJS.WriteStream;
  private readonly live: ReturnType<typeof createLogUpdate> | undefined;
  private readonly ticker: NodeJS.Timeout | undefined;
  private readonly started: number = Date.now();
  private summary = '';
  private step = 'starting';
  private activity = '';

  /** With `json`, standard output is kept for the result. */
  constructor(options: { json?: boolean | undefined }) {
    this.stream = options.json ? process.stderr : process.stdout;
    // Hiding the cursor would hook the signals that we handle ourselves.
    this.live = this.stream.isTTY ? createLogUpdate(this.stream, { showCursor: true }) : undefined;
    this.ticker = this.live && setInterval(() => this.draw(), 250).unref();
  }

  line(text: string): void {
    this.live?.clear();
    print(text, this.stream);
    this.draw();
  }

  show(step: string | undefined, summary: string): void {
    this.step = step ?? 'working';
    this.summary = summary;
    this.activity = '';
  }

  toolCall(title: string): void {
    this.activity = title;
  }

  [Symbol.dispose](): void {
    clearInterval(this.ticker);
    this.live?.clear();
  }

  private draw(): void {
    const elapsed = prettyMs(Date.now() - this.started, { colonNotation: true, secondsDecimalDigits: 0 });
    const doing = [`[${elapsed}] ${this.step}`, this.activity].filter(Boolean).join(': ');
    const status = oneLine(printable(doing), this.stream.columns || 80);
    this.live?.(`\n${[printable(this.summary), status].filter(Boolean).join('\n')}`);
  }
}
