// The reviewer's disposable copies of the change and of the base.
import fs from 'node:fs';
import path from 'node:path';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS } from '../config/special-files.ts';
import type { Checkout } from '../git/checkout.ts';
import { setUpCheckout } from '../project/installation.ts';
import { Stage } from '../project/stage.ts';
import type { Session } from '../session/session.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { OVERFLOW_DIR } from './review-diff.ts';
import type { Candidate } from './verifier.ts';

export const BASE_COPY = 'reviewer-base';

const isInstruction: Matcher = matcher(AGENT_INSTRUCTIONS, { nocase: true });

/** In the sandbox the reviewer may run the tests, so its copy is set up. */
export async function prepareCopy(
  session: Session,
  candidate: Candidate,
  files: Record<string, string>,
): Promise<void> {
  const { workspace } = session;
  const checkout = workspace.checkout('reviewer');
  const revision = { base: candidate.base, commit: await withBaseInstructions(session, candidate) };
  await (workspace.isSandboxed
    ? Promise.all([setUpCheckout(workspace, checkout, revision, candidate.logDir), prepareBase(workspace, candidate)])
    : workspace.reset(checkout, revision));
  // Setup runs the change's scripts, which could leave instructions. Even the base's hooks and servers would run them.
  const planted = (checkout.installation?.made ?? []).filter((file) => isInstruction(file.replace(/\/$/, '')));
  checkout.remove([...planted, ...AGENT_SETTINGS, OVERFLOW_DIR]);
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.join(checkout.dir, OVERFLOW_DIR), { recursive: true });
    fs.writeFileSync(path.join(checkout.dir, name), text);
  }
}

/** So that a base is built once for all its reviews. */
const builtBases = new WeakMap<Checkout, Stage>();

/** For trying comparisons. We never run one there ourselves, since the reviewer may write it. */
async function prepareBase(workspace: Workspace, { base, logDir }: Candidate): Promise<void> {
  const checkout = workspace.checkout(BASE_COPY);
  const built = builtBases.get(checkout);
  if (built?.revision.commit === base) return built.restore();
  const stage = await Stage.open(
    workspace,
    checkout,
    { base, commit: base },
    path.join(logDir, `build-${BASE_COPY}.log`),
  );
  await stage.distrust();
  builtBases.set(checkout, stage);
}

/** Where a setting lets the change edit agents' instructions, the reviewer still gets the base's. */
async function withBaseInstructions({ workspace }: Session, { change, commit }: Candidate): Promise<string> {
  const edited = change.filter((file) => isInstruction(file.path));
  if (edited.length === 0) return commit;
  return workspace.store.graft(commit, edited, (file) => file.before);
}
