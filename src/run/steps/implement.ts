import { noop } from 'es-toolkit';
import { agentFor } from '../../agents/profiles.ts';
import { renderPrompt } from '../../agents/prompt.ts';
import { questionIn } from '../../agents/question.ts';
import { type TurnResult, takeTurn } from '../../agents/turn.ts';
import { instructionsFor } from '../../config/rules.ts';
import { AGENT_SETTINGS } from '../../config/special-files.ts';
import { roundDir } from '../../journal/layout.ts';
import { resultsOf } from '../../judge/dossier.ts';
import { picturesIn } from '../../judge/pictures.ts';
import { examineDependencies } from '../../judge/verifiers/dependencies/dependencies.ts';
import { hideSecrets } from '../../judge/verifiers/secrets.ts';
import { setUpCheckout } from '../../project/installation.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { matcher } from '../../support/globs.ts';
import { push } from '../branch.ts';
import { briefingFor, pointsForImplementer } from '../briefing.ts';
import { endLoan, implementersCheckout, lendCheckout, snapshotOfWork, takeCheckoutBack } from '../cut-off.ts';
import type { Ending } from '../events.ts';
import { listen } from '../listen.ts';
import { commitMessage, implementedBy } from '../pull/commits.ts';
import { houseStyle } from '../pull/house-style.ts';
import { keptOf, partsOf } from '../reply.ts';
import { positionOf, type Run } from '../run.ts';
import { leaveForPerson, unfinishedWork } from './hand-off.ts';

const MOST_LEFT_OUT = 100;

/** The implementer's turn, ending in a commit of whatever files it left. */
export async function implement(run: Run): Promise<StepResult<Ending>> {
  const { workspace, state } = run;
  const round = state.rounds.length + 1;
  const turn = await askImplementer(run, round).catch(async (error) => {
    // The first error is the one to report, and the next start tries this again.
    await saveCutOffTurn(run).catch(noop);
    throw error;
  });
  if ('overBudget' in turn) {
    await takeCheckoutBack(run);
    return leaveForPerson(run, turn.overBudget);
  }

  const { value: reply, spent } = turn;
  const { agent } = spent;
  const { base, parents } = positionOf(run);
  const { tree, leftOut } = await snapshotOfWork(run);
  // The reply may quote a secret that the change adds, and its title goes into the commit.
  await hideSecrets(await workspace.store.change({ base, commit: tree }), run.rules.secrets);
  const { title } = partsOf(reply);
  const commit = await workspace.store.commit(tree, parents, commitMessage(run, implementedBy(agent), title));
  const asked = questionIn(reply);
  if (asked) await run.record({ type: 'gave_up', commit, reason: asked.question, spent });
  else {
    const made = { commit, tree, leftOut: leftOut.slice(0, MOST_LEFT_OUT) };
    await run.record({ type: 'implemented', round, agent, ...made, reply: keptOf(reply), title, spent });
  }
  endLoan(run);
  return GO_ON;
}

async function askImplementer(run: Run, round: number): Promise<TurnResult<string>> {
  const { workspace, settings, state } = run;
  const planned = agentFor(settings, 'implementer', round);
  const dir = roundDir(run.journal.dir, round);
  const { context, images } = await briefingFor(run, planned, round);
  const last = state.rounds.at(-1);
  const pictures = picturesIn(last ? resultsOf(last) : [], roundDir(run.journal.dir, last?.number ?? round));
  const values = {
    ...context,
    ...pictures.values,
    ...(await houseStyle(workspace.store, positionOf(run).base)),
    gates: workspace.gateCommands,
    protect: settings.protect.join(', '),
  };
  return takeTurn(run, {
    agent: planned,
    role: 'implementer',
    round,
    checkout: implementersCheckout(run),
    dir,
    images: [...images, ...pictures.images],
    prepare: (agent) => prepareCheckout(run, agent, dir),
    prompt: (_, agent) =>
      renderPrompt('implementer', {
        ...values,
        ...instructionsFor(run.rules, agent),
        toFix: pointsForImplementer(state),
      }),
    read: (message) => ({ value: message.trim() }),
  });
}

/** The reset takes away what git ignores, so only what the guards will see passes from one attempt to the next. */
async function prepareCheckout(run: Run, agent: string, logDir: string): Promise<void> {
  await takeCheckoutBack(run);
  const { base, work } = positionOf(run);
  const checkout = implementersCheckout(run);
  // If earlier work broke setup, mending that is this turn's job.
  const installed = (await mayInstall(run)) ? work : base;
  await setUpCheckout(run.workspace, checkout, { commit: installed, base }, logDir);
  const given = await withoutPlantedSettings(run);
  if (given !== installed) await run.workspace.reset(checkout, { base, commit: given });
  checkout.remove(settingsFromSetup(run));
  lendCheckout(run, { agent, work, given });
}

/** The work may be a cut-off turn's, or have been refused before its packages were looked at. */
async function mayInstall(run: Run): Promise<boolean> {
  const { base, work } = positionOf(run);
  const change = await run.workspace.store.change({ base, commit: work });
  const acceptances = run.state.rounds.at(-1)?.acceptances ?? run.state.carriedAcceptances;
  return (await examineDependencies(run, { base, change, acceptances })).outcome === undefined;
}

/** Settings that the guards have not let through would run their commands as this agent starts, or stop it starting. */
async function withoutPlantedSettings(run: Run): Promise<string> {
  const { base, work } = positionOf(run);
  const [isSetting, isLifted] = [matcher(AGENT_SETTINGS, { nocase: true }), matcher(run.settings.unprotect)];
  const change = await run.workspace.store.change({ base, commit: work });
  const planted = change.filter(({ path }) => isSetting(path) && !isLifted(path));
  return planted.length === 0 ? work : run.workspace.store.graft(work, planted, (file) => file.before);
}

/** Setup runs the work's own scripts, and what it makes survives a reset. The user's own copies may stay. */
function settingsFromSetup(run: Run): string[] {
  const { made = [] } = implementersCheckout(run).installation ?? {};
  const isWanted = matcher([...run.settings.unprotect, ...run.settings.copy]);
  const isMade = (file: string): boolean => made.some((entry) => `${file}/`.startsWith(entry.replace(/\/?$/, '/')));
  return AGENT_SETTINGS.filter((file) => isMade(file) && !isWanted(file));
}

async function saveCutOffTurn(run: Run): Promise<void> {
  await takeCheckoutBack(run);
  const commit = await unfinishedWork(run);
  if (commit && !('over' in (await listen(run)))) await push(run, commit);
}
