import { requireTestCommand } from '../config/detect.ts';
import { Refusal } from '../support/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Finds how the project at `base` is tested, and tries out what would otherwise fail after a paid turn. Gives notes. */
export async function preflight(
  workspace: Workspace,
  base: string,
  _logDir: string,
  { needsTests = true } = {},
): Promise<string[]> {
  const { store } = workspace;
  await workspace.findCommands(base);
  if (needsTests) requireTestCommand(workspace.commands);
  if (store.user.signing.length === 0) return [];
  await store.commit(`${base}^{tree}`, [], 'Signing test').catch((error: Error) => {
    throw new Refusal(
      `commit.gpgsign is on, but ${error.message}`,
      'Unlock the key in an agent, so that signing asks no questions.',
    );
  });
  return [];
}
