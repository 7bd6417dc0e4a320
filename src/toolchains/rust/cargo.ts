// Stable Rust has no format for machines, so this reads what `cargo test` prints.
import fs from 'node:fs';
import path from 'node:path';
import { readTextIfAny } from '../../support/text.ts';
import { detach, extend } from '../results/messages.ts';
import type { Reader, Runner, TestRun } from '../results/runner.ts';
import type { TestCase } from '../results/test-case.ts';

const NAME = 'cargo test';
const TARGET = /^ +(?:Running (unittests )?(.+) \((.+)\)|Doc-tests (\S+))$/;
const START = /^running \d+ tests?$/;
const RESULT = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)/;
const SLOW = /^test (.+) has been running for over/;
const DOCTEST = /^(.+?) - .*\(line \d+\)$/;
const STATUSES: Record<string, TestCase['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

type Place = Pick<TestCase, 'suite' | 'file'>;

export const cargo: Runner = {
  name: NAME,
  shims: ['cargo'],
  // rustdoc splits a filter at spaces, so a doctest is selected by its file.
  selector: ({ name }) => (name.startsWith('(') ? undefined : name.split(' ')[0]),
  testsIn: (file, text) =>
    [...text.matchAll(/#\[[\w:]*test\b[^{]*?\bfn (\w+)/g)].map(([, name = '']) => ({ suite: file, name })),
  reader,
};

function reader({ checkoutDir }: TestRun): Reader {
  const binaries: TestBinary[] = [];
  let place: Place = { suite: '' };
  return {
    sections: {
      opening: / +Running .+ \(.+\)$| +Doc-tests \S+$|running \d+ tests?$/,
      open(line, stream) {
        // Without the shim, targets are named on stderr, which keeps no order with the results.
        if (stream === 'stderr') return () => false;
        if (!START.test(line)) {
          place = placeOf(detach(line), checkoutDir);
          return () => false;
        }
        const binary = new TestBinary(place, checkoutDir);
        binaries.push(binary);
        return (next) => binary.take(next);
      },
    },
    finish: () => binaries.map((binary) => ({ tests: [...binary.tests.values()] })),
  };
}

/** Targets are named from their own crate, so only the dependency file beside the binary tells a workspace's apart. */
function placeOf(line: string, checkoutDir: string): Place {
  const [, isUnit, source = '', binary = '', documented] = TARGET.exec(line) ?? [];
  if (documented) return { suite: documented };
  const rule = readTextIfAny(path.resolve(checkoutDir, `${binary}.d`));
  const file = /: ((?:\\ |\S)+)/.exec(rule ?? '')?.[1]?.replaceAll('\\ ', ' ');
  if (!file?.endsWith(source)) return { suite: `${path.basename(binary).replace(/-\w+$/, '')} ${source}` };
  // A unit test may be in any of the crate's modules.
  return isUnit ? { suite: file } : { suite: file, file };
}

/** One binary's output, from `running 3 tests` to `test result:`. */
class TestBinary {
  /** By the name as printed, in which a doctest has its line. */
  readonly tests = new Map<string, TestCase>();
  private readonly place: Place;
  private readonly checkoutDir: string;
  /** Above 1 within the output of a runner that a test started. */
  private depth = 1;
  private last = '';
  private explained: TestCase | undefined;
  private stray = '';

  constructor(place: Place, checkoutDir: string) {
    this.place = place;
    this.checkoutDir = checkoutDir;
  }

  take(line: string): boolean {
    if (START.test(line)) this.depth += 1;
    else if (line.startsWith('test result: ')) this.depth -= 1;
    else if (this.depth === 1) this.read(line);
    if (this.depth === 0 && line.startsWith('test result: ok'))
      for (const [name, test] of this.tests) if (test.unfinished) this.add(name, 'ok');
    return this.depth > 0;
  }

  private read(line: string): void {
    const [, name, outcome] = (!this.explained && (RESULT.exec(line) ?? SLOW.exec(line))) || [];
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (name) {
      this.last = detach(name);
      this.add(this.last, outcome ?? '');
    } else if (heading && this.tests.has(heading)) this.explained = this.add(detach(heading), 'FAILED');
    else if (this.explained) {
      if (!/^failures:$|^note: run with/.test(line) && !this.tests.has(line.trim()))
        this.explained.message = extend(this.explained.message, `${line}\n`);
    } else if (/^(?:ok|FAILED)$/.test(line) && this.tests.get(this.last)?.unfinished) {
      // With one thread, what a test prints comes between its name and its result.
      this.add(this.last, line);
    } else {
      this.stray = extend(this.stray, `${line}\n`);
      if (/^ +process didn't exit successfully/.test(line)) this.onDeath();
    }
  }

  private onDeath(): void {
    this.depth = 0;
    const unfinished = [...this.tests.values()].filter((test) => test.unfinished);
    const culprit = /thread '(.+)'.* has overflowed/.exec(this.stray)?.[1] ?? '(the test binary)';
    // The binary's name holds a hash, and says nothing.
    const message = this.stray.replace(/: `.*`/, '');
    for (const test of unfinished.length > 0 ? unfinished : [this.add(culprit, '')]) test.message = message;
  }

  private add(printed: string, outcome: string): TestCase {
    const status = STATUSES[/^(ok|FAILED|ignored)(?:$|, | <)/.exec(outcome)?.[1] ?? ''];
    const source = DOCTEST.exec(printed)?.[1];
    const isKnown = source && fs.existsSync(path.join(this.checkoutDir, source));
    const test: TestCase = {
      runner: NAME,
      ...(isKnown ? { suite: source, file: source } : this.place),
      name: source ? printed.replace(/(?: -)? \(line \d+\)$/, '') : printed,
      status: status ?? 'failed',
    };
    if (!status) test.unfinished = true;
    this.tests.set(printed, test);
    return test;
  }
}
