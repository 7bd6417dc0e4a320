// Runs the tests on one mutant, in the cheapest way that the build and the runner allow.
import { uniq } from 'es-toolkit';
import type { Mutant } from '../../../mutation/changed-branch.ts';
import { TOP_LEVEL } from '../../../mutation/units.ts';
import { readSeries } from '../../../project/trace.ts';
import type { TrialOptions } from '../../../project/trial.ts';
import type { TestCase } from '../../../toolchains/results/test-case.ts';
import { RUNNERS } from '../../../toolchains/toolchains.ts';
import type { Target } from './fate.ts';
import { type Reaction, reactionIn } from './reaction.ts';
import type { Laboratory, TracedBuild } from './traced-build.ts';

/** In milliseconds. Progress is told between two series. */
const SLICE = 5000;

/** A branch, and what is left to try on it with one set of tests. */
export interface Attempt {
  target: Target;
  tests: TestCase[];
  mutants: Mutant[];
  survivors: number;
}

export class MutantRuns {
  /** What a series has shown ahead of its turn. */
  private readonly known = new Map<number, string | undefined>();
  private mayRunSeries = true;
  private readonly timeout: number;

  constructor(
    private readonly lab: Laboratory,
    private readonly build: TracedBuild,
  ) {
    this.timeout = Math.min(lab.workspace.project.settings.timeouts.gate, 10_000 + 4000 * build.seconds);
  }

  /** With a build of its own, which replaces the one that holds the switched mutants. */
  built({ target, tests }: Attempt, mutant: Mutant): Promise<Reaction> {
    return this.run(this.build.anew({ [target.file.path]: mutant.apply() }), tests, false);
  }

  /** `others` are those whose turn comes later. */
  async switched(attempt: Attempt, mutant: Mutant, others: Attempt[]): Promise<Reaction> {
    const number = this.build.switches.get(mutant) as number;
    if (this.mayRunSeries && !this.known.has(number) && others.length > 0) await this.runSeries([attempt, ...others]);
    const failed = this.known.get(number);
    const catcher = attempt.tests.find(({ name }) => name === failed);
    if (catcher) return { state: 'caught', catcher };
    if (this.known.has(number) && !failed) return { state: 'survived' };
    return this.run({ ...this.build.again, mutant: number }, attempt.tests, attempt.target.branch.name !== TOP_LEVEL);
  }

  private async run(how: TrialOptions, tests: TestCase[], actsWhenCalled: boolean): Promise<Reaction> {
    const only = tests.length > 0 ? tests : undefined;
    const trial = await this.lab.run({ ...how, only, timeout: this.timeout, isMeantToFail: true });
    return reactionIn(trial, this.lab.record, tests, actsWhenCalled);
  }

  private async runSeries(attempts: Attempt[]): Promise<void> {
    const only = uniq(attempts.flatMap(({ tests }) => tests));
    const runner = RUNNERS.find(({ name, runsSeries }) => runsSeries && only.every((test) => test.runner === name));
    const before = this.known.size;
    if (runner && only.length > 0) {
      const branches = attempts.map(({ mutants, tests }) => ({
        mutants: mutants
          .flatMap((mutant) => this.build.switches.get(mutant) ?? [])
          .filter((one) => !this.known.has(one)),
        tests: uniq(tests.flatMap((test) => runner.selector?.(test) ?? [])),
      }));
      const mutant = { branches, timeout: this.timeout, slice: SLICE };
      await this.lab.run({ ...this.build.again, mutant, only, isMeantToFail: true });
      for (const [number, failed] of readSeries(this.lab.workspace.checkout('gates'))) this.known.set(number, failed);
    }
    this.mayRunSeries = this.known.size > before + 1;
  }
}
