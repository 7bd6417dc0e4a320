// Looks at the base and at the change in turn. Both get the same checkout, so that its path can make no difference.
import path from 'node:path';
import type { Revision } from '../git/change.ts';
import { Fault } from '../support/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { describeFailure } from './gate-result.ts';
import { trustingOnlyLoneFailures } from './side-by-side.ts';
import { Stage } from './stage.ts';

/** Enough that of 10,000 tossed coins, hardly one lands the same way every time on both sides. */
const MOST_LOOKS = 8;

export type Side = 'base' | 'change';

export interface Watch {
  /** Says whether it saw anything that it had not seen on that side. */
  look(stage: Stage, side: Side): Promise<boolean>;
  differs(): Promise<boolean>;
}

/** Where one look at each side shows a difference, each is looked at again until nothing new varies. */
export async function watchBothSides(
  workspace: Workspace,
  sides: Record<Side, Revision>,
  watches: Watch[],
  logDir: string,
): Promise<void> {
  await lookAlone(workspace, async () => {
    const change = await openSide(workspace, sides.change, 'change', logDir);
    for (const watch of watches) await watch.look(change, 'change');
    const base = await openSide(workspace, sides.base, 'base', logDir);
    const differing: Watch[] = [];
    for (const watch of watches) {
      await watch.look(base, 'base');
      if (await watch.differs()) differing.push(watch);
    }
    if (differing.length === 0) return;
    await lookAgain(differing, base, 'base');
    // The change is first and last, so a clock that moved between the sides has also moved between its own runs.
    await lookAgain(differing, await openSide(workspace, sides.change, 'change', logDir), 'change');
  });
}

/** Unless the sandbox gives each command its own ports, another run's server could answer in place of ours. */
export function lookAlone<Seen>(workspace: Workspace, run: () => Promise<Seen>): Promise<Seen> {
  if (workspace.isSandboxed && !workspace.project.settings.network.allow.includes('*')) return run();
  const never = (): boolean => false;
  const work = { run, runAgain: run, hasFailed: never, hasCollided: never, isMeantToFail: true };
  return trustingOnlyLoneFailures(workspace, work);
}

/** A base that does not build may be what the change mends. Whatever needs that build then fails there. */
export async function openSide(workspace: Workspace, revision: Revision, side: Side, logDir: string): Promise<Stage> {
  const log = path.join(logDir, `build-${side}.log`);
  const stage = await Stage.open(workspace, workspace.checkout('gates'), revision, log);
  if (stage.failure && (side === 'change' || stage.failure.name === 'setup')) {
    throw new Fault(
      `The ${side} could not be made ready for comparing. ${describeFailure(stage.failure)}`,
      'Run the same command again once that works; the work so far is kept.',
    );
  }
  await stage.distrust();
  return stage;
}

async function lookAgain(watches: Watch[], stage: Stage, side: Side): Promise<void> {
  for (const watch of watches) for (let looks = 1; looks < MOST_LOOKS && (await watch.look(stage, side)); ) looks += 1;
}
