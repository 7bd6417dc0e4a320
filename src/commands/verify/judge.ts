// Judges one change with the pipeline's own verifiers.

import path from 'node:path';
import { partition } from 'es-toolkit';
import { agentFor } from '../../agents/profiles.ts';
import type { Settings } from '../../config/schema.ts';
import { contextFor } from '../../run/briefing.ts';
import { issueText } from '../../run/issue/text.ts';
import { requireTestCommand } from '../../project/suites.ts';
import type { Session } from '../../session/session.ts';
import { Refusal } from '../../support/errors.ts';
import { short } from '../../support/text.ts';
import { archiveChange } from '../../judge/archive.ts';
import { recordOfBase, runBaseline } from '../../project/baseline.ts';
import { decide } from '../../judge/decision.ts';
import { guards, guardsForPeople } from '../../judge/verifiers/guards.ts';
import { EVIDENCE, evidenceFor, SCREENING } from '../../judge/policy.ts';
import { probesIn } from '../../judge/verifiers/probes.ts';
import type { Result } from '../../judge/result.ts';
import { gatesIn, openDoubts, refusalIn } from '../../judge/result.ts';
import { askForVerdict } from '../../judge/review.ts';
import { settleSuites } from '../../project/survey.ts';
import type { TestRecord } from '../../project/records.ts';
import type { Verdict } from '../../judge/verdict.ts';
import type { Candidate, Verifier } from '../../judge/verifier.ts';
import { verify } from '../../judge/verifier.ts';
import { describeFailure, failedGate } from '../../workspace/gate-result.ts';
import type { Subject } from './subject.ts';

export interface Judgement {
  result: 'passed' | 'needs_review' | 'refused';
  /** Why it is not `passed`. The first line of each stands alone. */
  reasons: string[];
  results: Result[];
  verdict?: Verdict | undefined;
  score?: number | undefined;
}

export async function judgeSubject(
  session: Session,
  subject: Subject,
  logDir: string,
  withReview: boolean,
): Promise<Judgement> {
  const { base, commit } = subject;
  const change = await session.workspace.store.change(subject);
  const candidate: Candidate = { base, commit, label: short(commit), change, logDir };
  if (change.length === 0) return { result: 'passed', reasons: [], results: [] };
  await archiveChange(session, candidate);
  const onBase = await examine(session, candidate);
  const screening = await verify(
    session,
    candidate,
    SCREENING.map((verifier) => (verifier === guards ? guardsForPeople : verifier)),
  );
  const failed = failedGate(gatesIn(screening));
  if (
    failed &&
    !failed.culprits &&
    onBase.gates.some(({ name, status }) => name === failed.name && status === 'failed')
  ) {
    throw new Refusal(
      `The change cannot be judged, because the base fails in the same way. ${describeFailure(failed)}`,
      'Fix the project, or set the commands under setup and gates in .autoresearch/config.yaml.',
    );
  }
  if (refusalIn(screening)) return conclude(screening, undefined, session.settings);
  if (withReview) return review(session, candidate, subject, screening);
  return conclude([...screening, ...(await gatherAll(session, candidate, EVIDENCE))], undefined, session.settings);
}

/** Runs the gates on the base. Lint that fails there could say nothing about the change, so it is left out. */
async function examine(session: Session, { base, logDir }: Candidate): Promise<TestRecord> {
  const { workspace } = session;
  await session.record({ type: 'waiting', what: `the gates on the base ${short(base)}` });
  const allowances = await settleSuites(workspace, base, path.join(logDir, 'base'));
  requireTestCommand(workspace.suites);
  const { gates, notes } = await runBaseline(workspace, base, path.join(logDir, 'base'));
  for (const text of [...allowances, ...notes]) await session.note(text);
  const failed = failedGate(gates);
  if (failed?.name === 'lint') {
    await session.note(`\`${failed.command}\` fails on the base, so lint is left out.`);
    workspace.suites = workspace.suites.map((suite) => ({
      ...suite,
      commands: { ...suite.commands, lint: undefined },
    }));
  }
  return recordOfBase(workspace, base, logDir);
}

/** A person is better served by every answer than by the first objection. */
async function gatherAll(session: Session, candidate: Candidate, verifiers: Verifier[]): Promise<Result[]> {
  const results: Result[] = [];
  for (const verifier of verifiers) results.push(...(await verify(session, candidate, [verifier])));
  return results;
}

async function review(
  session: Session,
  candidate: Candidate,
  subject: Subject,
  screening: Result[],
): Promise<Judgement> {
  const { settings, rules } = session;
  const agent = agentFor(settings, 'reviewer', 1);
  const brief = issueText({ title: subject.title, body: subject.description, comments: [] });
  const assignment = { agent, round: 1, context: contextFor({ brief, rules }, agent, 1), earlier: '', reply: '' };
  const verdicts: Verdict[] = [];
  let [reviewed, results] = [candidate, screening];
  do {
    const turn = await askForVerdict(session, reviewed, { ...assignment, results });
    if ('overBudget' in turn) return { result: 'needs_review', reasons: [turn.overBudget], results };
    if ('question' in turn.value)
      return { result: 'needs_review', reasons: [`The reviewer asks: ${turn.value.question}`], results };
    verdicts.push(turn.value);
    reviewed = { ...candidate, verdict: turn.value, probes: probesIn(verdicts) };
    results = [...screening, ...(await gatherAll(session, reviewed, evidenceFor(turn.value, settings)))];
  } while (verdicts.length === 1 && results.some(({ secondLook }) => secondLook));
  return conclude(results, reviewed.verdict, settings);
}

function conclude(results: Result[], verdict: Verdict | undefined, settings: Settings): Judgement {
  const [failures, waivable] = partition(
    results.filter(({ outcome }) => outcome !== 'passed'),
    ({ outcome }) => outcome !== 'vetoed',
  );
  const [minor, grave] = partition(
    openDoubts(results, verdict),
    ({ key }) => key === undefined || key === 'acceptedUntested',
  );
  const decision = verdict && decide([], verdict, settings);
  const against = [
    ...failures.flatMap(({ reasons }) => reasons),
    ...grave.map(({ text }) => text),
    ...(decision?.reasons ?? []),
  ];
  const open = [...waivable.flatMap(({ reasons }) => reasons), ...minor.map(({ text }) => text)];
  const result = against.length > 0 ? 'refused' : open.length > 0 ? 'needs_review' : 'passed';
  return { result, reasons: [...against, ...open], results, verdict, score: decision?.score };
}
