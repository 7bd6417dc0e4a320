import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { partition } from 'es-toolkit';
import { renderPrompt } from '../agents/prompt.ts';
import { type TurnResult, takeTurn } from '../agents/turn.ts';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS } from '../config/special-files.ts';
import { type ChangedFile, isGenerated, isLockfile } from '../git/change.ts';
import { saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import { matcher } from '../support/globs.ts';
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { describeGates } from '../workspace/gate-result.ts';
import type { Doubt, Result } from './result.ts';
import { gatesIn } from './result.ts';
import { testSideIn, touchesExistingTests } from './test-side.ts';
import { readVerdict, type Verdict } from './verdict.ts';
import type { Candidate } from './verifier.ts';

const LONGEST_INLINE_DIFF = 100_000;
const LONGEST_LIST = 20_000;
const OVERFLOW_DIR = '.autoresearch-review';

/** What the reviewer is told besides the change itself. */
export interface Assignment {
  agent: string;
  round: number;
  /** The values of config/prompts/context.md. */
  context: object;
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
  { agent, round, context, earlier, reply, results }: Assignment,
): Promise<TurnResult<Verdict>> {
  const { workspace } = session;
  const checkout = workspace.checkout('reviewer');
  const { inlined, overflow } = splitDiff(candidate.change);
  const testSide = (await testSideIn(session, candidate)).filter(touchesExistingTests);
  const secondLook = results.flatMap((result) => result.secondLook ?? []).join('\n');
  const doubtsUnder = (wanted: Doubt['key']): string => {
    const texts = results.flatMap(({ doubts }) => doubts).flatMap(({ key, text }) => (key === wanted ? text : []));
    return texts.length > 0 ? fenced(clip(texts.join('\n\n'), LONGEST_LIST)) : '';
  };
  const reviewId = randomUUID();
  const values = {
    ...context,
    reviewId,
    gates: gatesIn(results).map((gate) => `${describeGates([gate])}: \`${gate.command}\``),
    diff: fenced(inlined.map((file) => file.patch).join(''), 'diff'),
    omitted: overflow.length > 0 && describeOverflow(overflow),
    testSide:
      testSide.length > 0 &&
      fenced(clip(testSide.map((file) => `${file.status}: ${file.path}`).join('\n'), LONGEST_LIST)),
    lostTests: doubtsUnder('acceptedTestChanges'),
    earlier,
    reply: fenced(reply),
    secondLook: secondLook && fenced(secondLook),
  };

  const turn = await takeTurn(session, {
    agent,
    role: 'reviewer',
    round,
    checkout,
    dir: candidate.logDir,
    prepare: async () => {
      await workspace.reset(checkout, { base: candidate.base, commit: await withBaseInstructions(session, candidate) });
      // Even the base's hooks and servers would run scripts that the change can edit.
      checkout.remove([...AGENT_SETTINGS, OVERFLOW_DIR]);
      if (overflow.length > 0) fs.mkdirSync(path.join(checkout.dir, OVERFLOW_DIR));
      for (const [index, { patch }] of overflow.entries())
        fs.writeFileSync(path.join(checkout.dir, overflowFile(index)), patch);
    },
    prompt: (complaint) => renderPrompt('reviewer', { ...values, complaint }),
    read: (message) => readVerdict(message, reviewId),
  });
  if ('value' in turn)
    saveRecord(path.join(candidate.logDir, 'verdict.json'), `${JSON.stringify(turn.value, null, 2)}\n`);
  return turn;
}

/** Where a setting lets the change edit agents' instructions, the reviewer still gets the base's. */
async function withBaseInstructions({ workspace }: Session, { change, commit }: Candidate): Promise<string> {
  const isInstruction = matcher(AGENT_INSTRUCTIONS, { nocase: true });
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
