import fs from 'node:fs';
import path from 'node:path';
import type { Reader, Readout, Stream, TestRun } from '../../toolchains/results/runner.ts';
import type { TestCase, TestReport } from '../../toolchains/results/test-case.ts';
import { RUNNERS } from '../../toolchains/toolchains.ts';
import { inject } from './injection.ts';
import { mergeReadouts } from './merge.ts';
import { readRecords } from './records.ts';
import { SectionSplitter } from './sections.ts';

/** Selectors end up in one argument, and Linux allows it 128 KB. */
const LONGEST_SELECTION = 50_000;

export interface RecordingOptions {
  checkoutDir: string;
  /** Empty, outside the checkout, and writable for the command. */
  scratchDir: string;
  command: string;
  /** JUnit XML that the command writes, from the checkout. */
  reportGlobs: string[];
  /** At least these run, and where the runner allows, little else. */
  only?: TestCase[] | undefined;
}

/** Reads each test's result from one run of a project's test command. Make it just before the command starts. */
export class Recording {
  readonly command: string;
  readonly scratchDir: string;
  private readonly run: TestRun;
  private readonly readers: Reader[];
  private readonly splitters: Record<Stream, SectionSplitter>;

  constructor({ checkoutDir, scratchDir, command, reportGlobs, only }: RecordingOptions) {
    const scratch = fs.realpathSync(scratchDir);
    this.scratchDir = scratchDir;
    this.command = RUNNERS.reduce((text, runner) => runner.command?.(text) ?? text, command);
    this.run = {
      checkoutDir: fs.realpathSync(checkoutDir),
      // Coverage tools and transpilers leave alone whatever lies in a node_modules.
      hooksDir: path.join(scratch, 'node_modules/autoresearch'),
      recordsDir: path.join(scratch, 'records'),
      reportGlobs,
      only: only && canSelect(only) ? only : undefined,
    };
    this.readers = RUNNERS.flatMap((runner) => runner.reader?.(this.run) ?? []);
    const sections = this.readers.flatMap((reader) => reader.sections ?? []);
    this.splitters = {
      stdout: new SectionSplitter('stdout', sections),
      stderr: new SectionSplitter('stderr', sections),
    };
  }

  /** `base` should have its final PATH: a folder that is put in front later hides our shims. */
  environment(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return inject(this.run, base);
  }

  /** Takes whole lines as they stream. */
  read(lines: string, stream: Stream): void {
    this.splitters[stream].write(lines);
  }

  /** After the command ended or was killed. */
  async finish(): Promise<TestReport> {
    const byReader: Readout[][] = [[await readRecords(this.run.recordsDir)]];
    for (const reader of this.readers) byReader.push(await reader.finish());
    const report = mergeReadouts(byReader, this.run.checkoutDir);
    const runners = this.run.only && new Set(this.run.only.map(({ runner }) => runner));
    // To a runner's own reporter, each file that we left out is a test that passed.
    const isReal = ({ runner, status }: TestCase): boolean => status === 'failed' || (runners?.has(runner) ?? true);
    return { ...report, tests: report.tests.filter(isReal) };
  }
}

/** All or nothing: a test that cannot be selected, such as one from TAP, may be the work of any of the runners. */
export function canSelect(tests: TestCase[]): boolean {
  const selectors = tests.map((test) => RUNNERS.find(({ name }) => name === test.runner)?.selector?.(test));
  return tests.length > 0 && selectors.every(Boolean) && [...new Set(selectors)].join().length < LONGEST_SELECTION;
}
