import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { agentFor } from '../agents/profiles.ts';
import { renderPrompt } from '../agents/prompt.ts';
import { takeTurn } from '../agents/turn.ts';
import { saveRecord } from '../archive/layout.ts';
import { lastReviewed, type Round } from '../archive/state.ts';
import { describeGates } from '../archive/story.ts';
import { type ChangedFile, isGenerated, isLockfile } from '../judge/change.ts';
import { existingTestsProblem } from '../judge/decision.ts';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS } from '../judge/guards.ts';
import { touchesExistingTests } from '../judge/test-side.ts';
import { readVerdict } from '../judge/verdict.ts';
import { matcher } from '../support/globs.ts';
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { contextFor, openPoints } from './briefing.ts';
import { testSideIn } from './evidence.ts';
import type { Run } from './run.ts';

const LONGEST_INLINE_DIFF = 100_000;
const LONGEST_LIST = 20_000;
const OVERFLOW_DIR = '.autoresearch-review';

/** The reviewer's turn, on a disposable copy. Gives a reason if the budget forbids it. */
export async function review(run: Run, round: Round): Promise<string | undefined> {
  const { workspace, state, archive } = run;
  const agent = agentFor(run.settings, 'reviewer', round.number);
  const checkout = workspace.checkout('reviewer');
  const change = await run.change(round);
  const { inlined, overflow } = splitDiff(change);
  const testSide = (await testSideIn(run, round)).filter(touchesExistingTests);
  const reviewId = randomUUID();
  const values = {
    ...contextFor(run, agent, round.number),
    reviewId,
    gates: round.checkup?.gates.map((gate) => `${describeGates([gate])}: \`${gate.command}\``),
    diff: fenced(inlined.map((file) => file.patch).join(''), 'diff'),
    omitted: overflow.length > 0 && describeOverflow(overflow),
    testSide:
      testSide.length > 0 &&
      fenced(clip(testSide.map((file) => `${file.status}: ${file.path}`).join('\n'), LONGEST_LIST)),
    earlier: openPoints(state, lastReviewed(state)),
    reply: fenced(round.reply),
    secondLook: round.evidence && fenced(existingTestsProblem(round.evidence)),
  };

  const turn = await takeTurn(run, {
    ...{ agent, role: 'reviewer', round: round.number, checkout, dir: archive.roundFile(round.number) },
    prepare: async () => {
      await workspace.reset(checkout, { base: round.base, commit: await withBaseInstructions(run, round, change) });
      // Even the base's hooks and servers would run scripts that the change can edit.
      checkout.remove([...AGENT_SETTINGS, OVERFLOW_DIR]);
      if (overflow.length > 0) fs.mkdirSync(path.join(checkout.dir, OVERFLOW_DIR));
      for (const [index, { patch }] of overflow.entries())
        fs.writeFileSync(path.join(checkout.dir, overflowFile(index)), patch);
    },
    prompt: (complaint) => renderPrompt('reviewer', { ...values, complaint }),
    read: (message) => readVerdict(message, reviewId),
  });
  if ('overBudget' in turn) return turn.overBudget;
  saveRecord(archive.roundFile(round.number, 'verdict.json'), `${JSON.stringify(turn.value, null, 2)}\n`);
  return run.record({ type: 'reviewed', round: round.number, verdict: turn.value, spent: turn.spent });
}

/** Where a setting lets the change edit agents' instructions, the reviewer still gets the base's. */
async function withBaseInstructions(run: Run, round: Round, change: ChangedFile[]): Promise<string> {
  const isInstruction = matcher(AGENT_INSTRUCTIONS, { nocase: true });
  const edited = change.filter((file) => isInstruction(file.path));
  if (edited.length === 0) return round.commit;
  return run.workspace.store.graft(
    round.commit,
    edited.map((file) => [file.path, file.before]),
  );
}

function splitDiff(change: ChangedFile[]): { inlined: ChangedFile[]; overflow: ChangedFile[] } {
  let room = LONGEST_INLINE_DIFF;
  const inlined: ChangedFile[] = [];
  const overflow: ChangedFile[] = [];
  for (const file of change) {
    const size = Buffer.byteLength(file.patch);
    const fits = size <= room && !isMachineMade(file);
    (fits ? inlined : overflow).push(file);
    if (fits) room -= size;
  }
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
