import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { partition } from 'es-toolkit';
import type { Image } from '../agents/agent.ts';
import { renderPrompt } from '../agents/prompt.ts';
import type { Question } from '../agents/question.ts';
import { questionIn } from '../agents/question.ts';
import type { TurnResult } from '../agents/turn.ts';
import { takeTurn } from '../agents/turn.ts';
import { instructionsFor } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS } from '../config/special-files.ts';
import { type ChangedFile, isGenerated, isLockfile } from '../git/change.ts';
import { saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import type { Matcher } from '../support/globs.ts';
import { matcher } from '../support/globs.ts';
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { describeGates } from '../workspace/gate-result.ts';
import { approves } from './decision.ts';
import { withProbeContents } from './verifiers/probes.ts';
import type { Doubt, Result } from './result.ts';
import { describeResults, gatesIn } from './result.ts';
import { testSideIn, touchesExistingTests } from './test-side/test-side.ts';
import type { Finding, Verdict } from './verdict.ts';
import { DIMENSIONS, readVerdict } from './verdict.ts';
import type { Candidate } from './verifier.ts';

const LONGEST_INLINE_DIFF = 100_000;
const LONGEST_LIST = 20_000;
const OVERFLOW_DIR = '.autoresearch-review';

const isInstruction: Matcher = matcher(AGENT_INSTRUCTIONS, { nocase: true });

/** What the reviewer is told besides the change itself. */
export interface ReviewBrief {
  agent: string;
  round: number;
  /** The values of config/prompts/context.md. */
  context: object;
  images?: Image[];
  /** What was raised before, as a block. */
  earlier: string;
  reply: string;
  /** What the program has found so far. */
  results: Result[];
}

/** The reviewer's turn, on a disposable copy. */
export async function askForVerdict(
  session: Session,
  candidate: Candidate,
  { agent, round, context, images = [], earlier, reply, results }: ReviewBrief,
): Promise<TurnResult<Verdict | Question>> {
  const { workspace, settings } = session;
  const checkout = workspace.checkout('reviewer');
  const { inlined, overflow } = splitDiff(candidate.change);
  const testSide = (await testSideIn(session, candidate)).filter(
    (file) => touchesExistingTests(file) && !file.onlyGains,
  );
  const doubtsUnder = (wanted: Doubt['key']): string =>
    block(
      results
        .flatMap(({ doubts, secondLook }) => (secondLook ? [] : doubts))
        .flatMap(({ key, text }) => (key === wanted ? text : [])),
    );
  const secondLook = block(results.flatMap((result) => result.secondLook ?? []));
  const reviewId = randomUUID();
  const values = {
    ...context,
    reviewId,
    mayRun: workspace.isSandboxed,
    gates: gatesIn(results).map((gate) => `${describeGates([gate])}: \`${gate.command}\``),
    found: block([describeResults(results).join('\n')].filter(Boolean)),
    diff: fenced(inlined.map((file) => file.patch).join(''), 'diff'),
    omitted: overflow.length > 0 && describeOverflow(overflow),
    testSide: block([testSide.map((file) => `${file.status}: ${file.path}`).join('\n')].filter(Boolean)),
    lostTests: doubtsUnder('acceptedTestChanges'),
    survivors: doubtsUnder('acceptedUntested'),
    failingProbes: doubtsUnder('withdrawnProbes'),
    earlier,
    reply: reply.trim() && fenced(reply),
    blocking: describeBlocking(settings),
    secondLook,
    firstVerdict: fenced(JSON.stringify({ ...candidate.verdict, probes: undefined }, null, 1), 'json'),
  };

  const turn = await takeTurn(session, {
    agent,
    role: 'reviewer',
    round,
    checkout,
    dir: candidate.logDir,
    images,
    prepare: () => prepareCopy(session, candidate, overflow),
    prompt: (complaint, taker) =>
      renderPrompt('reviewer', { ...values, complaint, ...instructionsFor(session.rules, taker) }),
    read: (message): { value: Verdict | Question } | { complaint: string } => {
      const question = questionIn(message);
      if (question) return { value: question };
      const verdict = readVerdict(message, reviewId);
      return 'value' in verdict ? withProbeContents(verdict.value, checkout.dir) : verdict;
    },
  });
  if ('value' in turn && !('question' in turn.value))
    saveRecord(path.join(candidate.logDir, 'verdict.json'), `${JSON.stringify(turn.value, null, 2)}\n`);
  return turn;
}

function block(texts: string[]): string {
  return texts.length > 0 ? fenced(clip(texts.join('\n\n'), LONGEST_LIST)) : '';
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

/** In the sandbox the reviewer may run the tests, so its copy is set up. */
async function prepareCopy(session: Session, candidate: Candidate, overflow: ChangedFile[]): Promise<void> {
  const { workspace } = session;
  const checkout = workspace.checkout('reviewer');
  const revision = { base: candidate.base, commit: await withBaseInstructions(session, candidate) };
  await (workspace.isSandboxed
    ? workspace.prepare(checkout, revision, candidate.logDir)
    : workspace.reset(checkout, revision));
  // Setup runs the change's scripts, which could leave instructions. Even the base's hooks and servers would run them.
  const planted = (checkout.installation?.made ?? []).filter((file) => isInstruction(file.replace(/\/$/, '')));
  checkout.remove([...planted, ...AGENT_SETTINGS, OVERFLOW_DIR]);
  if (overflow.length > 0) fs.mkdirSync(path.join(checkout.dir, OVERFLOW_DIR));
  for (const [index, { patch }] of overflow.entries())
    fs.writeFileSync(path.join(checkout.dir, overflowFile(index)), patch);
}

/** Where a setting lets the change edit agents' instructions, the reviewer still gets the base's. */
async function withBaseInstructions({ workspace }: Session, { change, commit }: Candidate): Promise<string> {
  const edited = change.filter((file) => isInstruction(file.path));
  if (edited.length === 0) return commit;
  return workspace.store.graft(commit, edited, (file) => file.before);
}

function splitDiff(change: ChangedFile[]): { inlined: ChangedFile[]; overflow: ChangedFile[] } {
  let room = LONGEST_INLINE_DIFF;
  const [inlined, overflow] = partition(change, (file) => {
    const fits = Buffer.byteLength(file.patch) <= room && !isMachineMade(file);
    if (fits) room -= Buffer.byteLength(file.patch);
    return fits;
  });
  return { inlined, overflow: overflow.filter((file) => file.patch) };
}

function describeOverflow(files: ChangedFile[]): string {
  const lines = files.map(
    (file, index) => `${file.path}${isMachineMade(file) ? ' (lockfile or generated)' : ''}: ${overflowFile(index)}`,
  );
  return `These files changed too. Each one's diff is in the file named beside it; read those that a person would.\n\n${fenced(clip(lines.join('\n'), LONGEST_LIST))}`;
}

function isMachineMade({ path: file }: ChangedFile): boolean {
  return isLockfile(file) || isGenerated(file);
}

function overflowFile(index: number): string {
  return `${OVERFLOW_DIR}/${index + 1}.diff`;
}
