// Watches the checks of the merge commit, for those that were green on the commit before it.
import prettyMs from 'pretty-ms';
import type { Check } from '../../forge/forge.ts';
import { GO_ON, type StepResult } from '../../session/ending.ts';
import { timeAwake } from '../../support/clock.ts';
import { listSome } from '../../support/text.ts';
import { expectedWorkflows, notStarted } from '../ci/expected.ts';
import { awaitsRerun, describeUnfinished, isSameCheck, namesOf, pause } from '../ci/polling.ts';
import type { Ending, Watch } from '../events.ts';
import { positionOf, type Run } from '../run.ts';
import { settleMerge } from './last-merge.ts';
import { checksOnBase, describeFailures, isGreen, regressionsIn } from './regressions.ts';

const MOST_NAMED = 5;

export async function watch(run: Run): Promise<StepResult<Ending>> {
  const seen = await observe(run);
  if (seen.state !== 'red') settleMerge(run, { isRed: false });
  await run.record({ type: 'watched', ...seen });
  return GO_ON;
}

/** What the base was at before the merge. A rebase puts several commits on it, and a queue may put others first. */
export async function commitBeforeMerge(run: Run): Promise<string> {
  const { store } = run.workspace;
  const [{ base, work }, merged] = [positionOf(run), run.state.mergeCommit as string];
  const isAsTested = (await store.has(work)) && (await store.treeOf(work)) === (await store.treeOf(merged));
  return isAsTested ? base : store.git.text(['rev-parse', `${merged}^`]);
}

async function observe(run: Run): Promise<Watch> {
  const { state, settings, repository, workspace } = run;
  const merged = state.mergeCommit as string;
  await workspace.origin.upstream.fetch(repository.baseBranch);
  if (!(await workspace.store.has(`${merged}^`)))
    return { state: 'unknown', text: `Its checks were not watched, since ${repository.baseBranch} no longer has it.` };
  const parent = await commitBeforeMerge(run);
  const paths = await workspace.store.pathsBetween(parent, merged);
  const expected = await expectedWorkflows(run, merged, { paths, isMerge: true });
  // A merge with a workflow's own token starts no workflow.
  const workflows = expected.doubt ? [] : (expected.workflows ?? []);
  const on = `on ${repository.baseBranch}`;
  let [started, reruns] = [timeAwake(), state.reruns.length];
  for (;;) {
    const before = await checksOnBase(run, parent);
    const isWanted = (check: Check): boolean => isGreen(check) || check.state === 'pending';
    const services = before.filter((check) => !check.fromWorkflow && isWanted(check));
    if (!before.some(isWanted) || workflows.length + services.length === 0) return { state: 'unknown', text: '' };

    const after = await checksOnBase(run, merged);
    const red = regressionsIn(before, after);
    const mayPassYet = red.length > 0 && (await awaitsRerun(run, merged, red));
    if (red.length > 0 && !mayPassYet) return judgeRed(run, red, merged);
    if (state.reruns.length > reruns) [started, reruns] = [timeAwake(), state.reruns.length];

    const failed = after.filter((check) => check.state === 'failed');
    const awaited = [
      ...[...red, ...after.filter((check) => check.state === 'pending')].map(describeUnfinished),
      ...notStarted(workflows, after).map(({ file }) => `${file} (not started)`),
      ...services
        .filter((one) => !after.some((check) => isSameCheck(check, one)))
        .map(({ name }) => `${name} (not started)`),
      ...before
        .filter((one) => one.state === 'pending' && failed.some((check) => isSameCheck(check, one)))
        .map(({ name }) => `${name} on the commit before`),
    ];
    const others = after.filter((check) => check.state !== 'passed');
    if (awaited.length === 0 && others.length === 0) return { state: 'green', text: `Its checks ${on} are green.` };
    if (awaited.length === 0) {
      const why = failed.length > 0 ? 'failed, but was not green before the merge either' : 'did not finish';
      return { state: 'unknown', text: `The check ${namesOf(failed.length > 0 ? failed : others)} ${on} ${why}.` };
    }
    const [limit, names] = [prettyMs(settings.timeouts.checks), listSome(awaited, MOST_NAMED)];
    const timeLeft = started + settings.timeouts.checks - timeAwake();
    if (timeLeft <= 0)
      return { state: 'unknown', text: `After ${limit}, these checks ${on} had not finished: ${names}.` };
    await pause(run, `the checks of the merge commit, for up to ${limit}: ${names}`, started, timeLeft);
  }
}

/** A watch that is resumed late may find that somebody has mended the base meanwhile. */
async function judgeRed(run: Run, red: Check[], merged: string): Promise<Watch> {
  const { baseBranch } = run.repository;
  const head = (await run.workspace.origin.upstream.head(baseBranch)) ?? merged;
  const onHead = head === merged ? [] : await checksOnBase(run, head);
  const turned = `The merge turned the check ${namesOf(red)} red on ${baseBranch}`;
  if (red.every((check) => onHead.some((other) => isSameCheck(check, other) && isGreen(other))))
    return { state: 'unknown', text: `${turned}, and a later commit has made it green again.` };
  const rerun = run.state.reruns.findLast(({ commit }) => commit === merged);
  const again =
    rerun && !rerun.refusal
      ? 'It failed again when it was run once more.'
      : `We could not run it again. ${rerun?.refusal ?? ''}`;
  return { state: 'red', text: `${turned}. ${again}`.trim(), failure: await describeFailures(red) };
}
