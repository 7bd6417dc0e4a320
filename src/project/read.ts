// The project is read once, from the base, so that neither a change nor the user's uncommitted files decide how it is tested.
import { Folder } from '../toolchains/kind.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { requireTestCommand, suitesFor } from './suites.ts';
import { fitSuites, type OnWait, type Reading } from './survey.ts';

export async function readProject(
  workspace: Workspace,
  base: string,
  logDir: string,
  { needsTests = true, onWait }: { needsTests?: boolean; onWait?: OnWait } = {},
): Promise<Reading> {
  const gates = workspace.checkout('gates');
  const [files] = await Promise.all([workspace.store.files(base), workspace.reset(gates, { commit: base, base })]);
  const suites = suitesFor(new Folder(gates.dir, files), workspace.project.settings);
  const reading = await fitSuites(workspace.with({ suites, toolchains: toolchainsOf(files) }), base, logDir, onWait);
  if (needsTests) requireTestCommand(reading.workspace.suites);
  return reading;
}
