// Probes are tests that a reviewer wrote. We run them on the change; they are archived, and never merged.

import path from 'node:path';
import { keyBy, uniqBy } from 'es-toolkit';
import { saveRecord } from '../../journal/layout.ts';
import { failedGate } from '../../project/gate-result.ts';
import { recordOfChange } from '../../project/gates.ts';
import { describeFailures, isAmong, isWholeSuite, without, withStatus } from '../../project/names.ts';
import { canSelect } from '../../project/recording/recording.ts';
import { patienceFor } from '../../project/records.ts';
import { cannotLoad } from '../../project/symptoms.ts';
import { runTrial, type Trial } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import { clip, firstLine } from '../../support/text.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import { RUNNERS } from '../../toolchains/toolchains.ts';
import { isSourceOf, type Suite } from '../../workspace/suite.ts';
import { approves } from '../decision.ts';
import type { Dossier } from '../dossier.ts';
import { covering, type Raised } from '../doubts.ts';
import { doubtsIn } from '../result.ts';
import type { Verdict } from '../verdict.ts';
import type { Candidate, Verifier } from '../verifier.ts';

const LONGEST_QUOTED = 6000;

export interface Probe {
  file: string;
  content: string;
}

interface ProbeRun extends Probe {
  state: 'passed' | 'failed' | 'cannot_run';
  detail: string;
}

/** Those that failed in an earlier round and whose failure nobody accepted. */
export const earlierProbes: Verifier = {
  name: 'Earlier probes',
  async run(session, candidate) {
    const runs: ProbeRun[] = [];
    for (const probe of bindingProbes(candidate.earlier)) runs.push(await runProbe(session, candidate, probe));
    return { summary: countPassed(runs), doubts: runs.filter(({ state }) => state !== 'passed').map(doubtAbout) };
  },
};

/** Those that this round's reviewer handed in. */
export const probes: Verifier = {
  name: 'Probes',
  async run(session, candidate) {
    const { verdicts = [], commit } = candidate;
    const runs: ProbeRun[] = [];
    for (const probe of probesIn(verdicts)) {
      const isTaken = (await session.workspace.store.files(commit, [probe.file])).length > 0;
      const taken: ProbeRun = { ...probe, state: 'cannot_run', detail: 'A probe must be a new file.' };
      runs.push(isTaken ? taken : await runProbe(session, candidate, probe));
    }
    const failed = runs.filter(({ state }) => state === 'failed');
    const broken = runs.filter(({ state }) => state === 'cannot_run');
    const isContradicted =
      runs.length > 0 && (approves(verdicts.at(-1), session.settings) ? failed.length > 0 : failed.length === 0);
    const advice = `A probe that fails is a doubt. If the probe is mistaken, accept the doubt. You may hand in a corrected one under the same name. If a probe passes, reconsider any finding that it was meant to show.`;
    return {
      summary: countPassed(runs),
      gaps: broken.map((run) => firstLine(describeRun(run))),
      doubts: failed.map(doubtAbout),
      secondLook:
        isContradicted || broken.length > 0
          ? [
              ...runs.map((run) => (run.state === 'failed' ? firstLine(describeRun(run)) : describeRun(run))),
              advice,
            ].join('\n\n')
          : undefined,
    };
  },
};

/** The latest version of each probe in these verdicts. */
function probesIn(verdicts: Verdict[]): Probe[] {
  const all = verdicts
    .flatMap(({ probes = [] }) => probes)
    .map(({ file, content }) => ({ file, content: content ?? '' }));
  return Object.values(keyBy(all, ({ file }) => file));
}

function coverOf({ file, content }: Probe): string {
  return covering('probe', [file, content]);
}

/** A probe that failed for one candidate binds the later ones, until somebody accepts that it fails. */
function bindingProbes(earlier: Dossier[] = []): Probe[] {
  const isAmong = (items: { covers: string }[], probe: Probe): boolean =>
    items.some(({ covers }) => covers === coverOf(probe));
  const failed = earlier.flatMap(({ verdicts, evidence = [] }) =>
    probesIn(verdicts).filter((probe) => isAmong(doubtsIn(evidence), probe)),
  );
  return Object.values(keyBy(failed, ({ file }) => file)).filter(
    (probe) => !isAmong(earlier.at(-1)?.acceptances ?? [], probe),
  );
}

async function runProbe({ workspace, settings }: Session, candidate: Candidate, probe: Probe): Promise<ProbeRun> {
  const logDir = path.join(candidate.logDir, 'probes', encodeURIComponent(probe.file).slice(-200));
  saveRecord(path.join(logDir, 'probe.txt'), probe.content);
  const record = await recordOfChange(workspace, candidate);
  const variation = { files: { [probe.file]: probe.content }, steps: 'lenient' } as const;
  const timeout = patienceFor(record, settings, 30_000, 4);
  const attempt = (only?: TestCase[]): Promise<Trial> =>
    runTrial(workspace, candidate, logDir, { variation, timeout, only });
  const own = testsToSelect(probe, workspace.suites, record.tests);
  const narrow = own && (await attempt(own));
  const trial = narrow && (narrow.tests.length > 0 || failedGate(narrow.gates)?.timedOut) ? narrow : await attempt();

  const failed = failedGate(trial.gates);
  const isFresh = isAmong(without(trial.tests, record.tests));
  const isInSuiteOf = ({ project }: TestCase): boolean =>
    workspace.suites.some((suite) => suite.name === project && isSourceOf(suite, probe.file));
  const tests = trial.tests.filter(
    (test) => isFresh(test) || test.file === probe.file || (isWholeSuite(test) && isInSuiteOf(test)),
  );
  const failures = withStatus(tests, 'failed');
  const detail = failures.length > 0 ? describeFailures(failures) : (failed?.failure ?? '');
  const as = (state: ProbeRun['state'], why: string = detail): ProbeRun => ({ ...probe, state, detail: why });

  if (failed && (failed.name !== 'test' || cannotLoad(trial, record))) return as('cannot_run');
  if (failures.length > 0 || failed?.timedOut) return as('failed');
  if (record.tests.length === 0) return as(failed ? 'failed' : 'passed');
  if (withStatus(tests, 'passed').length > 0) return as('passed', '');
  return as('cannot_run', `The test command ran no test from it.\n${detail}`);
}

/** Stand-ins for the probe's tests, which have yet to run. Nothing where a runner has no way to find them. */
function testsToSelect({ file, content }: Probe, suites: Suite[], known: TestCase[]): TestCase[] | undefined {
  const home = suites.findLast((suite) => !suite.startedBy && isSourceOf(suite, file));
  const siblings = known.filter(({ project = home?.name }) => project === home?.name);
  const tests = uniqBy(siblings, ({ runner }) => runner).flatMap(({ runner, project }) => {
    const found = RUNNERS.find(({ name }) => name === runner)?.testsIn?.(file, content) ?? [];
    return found.map((test): TestCase => ({ ...test, runner, file, status: 'passed', ...(project && { project }) }));
  });
  return canSelect(tests) ? tests : undefined;
}

function countPassed(runs: ProbeRun[]): string {
  return runs.length > 0 ? `${runs.filter(({ state }) => state === 'passed').length} of ${runs.length} passed` : '';
}

function describeRun(run: ProbeRun): string {
  if (run.state === 'passed') return `The probe ${run.file} passes.`;
  const { text, detail } = doubtAbout(run);
  return `${text}\n${detail}`;
}

function doubtAbout({ file, content, state, detail }: ProbeRun): Raised {
  return {
    kind: 'probe',
    text: `The reviewer's probe ${file} ${state === 'failed' ? 'fails' : 'cannot run'}.`,
    detail: `${clip(detail, LONGEST_QUOTED)}\nThe probe:\n${clip(content, LONGEST_QUOTED)}`,
    remedy: 'Make it pass.',
    acceptIf: 'the probe is mistaken, or asks for more than the issue does.',
    covers: coverOf({ file, content }),
    place: { file },
    isFault: true,
  };
}
