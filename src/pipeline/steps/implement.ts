import { agentFor } from '../../agents/profiles.ts';
import { renderPrompt } from '../../agents/prompt.ts';
import { questionIn } from '../../agents/question.ts';
import { takeTurn } from '../../agents/turn.ts';
import { AGENT_SETTINGS } from '../../config/special-files.ts';
import type { Checkout } from '../../git/checkout.ts';
import { roundDir } from '../../journal/layout.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { matcher } from '../../support/globs.ts';
import { hideSecrets } from '../../verify/secrets.ts';
import { briefingFor, openPoints } from '../briefing.ts';
import { commitMessage, implementedBy } from '../commits.ts';
import type { Ending } from '../events.ts';
import { houseStyle } from '../house-style.ts';
import { keptOf, partsOf } from '../reply.ts';
import { positionOf, type Run } from '../run.ts';
import { leaveForPerson } from './hand-off.ts';

/** The implementer's turn, ending in a commit of whatever files it left. */
export async function implement(run: Run): Promise<StepResult<Ending>> {
  const { workspace, settings, state } = run;
  const round = state.rounds.length + 1;
  const agent = agentFor(settings, 'implementer', round);
  const { base, work, parents } = positionOf(run);
  const checkout = workspace.checkout('implementer');
  const dir = roundDir(run.journal.dir, round);
  const { context, images } = await briefingFor(run, agent, round);
  const prompt = renderPrompt('implementer', {
    ...context,
    ...(await houseStyle(workspace.store, base)),
    issueId: run.issue.id,
    gates: workspace.gateCommands,
    protect: settings.protect.join(', '),
    toFix: openPoints(state, state.rounds.at(-1)),
  });

  const turn = await takeTurn(run, {
    agent,
    role: 'implementer',
    round,
    checkout,
    dir,
    images,
    prepare: async () => {
      // If an earlier round broke setup, mending that is this turn's job.
      await workspace.prepare(checkout, { commit: work, base }, dir);
      await dropPlantedSettings(run, checkout);
    },
    prompt: () => prompt,
    read: (message) => ({ value: message.trim() }),
  });
  if ('overBudget' in turn) return leaveForPerson(run, turn.overBudget);

  const { value: reply, spent } = turn;
  const tree = await checkout.snapshot();
  // The reply may quote a secret that the change adds, and its title goes into the commit.
  await hideSecrets(await workspace.store.change({ base, commit: tree }), run.rules.secrets);
  const { title } = partsOf(reply);
  const commit = await workspace.store.commit(tree, parents, commitMessage(run, implementedBy(agent), title));
  const asked = questionIn(reply);
  if (asked) await run.record({ type: 'gave_up', commit, reason: asked.question, spent });
  else await run.record({ type: 'implemented', round, agent, commit, tree, reply: keptOf(reply), title, spent });
  return GO_ON;
}

/** Settings from a round that the guards refused would run their commands as this agent starts, or stop it starting. */
async function dropPlantedSettings(run: Run, checkout: Checkout): Promise<void> {
  const { base, work } = positionOf(run);
  const [isSetting, isLifted] = [matcher(AGENT_SETTINGS, { nocase: true }), matcher(run.settings.unprotect)];
  const change = await run.workspace.store.change({ base, commit: work });
  const planted = change.filter(({ path }) => isSetting(path) && !isLifted(path));
  if (planted.length === 0) return;
  const commit = await run.workspace.store.graft(work, planted, (file) => file.before);
  await run.workspace.reset(checkout, { base, commit });
}
