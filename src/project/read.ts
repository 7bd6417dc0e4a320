// The project is read once, from the base, so that neither a change nor the user's uncommitted files decide how it is tested.

import { attempt, uniq } from 'es-toolkit';
import { type Project, resolvePath } from '../config/project.ts';
import { nameMatcher } from '../support/globs.ts';
import { readText } from '../support/text.ts';
import { Folder } from '../toolchains/kind.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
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
  const root = new Folder(gates.dir, files);
  const [suites, toolchains] = [suitesFor(root, workspace.project.settings), toolchainsOf(files)];
  const agentVariables = Object.assign(
    {},
    ...toolchains.flatMap((toolchain) =>
      uniq(['.', ...suites.map(({ dir }) => dir)]).map((dir) =>
        releaseAgeIn(root.at(dir), toolchain, workspace.project),
      ),
    ),
  );
  const reading = await fitSuites(workspace.with({ suites, toolchains, agentVariables }), base, logDir, onWait);
  if (needsTests) requireTestCommand(reading.workspace.suites);
  return reading;
}

function releaseAgeIn(folder: Folder, toolchain: Toolchain, { root, env }: Project): NodeJS.ProcessEnv {
  const { releaseAge, manifests, configFiles, variables } = toolchain;
  if (!releaseAge || !folder.files.some((file) => !file.includes('/') && manifests.test(file))) return {};
  const files = (configFiles?.(env, root) ?? []).map(
    ({ file }) => attempt(() => readText(resolvePath(root, env, file)))[1],
  );
  return releaseAge(folder, [...files, ...Object.keys(env).filter(nameMatcher(variables))].join('\n'));
}
