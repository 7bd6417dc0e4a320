// The one judge. `nextStep` is pure, so a loop can record each step and resume; `judge` takes them all at once.
import type { Question } from '../agents/question.ts';
import type { Settings } from '../config/schema.ts';
import type { Session } from '../session/session.ts';
import { timeAwake } from '../support/clock.ts';
import { approves, type Decision, decide } from './decision.ts';
import { addReview, awaitsEvidence, type Dossier, resultsOf } from './dossier.ts';
import { type Acceptance, numbered } from './doubts.ts';
import type { Policy } from './policy.ts';
import { openDoubts, type Result, refusalIn, resultSchema } from './result.ts';
import { type ReviewBrief, review } from './review.ts';
import type { Candidate, Verifier } from './verifier.ts';

export type JudgingStep = 'screen' | 'review' | 'gather_evidence' | 'decide';

export function nextStep(dossier: Dossier, policy: Policy, settings: Settings): JudgingStep {
  const { screening = [], verdicts, evidence = [], rejections = [] } = dossier;
  if (refusalIn(screening)) return 'decide';
  // Also where it was screened before the policy had all of these.
  if (!policy.screening.every(({ name }) => screening.some(({ verifier }) => verifier === name))) return 'screen';
  if (!policy.review) return 'decide';
  if (verdicts.length === 0) return 'review';
  if (awaitsEvidence(dossier)) return 'gather_evidence';
  // A slip in an acceptance should not cost a round.
  const hasSlipped =
    rejections.length > 0 && approves(verdicts[0], settings) && openDoubts(resultsOf(dossier)).length > 0;
  const isContradicted = evidence.some(({ secondLook }) => secondLook);
  const mostVerdicts = evidence.some(({ hasUnseenDoubts }) => hasUnseenDoubts) ? 3 : 2;
  const isSettled = verdicts.length >= mostVerdicts || dossier.isFinal;
  return !isSettled && (hasSlipped || isContradicted) ? 'review' : 'decide';
}

export function screen(session: Session, candidate: Candidate, policy: Policy): Promise<Result[]> {
  return ask(session, candidate, policy.screening, []);
}

export function gatherEvidence(
  session: Session,
  candidate: Candidate,
  dossier: Dossier,
  policy: Policy,
): Promise<Result[]> {
  const reviewed = { ...candidate, verdicts: dossier.verdicts };
  return ask(session, reviewed, policy.review?.evidence ?? [], dossier.screening ?? []);
}

export interface Judgement {
  dossier: Dossier;
  decision: Decision;
  /** Why the review was not finished. */
  interruption?: Question | { overBudget: string };
}

/** For a loop that has nothing to resume. A policy with a review needs the `brief`. */
export async function judge(
  session: Session,
  candidate: Candidate,
  policy: Policy,
  { brief, acceptances = [] }: { brief?: ReviewBrief; acceptances?: Acceptance[] } = {},
): Promise<Judgement> {
  const dossier: Dossier = { verdicts: [], acceptances };
  const asItStands = (): Judgement => ({ dossier, decision: decide(dossier, policy, session.settings) });
  for (;;) {
    const step = nextStep(dossier, policy, session.settings);
    if (step === 'decide') return asItStands();
    if (step === 'screen') dossier.screening = await screen(session, { ...candidate, acceptances }, policy);
    else if (step === 'gather_evidence') dossier.evidence = await gatherEvidence(session, candidate, dossier, policy);
    else {
      const turn = await review(session, candidate, dossier, brief as ReviewBrief);
      if ('overBudget' in turn) return { ...asItStands(), interruption: turn };
      if ('question' in turn.value) return { ...asItStands(), interruption: turn.value };
      addReview(dossier, turn.value);
    }
  }
}

/** In order, up to the first that refuses. */
async function ask(
  session: Session,
  candidate: Candidate,
  verifiers: Verifier[],
  earlier: Result[],
): Promise<Result[]> {
  const results: Result[] = [];
  for (const { name, run } of verifiers) {
    const started = timeAwake();
    const found = await run(session, candidate, [...earlier, ...results]);
    results.push(resultSchema.parse({ ...found, verifier: name, seconds: (timeAwake() - started) / 1000 }));
    if (refusalIn(results)) break;
  }
  return numbered(results, earlier);
}
