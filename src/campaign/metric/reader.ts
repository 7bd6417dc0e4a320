// Reads metrics out of whatever a harness prints.
import { stripVTControlCharacters } from 'node:util';
import { attempt, isPlainObject } from 'es-toolkit';
import { oneLine } from '../../support/text.ts';
import type { Calibration } from '../events.ts';
import { parseQuantity, type Quantity } from './quantity.ts';

type Form = NonNullable<Calibration['form']>;

/** With `form`, a stray number in the log cannot stand in for a metric that is missing. */
export interface Wanted {
  name?: string | undefined;
  form?: Form | undefined;
}

export interface Reading {
  name: string;
  form: Form;
  /** Every metric that could be read, the wanted one included. */
  quantities: Map<string, Quantity>;
  hints: string[];
  isRepeated: boolean;
}

interface Printed {
  text: string;
  onStdout: boolean;
  isRepeated: boolean;
}

type PrintedIn = [Form, Map<string, Printed>];

const PAIR = /([^\s=]+)\s*=(.*?)(?=\s[^\s=]+\s*=|$)/g;
const SUMMARY = /^([\p{L}_][\p{L}\p{N}_./@() -]{0,60}):(?!\/)(.*)$/u;
/** Wider than a number, so that `1,234` is refused and not passed over. Narrower than `3 tests`. */
const NUMBER_LIKE =
  /^[-+]?(?:nan|inf|infinity|\.?\d\S*(?:\s+(?:\d\S*|[nuµμm]?s|sec\w*|[kmgt]?i?b|bytes|%|\p{L}+\/\p{L}+))?)$/iu;
const UNNAMED = 'score';
const LONGEST_LINE = 2000;
const MOST_NAMES = 100;
const MOST_HINTS = 20;

/** Takes the output as it streams, and keeps a bounded part of it. */
export class MetricReader {
  private readonly metricLines = new Map<string, Printed>();
  private readonly summary = new Map<string, Printed>();
  private readonly hints = new Map<string, Printed>();
  private lastJson = '';
  private lastLine = '';
  private lastNumber = '';
  private numbers = 0;

  constructor(private readonly wanted: Wanted) {}

  write(lines: string, stream: 'stdout' | 'stderr'): void {
    for (const line of stripVTControlCharacters(lines).split(/[\r\n]/)) {
      if (line.trim()) this.take(line.trim(), stream === 'stdout');
    }
  }

  read(): Reading | { problem: string } {
    const { name: wantedName, form: wantedForm } = this.wanted;
    const forms = this.forms().filter(([form]) => form === (wantedForm ?? form));
    // Any line with a colon in it looks like a summary, so only there does an unreadable value not count as meant.
    const isNamed = ([form, printed]: PrintedIn): boolean =>
      wantedName ? printed.has(wantedName) : (form === 'summary' ? quantitiesIn(printed) : printed).size > 0;
    const [form, printed] = forms.find(isNamed) ?? [];
    if (!form || !printed) return { problem: this.describeMissing() };

    const names = [...(form === 'metric_line' || printed.size === 1 ? printed : quantitiesIn(printed)).keys()];
    const name = wantedName ?? (names.length === 1 ? names[0] : names.find((key) => key === UNNAMED));
    if (names.length === 0 && !name) return { problem: this.describeMissing() };
    if (!name) return { problem: `printed several metrics (${names.join(', ')}); choose one with --metric` };
    const { text, isRepeated } = printed.get(name) as Printed;
    if (!parseQuantity(text))
      return { problem: `printed ${name} as "${oneLine(text, 60)}", which is not a plain, finite number` };
    const isBare = form === 'last_line' || form === 'lone_number';
    const quantities = quantitiesIn(isBare ? new Map([...this.summary, ...printed]) : printed);
    const hints = [...this.hints].slice(-MOST_HINTS).map(([key, hint]) => oneLine(`${key}=${hint.text}`, 300));
    return { name, form, quantities, hints, isRepeated };
  }

  private take(line: string, onStdout: boolean): void {
    // `ASI name=text` is "actionable side information": a hint from the harness to the next agent.
    const [, hint, advice = ''] = /^ASI\s+([^=]{1,100})=(.*)$/.exec(line.slice(0, LONGEST_LINE)) ?? [];
    if (hint) this.remember(this.hints, hint, advice, onStdout);
    else if (onStdout) this.lastLine = line;
    if (onStdout && line.startsWith('{') && line.endsWith('}')) this.lastJson = line;
    if (line.length > LONGEST_LINE) return;
    if (onStdout && NUMBER_LIKE.test(line)) [this.lastNumber, this.numbers] = [line, this.numbers + 1];
    const pairs = /^METRIC\s/.test(line) ? line.slice('METRIC'.length).matchAll(PAIR) : [];
    for (const [, name = '', text = ''] of pairs) this.remember(this.metricLines, name, text, onStdout);
    const [, name, text = ''] = SUMMARY.exec(line) ?? [];
    if (name) this.remember(this.summary, name, text, onStdout);
  }

  /** The last repeat wins. The two streams arrive in no fixed order, so standard output outranks standard error. */
  private remember(printed: Map<string, Printed>, key: string, text: string, onStdout: boolean): void {
    const name = key.trim();
    const earlier = printed.get(name);
    if (earlier?.onStdout && !onStdout) return;
    printed.delete(name);
    printed.set(name, { text: text.trim(), onStdout, isRepeated: earlier !== undefined });
    if (printed.size > MOST_NAMES)
      printed.delete([...printed.keys()].find((other) => other !== this.wanted.name) as string);
  }

  /** In the order in which they are tried. */
  private forms(): PrintedIn[] {
    // A harness that has METRIC lines means nothing else as its metric.
    const bare = (text: string, applies: boolean): Map<string, Printed> =>
      printedOnce(
        applies && (this.wanted.form || this.metricLines.size === 0) ? [[this.wanted.name ?? UNNAMED, text]] : [],
      );
    const named: PrintedIn[] = [
      ['json', printedOnce(numbersInJson(this.lastJson))],
      ['summary', this.summary],
    ];
    const last: PrintedIn = ['last_line', bare(this.lastLine, this.lastLine === this.lastNumber && this.numbers > 0)];
    return [
      ['metric_line', this.metricLines],
      ...(this.wanted.name ? [...named, last] : [last, ...named]),
      ['lone_number', bare(this.lastNumber, this.numbers === 1)],
    ];
  }

  private describeMissing(): string {
    if (this.wanted.form) return `did not print ${this.wanted.name} as it did for the baseline`;
    const others = this.forms().flatMap(([, printed]) => [...quantitiesIn(printed).keys()]);
    return `printed no ${this.wanted.name ?? 'metric'}${others.length > 0 ? `, only ${others.join(', ')}` : ''}`;
  }
}

function printedOnce(entries: [string, string][]): Map<string, Printed> {
  return new Map(entries.map(([name, text]) => [name, { text, onStdout: true, isRepeated: false }]));
}

function quantitiesIn(printed: Map<string, Printed>): Map<string, Quantity> {
  return new Map(
    [...printed].flatMap(([name, { text }]): [string, Quantity][] => {
      const quantity = parseQuantity(text);
      return quantity ? [[name, quantity]] : [];
    }),
  );
}

/** At the top, or under `metrics`. */
function numbersInJson(line: string): [string, string][] {
  const [, data] = attempt((): unknown => JSON.parse(line));
  if (!isPlainObject(data)) return [];
  const entries = Object.entries({ ...data, ...(isPlainObject(data.metrics) ? data.metrics : {}) });
  return entries.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
}
