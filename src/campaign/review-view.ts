// The agents of a submission's rounds see the project as the campaign's agents did. The pipeline knows nothing of that:
// each of its turns is moved to a checkout of the view, and what the agent edits there is carried back.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentAnswer, AgentRequest, Ask } from '../agents/agent.ts';
import { AGENT_SETTINGS } from '../config/special-files.ts';
import { readChange } from '../git/diff.ts';
import { AgentView } from './agent-view.ts';
import type { Objective } from './events.ts';
import { storeHarnesses, withHarness } from './harness.ts';

export function askInView(objective: Objective, ask: Ask): Ask {
  let opened: Promise<AgentView> | undefined;
  return async (request) => {
    opened ??= AgentView.open(request.workspace, objective, true);
    return askThere(await opened, objective, ask, request);
  };
}

async function askThere(view: AgentView, objective: Objective, ask: Ask, request: AgentRequest): Promise<AgentAnswer> {
  const { workspace, checkout, role } = request;
  const { store, project } = workspace;
  const { harness } = await storeHarnesses(store, project.root, objective);
  const [base = '', head = ''] = ['base', 'work'].map((branch) => branchIn(checkout.dir, branch));
  const { tree } = await checkout.snapshot();
  const commit = await store.git.text(['commit-tree', '-p', head, '-m', 'Work in progress', tree]);
  const lacking = await readChange(store.git, commit, (await withHarness(store, commit, harness)).commit);
  if (!view.isBlind && (lacking.length === 0 || role === 'reviewer')) return ask(request);

  const shown = { base, commit, harness };
  const standIn = view.workspace.checkout(`${role}-view`);
  await view.show(standIn, shown, checkout.installation && path.dirname(request.transcriptFile));
  // The pipeline takes out the instructions and settings that setup leaves for an agent.
  const fromSetup = [...(standIn.installation?.made ?? []), ...AGENT_SETTINGS];
  standIn.remove(fromSetup.filter((file) => !fs.existsSync(path.join(checkout.dir, file))));
  const beside = request.beside && view.workspace.checkout(path.basename(request.beside.dir));
  if (beside) await view.show(beside, { commit: base, harness }, path.dirname(request.transcriptFile));
  try {
    return await ask({ ...request, workspace: view.workspace, checkout: standIn, beside });
  } finally {
    const edited = await store.graft(commit, await view.editsIn(standIn, shown), (file) => file.after);
    await checkout.reset(edited, base, await workspace.origin.git());
  }
}

/** The pipeline has only just reset the checkout, so no agent has touched this. */
function branchIn(dir: string, branch: string): string {
  return fs.readFileSync(path.join(dir, '.git/refs/heads', branch), 'utf8').trim();
}
