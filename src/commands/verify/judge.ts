// Has one change judged, and puts the result in the three words of `verify`.

import path from 'node:path';
import { omit, partition } from 'es-toolkit';
import { agentFor } from '../../agents/profiles.ts';
import type { Settings } from '../../config/schema.ts';
import { WORKFLOW_FOLDERS } from '../../config/special-files.ts';
import type { ChangedFile } from '../../git/change.ts';
import { archiveChange } from '../../judge/archive.ts';
import { objectionsIn } from '../../judge/decision.ts';
import { type Dossier, resultsOf } from '../../judge/dossier.ts';
import { type Acceptance, type Doubt, describeDoubt } from '../../judge/doubts.ts';
import { type Judgement, judge } from '../../judge/judge.ts';
import { forAPerson } from '../../judge/policy.ts';
import { gatesIn, isBarred, openDoubts, refusalIn } from '../../judge/result.ts';
import type { Candidate, CiStep } from '../../judge/verifier.ts';
import { examineDependencies } from '../../judge/verifiers/dependencies/dependencies.ts';
import { recordOfBase, runBaseline } from '../../project/baseline.ts';
import { describeFailure, failedGate } from '../../project/gate-result.ts';
import { loadsNothing } from '../../project/names.ts';
import { readProject } from '../../project/read.ts';
import { contextFor } from '../../run/briefing.ts';
import { ignoredBy } from '../../run/ci/expected.ts';
import { startedBy, stepsOf } from '../../run/ci/workflow-file.ts';
import { askingWordsOf, issueText } from '../../run/issue/text.ts';
import type { Session } from '../../session/session.ts';
import { Refusal } from '../../support/errors.ts';
import { short } from '../../support/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Subject } from './subject.ts';

const FINE_IF_REFACTORING =
  'That is as it should be for a refactoring. Only a reader, or --review, can tell if this is one.';

const NOT_RUN = 'So the change was not installed or tested. If you trust these packages, add --accept.';

export interface Outcome {
  result: 'passed' | 'needs_review' | 'refused';
  /** Why it is not `passed`. The first line of each stands alone. */
  reasons: string[];
  dossier: Dossier;
  score?: number | undefined;
}

export async function judgeSubject(
  opened: Session,
  subject: Subject,
  logDir: string,
  { review: withReview = false, accept = false }: { review?: boolean; accept?: boolean },
): Promise<Outcome> {
  const { base, commit, title, description } = subject;
  const change = await opened.workspace.store.change(subject);
  const candidate: Candidate = {
    base,
    commit,
    label: short(commit),
    change,
    logDir,
    ciSteps: () => stepsInCi(opened, commit, change),
  };
  if (change.length === 0) return { result: 'passed', reasons: [], dossier: { verdicts: [], acceptances: [] } };
  await archiveChange(opened, candidate);
  const session = { ...opened, workspace: await readBase(opened, candidate) };
  const onBase = await recordOfBase(session.workspace, base, logDir);
  const { settings, rules } = session;
  const agent = agentFor(settings, 'reviewer', 1);
  const issue = { title, body: description, comments: [] };
  const context = contextFor({ brief: issueText(issue), rules }, agent, 1);
  const brief = { agent, round: 1, context, askingWords: askingWordsOf(issue) };
  const acceptances = accept ? await acceptBarring(session, candidate) : [];
  const judgement = await judge(session, candidate, forAPerson(withReview), { brief, acceptances });
  const failed = failedGate(gatesIn(judgement.dossier.screening));
  const failsOnBase = onBase.gates.some(({ name, status }) => name === failed?.name && status === 'failed');
  if (failed && failsOnBase && (!failed.culprits || loadsNothing(onBase))) {
    throw new Refusal(
      `The change cannot be judged, because the base fails in the same way. ${describeFailure(failed)}`,
      'Fix the project, or set the commands under setup and gates in .autoresearch/config.yaml.',
    );
  }
  return conclude(judgement, settings);
}

/** `verify` merges nothing, so the workflows will run before anybody does. */
async function stepsInCi(
  { workspace: { store }, settings }: Session,
  commit: string,
  change: ChangedFile[],
): Promise<CiStep[]> {
  const pull = { branch: 'change', baseBranch: store.baseBranch, paths: change.map((file) => file.path) };
  const workflows = await startedBy(pull, store, commit, await store.files(commit, WORKFLOW_FOLDERS));
  return stepsOf(workflows, ignoredBy(settings));
}

async function acceptBarring(session: Session, candidate: Candidate): Promise<Acceptance[]> {
  const { doubts = [] } = await examineDependencies(session, candidate);
  const word = { by: 'maintainer', name: 'the maintainer', round: 1, reason: 'They ran --accept.' } as const;
  return doubts.flatMap(({ barsRunning, covers }) => (barsRunning ? { covers, ...word } : []));
}

/** Runs the gates on the base. Lint that fails there could say nothing about the change, so it is left out. */
async function readBase(session: Session, { base, logDir }: Candidate): Promise<Workspace> {
  await session.record({ type: 'waiting', what: `the gates on the base ${short(base)}` });
  const { workspace, notes: allowances } = await readProject(session.workspace, base, path.join(logDir, 'base'));
  const { gates, notes } = await runBaseline(workspace, base, path.join(logDir, 'base'));
  for (const text of [...allowances, ...notes]) await session.note(text);
  const failed = failedGate(gates);
  if (failed?.name !== 'lint') return workspace;
  await session.note(`\`${failed.command}\` fails on the base, so lint is left out.`);
  const suites = workspace.suites.map((suite) => ({ ...suite, commands: { ...suite.commands, lint: undefined } }));
  return workspace.with({ suites });
}

function conclude({ dossier, decision, interruption }: Judgement, settings: Settings): Outcome {
  if (interruption) {
    const reason = 'question' in interruption ? `The reviewer asks: ${interruption.question}` : interruption.overBudget;
    return { result: 'needs_review', reasons: [reason], dossier };
  }
  const results = resultsOf(dossier);
  if (isBarred(results))
    return { result: 'needs_review', reasons: [...openDoubts(results).map(describeDoubt), NOT_RUN], dossier };
  const [faults, questions] = partition(openDoubts(results), ({ isFault }) => isFault === true);
  const verdict = dossier.verdicts.at(-1);
  // With no review, there is nobody whom a doubt could be beyond.
  const describe = (doubt: Doubt): string => {
    if (verdict) return describeDoubt(doubt);
    const mayFallAway = results.some((result) => result.onlyIfBehaviorChanges && result.doubts.includes(doubt));
    return [describeDoubt(omit(doubt, ['beyondReviewer'])), ...(mayFallAway ? [FINE_IF_REFACTORING] : [])].join('\n');
  };
  const against = [
    ...(refusalIn(results)?.reasons ?? []),
    ...faults.map(describe),
    ...(verdict ? objectionsIn(verdict, settings) : []),
  ];
  const result = against.length > 0 ? 'refused' : questions.length > 0 ? 'needs_review' : 'passed';
  return { result, reasons: [...against, ...questions.map(describe)], dossier, score: decision.score };
}
