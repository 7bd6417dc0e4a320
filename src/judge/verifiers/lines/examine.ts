// Finds out what the tests make of each changed branch, in as few runs as will do.

import path from 'node:path';
import { pick, sumBy } from 'es-toolkit';
import type { Mutant } from '../../../mutation/changed-branch.ts';
import { recordOfBase } from '../../../project/baseline.ts';
import { testGateOf } from '../../../project/gate-result.ts';
import { recordOfChange } from '../../../project/gates.ts';
import { isAmong, isNotAmong, withStatus } from '../../../project/names.ts';
import type { TestRecord } from '../../../project/records.ts';
import { runTrial, type Trial, type TrialOptions } from '../../../project/trial.ts';
import type { Session } from '../../../session/session.ts';
import { timeAwake } from '../../../support/clock.ts';
import type { TestCase } from '../../../toolchains/results/test-case.ts';
import { ownTests } from '../../test-side/own-tests.ts';
import { testSideIn } from '../../test-side/test-side.ts';
import type { Candidate } from '../../verifier.ts';
import type { Fate, Target } from './fate.ts';
import { FateMemory } from './memory.ts';
import { type Attempt, MutantRuns } from './mutant-runs.ts';
import { buildTraced, type Laboratory } from './traced-build.ts';

const MOST_SURVIVORS = 4;
/** Below this, running the change's own tests first saves less than their extra runs cost. */
const SLOW_SUITE_SECONDS = 2;
/** In milliseconds, since each report is a line of the journal. */
const PROGRESS_PAUSE = 5000;

export async function examine(session: Session, candidate: Candidate, targets: Target[]): Promise<Map<Target, Fate>> {
  const { workspace } = session;
  const record = await recordOfChange(workspace, candidate);
  const passing = withStatus(record.tests, 'passed').filter(isNotAmong(record.flaky));
  const testSide = await testSideIn(session, candidate);
  const memory = new FateMemory(workspace, candidate, testSide, targets, passing);
  const remembered = new Map(targets.map((target) => [target, memory.recall(target)]));
  const examination = new Examination(
    session,
    candidate,
    record,
    targets.filter((target) => !remembered.get(target)),
  );

  const base = await recordOfBase(workspace, candidate.base, candidate.logDir);
  const isSlow = (testGateOf(record)?.seconds ?? 0) > SLOW_SUITE_SECONDS;
  const own = isSlow ? ownTests(passing, base.tests, testSide) : undefined;
  // Where the change's own tests hold all of it, the others need not run at all.
  const tried = own && own.length < passing.length ? await examination.tryWith(own, own, true) : [];
  const rest = passing.filter(isNotAmong(tried));
  await examination.tryWith(rest, tried.length > 0 ? rest : undefined, tried.length === 0 && testSide.length > 0, true);

  return new Map(
    targets.map((target) => [target, remembered.get(target) ?? memory.keep(target, examination.fateOf(target))]),
  );
}

class Examination implements Laboratory {
  private readonly fates: Map<Target, Fate>;
  private timeLeft: number;
  private runs = 0;
  private mutantsTried = 0;
  private lastReport = -Infinity;

  constructor(
    private readonly session: Session,
    readonly candidate: Candidate,
    readonly record: TestRecord,
    targets: Target[],
  ) {
    this.fates = new Map(targets.map((target) => [target, { survivors: [] }]));
    this.timeLeft = session.settings.timeouts.mutants;
  }

  get workspace(): Session['workspace'] {
    return this.session.workspace;
  }

  fateOf(target: Target): Fate {
    return this.fates.get(target) as Fate;
  }

  async run(options: TrialOptions): Promise<Trial> {
    const logDir = path.join(this.candidate.logDir, 'mutants', String(++this.runs));
    const trial = await runTrial(this.workspace, this.candidate, logDir, options);
    // Waiting for another run's gates must not leave a branch unexamined.
    this.timeLeft -= 1000 * sumBy(trial.gates, ({ seconds }) => seconds);
    return trial;
  }

  /** Gives the tests that could be used. `shouldReach` says that the change's own are among them. */
  async tryWith(
    tests: TestCase[],
    only: TestCase[] | undefined,
    shouldReach: boolean,
    isLast: boolean = false,
  ): Promise<TestCase[]> {
    const open = [...this.fates].flatMap(([target, { caught }]) => (caught ? [] : target));
    if (open.every(({ branch }) => branch.isExcused)) return [];
    await this.session.record({
      type: 'waiting',
      what: `the tests to show which branches of ${this.candidate.label} they run`,
    });
    const hasTime = this.timeLeft > 0;
    const build = hasTime ? await buildTraced(this, open, tests, only) : undefined;
    if (!build) {
      if (isLast) for (const target of open) this.fateOf(target).obstacle = hasTime ? 'tests' : 'time';
      return [];
    }

    const isWitness = isAmong(build.witnesses);
    // Tests that run the code in a browser, say, leave no trace. Only mutants can tell then.
    const mayBeBlind = shouldReach && !build.hasSpoken;
    const attempts = open.flatMap((target): Attempt[] => {
      const reaching = build.reaching(target);
      const fate = this.fateOf(target);
      if (reaching !== 'unknown') fate.isRun ||= reaching !== undefined;
      if (!reaching && !(mayBeBlind && target.file.analysis.parsed?.language.tracer.tracesLoading)) return [];
      const witnesses = Array.isArray(reaching) ? reaching.filter(isWitness) : build.witnesses;
      if (witnesses.length === 0 && this.record.tests.length > 0) return [];
      return [{ target, tests: witnesses, mutants: [...target.branch.mutants], survivors: 0 }];
    });
    const runs = new MutantRuns(this, build);
    if (build.hasSpoken)
      await this.tryMutants(attempts, (mutant) => build.switches.has(mutant), runs.switched.bind(runs));
    await this.tryMutants(attempts, () => true, runs.built.bind(runs));
    return build.witnesses;
  }

  /** Each branch gets its first mutant before any gets a second, in case the time runs out. */
  private async tryMutants(
    attempts: Attempt[],
    isWanted: (mutant: Mutant) => boolean,
    run: MutantRuns['switched'],
  ): Promise<void> {
    const isOpen = ({ target, mutants, survivors }: Attempt): boolean =>
      !this.fateOf(target).caught && survivors < MOST_SURVIVORS && mutants.length > 0;
    const queue = [...attempts];
    for (const attempt of queue) {
      const mutant = isOpen(attempt) && attempt.mutants.find(isWanted);
      if (!mutant) continue;
      const { target } = attempt;
      const fate = this.fateOf(target);
      if (this.timeLeft <= 0) {
        fate.obstacle = 'time';
        continue;
      }
      const others = attempts.filter((other) => other !== attempt && isOpen(other));
      await this.report(others.length + 1, target, mutant);
      const reaction = await run(attempt, mutant, others);
      attempt.mutants.splice(attempt.mutants.indexOf(mutant), 1);
      const edit = pick(mutant, ['line', 'kind', 'before', 'after']);
      const survivors = fate.survivors.filter(({ line, after }) => line !== edit.line || after !== edit.after);
      if (reaction.state === 'caught') Object.assign(fate, { caught: edit, catcher: reaction.catcher, survivors });
      if (reaction.state === 'survived') {
        fate.survivors = [...survivors, edit];
        attempt.survivors += 1;
      }
      queue.push(attempt);
    }
  }

  private async report(branchesLeft: number, { file }: Target, { line, kind }: Mutant): Promise<void> {
    const progress = `mutant ${this.mutantsTried + 1} of ${this.mutantsTried + branchesLeft}`;
    this.mutantsTried += 1;
    if (timeAwake() - this.lastReport >= PROGRESS_PAUSE) {
      await this.session.record({ type: 'waiting', what: `${progress}, in ${this.candidate.label}` });
      this.lastReport = timeAwake();
    }
    this.session.onActivity(`${progress} is at ${file.path}:${line}, ${kind}`);
  }
}
