import { stripVTControlCharacters } from 'node:util';
import type { Sections, Stream } from '../../toolchains/results/runner.ts';

type Take = ReturnType<Sections['open']>;

/** Hands one stream's lines to the readers. Between sections it only searches, so ordinary output costs little. */
export class SectionSplitter {
  private readonly stream: Stream;
  private readonly readers: { sections: Sections; opening: RegExp }[];
  private readonly anyOpening: RegExp;
  private exclusive: Take | undefined;
  private interruptible: Take | undefined;

  constructor(stream: Stream, all: Sections[]) {
    this.stream = stream;
    this.readers = all.map((sections) => ({ sections, opening: new RegExp(`^(?:${sections.opening.source})`) }));
    this.anyOpening = new RegExp(`^(?:${all.map(({ opening }) => opening.source).join('|')})`, 'gm');
  }

  write(lines: string): void {
    const text = lines.includes('\x1b') ? stripVTControlCharacters(lines) : lines;
    let nextOpening = -1;
    for (let start = 0; start < text.length; ) {
      if (nextOpening < start) {
        this.anyOpening.lastIndex = start;
        nextOpening = this.anyOpening.exec(text)?.index ?? text.length;
      }
      if (!this.exclusive && !this.interruptible) start = nextOpening;
      const newline = text.indexOf('\n', start);
      const end = newline < 0 ? text.length : newline;
      this.hand(text.slice(start, text[end - 1] === '\r' ? end - 1 : end), start === nextOpening);
      start = end + 1;
    }
  }

  private hand(line: string, mayOpen: boolean): void {
    if (this.exclusive?.(line)) return;
    const sections = mayOpen ? this.readers.find(({ opening }) => opening.test(line))?.sections : undefined;
    this.exclusive = sections?.isInterruptible ? undefined : sections?.open(line, this.stream);
    if (!this.exclusive && !this.interruptible?.(line)) this.interruptible = sections?.open(line, this.stream);
  }
}
