// What a runner's file gives to the list in toolchains.ts.
import type { TestCase, TestReport } from './test-case.ts';

export interface TestRun {
  /** With links resolved, as runners print it. */
  checkoutDir: string;
  /** This run's copy of config/runners. */
  hooksDir: string;
  recordsDir: string;
  reportGlobs: string[];
  /** Absent if everything is to run. */
  only: TestCase[] | undefined;
}

export interface Runner {
  /** What its tests bear as `runner`. */
  name: string;
  /** The programs that config/runners/shim.sh stands in for. */
  shims?: string[];
  /** How it is told to run this test. Absent if it cannot be, and then nothing is narrowed. */
  selector?(test: TestCase): string | undefined;
  /** It can try a series of mutants in one command, as src/project/trace.ts says. */
  runsSeries?: boolean;
  /** The tests in a new file, as far as `selector` needs them. */
  testsIn?(file: string, text: string): Pick<TestCase, 'suite' | 'name'>[];
  /** What to put in front of these variables' values. */
  environment?(run: TestRun, base: NodeJS.ProcessEnv): Record<string, string>;
  command?(command: string): string;
  /** Called before the command starts. */
  reader?(run: TestRun): Reader;
}

export interface Reader {
  sections?: Sections;
  finish(): Readout[] | Promise<Readout[]>;
}

/** The parts of the output that a reader wants. While one is open, no other reader sees that stream. */
export interface Sections {
  /** Matches the start of a section's first line. It has no flags. */
  opening: RegExp;
  /** Others' sections may open within it, because its end can be missing. */
  isInterruptible?: boolean;
  /** Gives what takes the following lines, until it refuses one. */
  open(line: string, stream: Stream): (line: string) => boolean;
}

export type Stream = 'stdout' | 'stderr';

export interface Readout extends Partial<TestReport> {
  /** It is in a common format, which a runner that we have read already may have written. */
  mayRepeat?: boolean;
}
