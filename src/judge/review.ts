// The reviewer's turn: what it is told, and what is made of its answer.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { partition, uniq } from 'es-toolkit';
import type { Image } from '../agents/agent.ts';
import { renderPrompt } from '../agents/prompt.ts';
import { type Question, questionIn } from '../agents/question.ts';
import { type TurnResult, takeTurn } from '../agents/turn.ts';
import { instructionsFor } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import { saveRecord } from '../journal/layout.ts';
import { describeGates } from '../project/gate-result.ts';
import type { Session } from '../session/session.ts';
import { fenced } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';
import { acceptancesIn } from './accepting.ts';
import { approves } from './decision.ts';
import { type Dossier, type Review, resultsOf } from './dossier.ts';
import { type Doubt, describeAcceptance } from './doubts.ts';
import { withContents } from './handed-in.ts';
import { picturesIn } from './pictures.ts';
import { describeResults, doubtsIn, gatesIn } from './result.ts';
import { BASE_COPY, prepareCopy } from './review-copy.ts';
import { diffForReview } from './review-diff.ts';
import { DIMENSIONS, type Finding, readVerdict, type Verdict } from './verdict.ts';
import type { Candidate } from './verifier.ts';

const LONGEST_LIST = 20_000;
const LONGEST_DETAILS = 40_000;
const MOST_DOUBTS = 200;

/** What the reviewer is told besides the change itself. */
export interface ReviewBrief {
  agent: string;
  round: number;
  /** The values of config/prompts/context.md. */
  context: object;
  images?: Image[];
  /** What an acceptance may quote. */
  askingWords: string[];
  /** What was raised before, as a block. */
  earlier?: string;
  /** What review bots say of it, as a block. */
  claims?: string;
  /** The diff from the commit that was last reviewed, if one was. Empty if nothing differs. */
  sinceLastReview?: string | undefined;
  reply?: string;
}

export async function review(
  session: Session,
  candidate: Candidate,
  dossier: Dossier,
  {
    agent,
    round,
    context,
    images = [],
    askingWords,
    earlier = '',
    claims = '',
    sinceLastReview,
    reply = '',
  }: ReviewBrief,
): Promise<TurnResult<Review | Question>> {
  const { workspace, settings } = session;
  const checkout = workspace.checkout('reviewer');
  const results = resultsOf(dossier);
  const diff = diffForReview(candidate.change);
  const [accepted, open] = partition(doubtsIn(results), (doubt) => doubt.accepted !== undefined);
  const shown = open.slice(0, MOST_DOUBTS);
  const reviewId = randomUUID();
  const pictures = picturesIn(results, candidate.logDir);
  const beside = workspace.isSandboxed ? workspace.checkout(BASE_COPY) : undefined;
  const handedIn = { probes: undefined, comparisons: undefined };
  const values = {
    ...context,
    ...pictures.values,
    baseCopy: `../${BASE_COPY}`,
    ...diff.values,
    reviewId,
    mayRun: workspace.isSandboxed,
    gates: gatesIn(results).map((gate) => `${describeGates([gate])}: \`${gate.command}\``),
    found: block(describeResults(results), '\n'),
    doubts:
      shown.length > 0 && fenced(shown.map((doubt) => listed(doubt, LONGEST_DETAILS / shown.length)).join('\n\n')),
    moreDoubts: open.length - shown.length,
    grounds: uniq(shown.flatMap(({ kind, acceptIf }) => (acceptIf ? `\`${kind}\`: ${acceptIf}` : []))),
    accepted: block(
      accepted.flatMap(({ text, accepted }) => (accepted ? `${text}\n${describeAcceptance(accepted)}` : [])),
    ),
    earlier,
    claims,
    isUnchanged: sinceLastReview === '',
    sinceLastReview: sinceLastReview ? fenced(clip(sinceLastReview, LONGEST_LIST), 'diff') : '',
    reply: reply.trim() && fenced(reply),
    blocking: describeBlocking(settings),
    secondLook:
      dossier.verdicts.length > 0 &&
      block([...(dossier.rejections ?? []), ...results.flatMap((result) => result.secondLook ?? [])]),
    firstVerdict: fenced(JSON.stringify({ ...dossier.verdicts.at(-1), ...handedIn }, null, 1), 'json'),
  };
  const turn = await takeTurn(session, {
    agent,
    role: 'reviewer',
    round,
    checkout,
    dir: candidate.logDir,
    beside,
    images: [...images, ...pictures.images],
    prepare: () => prepareCopy(session, candidate, diff.files),
    prompt: (complaint, taker) =>
      renderPrompt('reviewer', { ...values, complaint, ...instructionsFor(session.rules, taker) }),
    read: (message): { value: Verdict | Question } | { complaint: string } => {
      const question = questionIn(message);
      if (question) return { value: question };
      const verdict = readVerdict(message, reviewId);
      return 'value' in verdict ? withContents(verdict.value, checkout.dir) : verdict;
    },
  });
  if ('overBudget' in turn) return turn;
  const { value: verdict, spent } = turn;
  if ('question' in verdict) return { value: verdict, spent };
  saveRecord(path.join(candidate.logDir, 'verdict.json'), `${JSON.stringify(verdict, null, 2)}\n`);
  const accepting = acceptancesIn(verdict, [...shown, ...accepted], askingWords, { name: spent.agent, round });
  return { value: { verdict, ...accepting }, spent };
}

/** Its details are indented, so that no line of a test or its output can pass for a doubt. */
function listed({ id, text, detail, source, needsQuote, beyondReviewer }: Doubt, room: number): string {
  const terms = beyondReviewer
    ? `You cannot accept this one; only a maintainer can. ${beyondReviewer}`
    : needsQuote && 'Accepting it needs "asked".';
  const details = [clip([detail, source ?? ''].join('\n').trimEnd(), room), terms].filter(Boolean).join('\n');
  return `Doubt ${id}: ${oneLine(text)}${details && `\n${details.replace(/^/gm, '    ')}`}`;
}

function block(texts: string[], separator: string = '\n\n'): string {
  return texts.length > 0 ? fenced(clip(texts.join(separator), LONGEST_LIST)) : '';
}

/** By the project's own weights and threshold. */
function describeBlocking(settings: Settings): string {
  const blocks = (...findings: Omit<Finding, 'problem'>[]): boolean =>
    !approves({ requirements: [], findings: findings.map((finding) => ({ ...finding, problem: '' })) }, settings);
  const minor = DIMENSIONS.filter((dimension) => blocks({ dimension, severity: 'minor' }));
  const suggestionsBlock = blocks(...DIMENSIONS.map((dimension) => ({ dimension, severity: 'suggestion' as const })));
  return [
    `An unmet requirement, a \`major\` or \`critical\` finding, or one \`minor\` finding under ${minor.join(' or ')} sends the change back for another round.`,
    minor.length < DIMENSIONS.length
      ? 'Another `minor` finding does not by itself, but may together with other findings.'
      : '',
    suggestionsBlock ? 'At this threshold, suggestions can too.' : 'Suggestions alone never do.',
  ]
    .filter(Boolean)
    .join(' ');
}
