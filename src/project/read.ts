// What is tried out before the first paid turn of any loop.
import { requireTestCommand } from './suites.ts';
import { Refusal } from '../support/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type OnWait, settleSuites } from './survey.ts';

/** Finds how the project at `base` is tested, and whether we can commit. Gives what the user should know. */
export async function preflight(
  workspace: Workspace,
  base: string,
  logDir: string,
  { needsTests = true, onWait }: { needsTests?: boolean; onWait?: OnWait } = {},
): Promise<string[]> {
  const { store } = workspace;
  if (store.user.signing.length > 0) {
    await store.commit(`${base}^{tree}`, [], 'Signing test').catch((error: Error) => {
      throw new Refusal(
        `commit.gpgsign is on, but ${error.message}`,
        'Unlock the key in an agent, so that signing asks no questions.',
      );
    });
  }
  const notes = await settleSuites(workspace, base, logDir, onWait);
  if (needsTests) requireTestCommand(workspace.suites);
  return notes;
}
