// Any runner that prints the Test Anything Protocol.
import fs from 'node:fs';
import { inspect } from 'node:util';
import { Parser, type Result } from 'tap-parser';
import * as z from 'zod';
import { detach, extend } from './messages.ts';
import type { Reader, Readout, Runner, TestRun } from './runner.ts';
import type { LoadFailure, TestCase } from './test-case.ts';

const NAME = 'TAP';
const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)(?:\s+#.*)?$/;
const POINT = /^(?: {4})*(not )?ok(?: |$)/;
const STRUCTURE = /^(?: {4})*(?:1\.\.\d+|# Subtest|\}$|Bail out!)/;
/** The parser keeps what it is given, so it gets only this many other lines after each result. */
const MOST_NOTES = 200;

const diagnosticsSchema = z.record(z.string(), z.unknown()).catch({});

export const tap: Runner = { name: NAME, reader };

function reader({ recordsDir, checkoutDir }: TestRun): Reader {
  const streams: TapStream[] = [];
  return {
    sections: {
      opening: /TAP version \d+$|1\.\.\d+(?:$| +#)|(?:not )?ok 1(?:$| )/,
      isInterruptible: true,
      open(first) {
        if (streams.at(-1)?.isTap === false) streams.pop();
        const stream = new TapStream(() => fs.existsSync(recordsDir) && fs.readdirSync(recordsDir).length > 0);
        streams.push(stream);
        const take = (line: string): boolean => stream.take(line.replaceAll(`${checkoutDir}/`, ''));
        take(first);
        return take;
      },
    },
    finish: () => streams.map((stream) => stream.finish()),
  };
}

/** One TAP document. A command may print many, with anything between and within them. */
class TapStream {
  private readonly parser = new Parser();
  private readonly tests: TestCase[] = [];
  private readonly loadFailures: LoadFailure[] = [];
  private readonly hasRecords: () => boolean;
  private hasVersion = false;
  private planned: number | undefined;
  private points = 0;
  private notes = 0;
  private hasJustFailed = false;
  private isRecorded: boolean | undefined;
  private heading = '';

  constructor(hasRecords: () => boolean) {
    this.hasRecords = hasRecords;
    this.listen(this.parser, []);
    this.parser.on('bailout', (reason: string) =>
      this.loadFailures.push({ runner: NAME, suite: '', message: `Bail out! ${reason}` }),
    );
  }

  /** Anything may print `ok 1`. */
  get isTap(): boolean {
    return this.hasVersion || this.planned !== undefined;
  }

  take(line: string): boolean {
    const [point, not] = POINT.exec(line) ?? [];
    const plan = PLAN.exec(line)?.[1];
    if (this.isOverAt(line, plan)) return false;
    this.hasVersion ||= VERSION.test(line);
    if (plan) this.planned = Number(plan);
    if (point) {
      this.points += line.startsWith(' ') ? 0 : 1;
      this.notes = 0;
      this.hasJustFailed = not !== undefined;
    }
    // Only node:test prints this. The preload has its results, with files and without the groups.
    if (line.startsWith('  duration_ms: ')) this.isRecorded ??= this.hasRecords();
    // YAML is slow to parse, and says nothing about a test that passed.
    const isNote = line.startsWith('#') || (this.hasJustFailed && line.startsWith('  '));
    if (!this.isRecorded && (point || STRUCTURE.test(line) || (isNote && this.notes++ < MOST_NOTES)))
      this.parser.parse(detach(`${line}\n`));
    return true;
  }

  finish(): Readout {
    this.parser.end();
    return this.isTap && !this.isRecorded
      ? { tests: this.tests, loadFailures: this.loadFailures, mayRepeat: true }
      : {};
  }

  private isOverAt(line: string, plan: string | undefined): boolean {
    if (VERSION.test(line)) return this.isTap || this.points > 0;
    if (this.planned !== undefined) return plan !== undefined || (this.points >= this.planned && /^[^ #]/.test(line));
    return this.points > 0 && /^(?:not )?ok 1(?:$| )/.test(line);
  }

  private listen(parser: Parser, parents: string[]): void {
    let child: Parser | undefined;
    let last: TestCase | undefined;
    parser.on('child', (inner: Parser) => {
      child = inner;
      this.heading = '';
      this.listen(inner, [...parents, inner.name]);
    });
    parser.on('assert', (result: Result) => {
      const isOnlyAGroup = child && child.count > 0 && (result.ok || child.fail > 0);
      last = isOnlyAGroup ? undefined : testOf(result, [this.heading, ...parents]);
      if (last && this.heading) last.assertedIn = this.heading;
      if (last) this.tests.push(last);
      child = undefined;
    });
    parser.on('comment', (comment: string) => {
      parser.comments.length = 0;
      const text = comment.replace(/^\s*# ?/, '');
      // tape prints a test's name as a comment, and each assertion as a result. Others explain a failure in comments.
      const isHeading = this.hasVersion && parser.planStart < 0 && parser.level === 0;
      if (isHeading) this.heading = text.startsWith('Subtest') ? '' : text.trim();
      else if (last?.status === 'failed') last.message = extend(last.message, text);
    });
    parser.on('extra', (text: string) => {
      // YAML that does not parse, as tape's often does not.
      if (last?.status === 'failed') last.message = extend(last.message, text);
    });
  }
}

function testOf({ name, ok, skip, todo, diag }: Result, parents: string[]): TestCase {
  const fullName = [...parents, name.replace(/ in \d+ ?m?s(?:ec)?$/, '') || '(unnamed)'].filter(Boolean).join(' > ');
  const test: TestCase = {
    runner: NAME,
    suite: '',
    name: fullName,
    status: skip || todo ? 'skipped' : ok ? 'passed' : 'failed',
  };
  if (test.status !== 'failed') return test;
  const details = Object.entries(diagnosticsSchema.parse(diag)).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : inspect(value)}\n`,
  );
  return { ...test, message: extend('', details.join('')) };
}
