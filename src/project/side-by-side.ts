// The gates of several runs share one machine's ports, files and cores, so one can make another fail.
// Each holds a lock of its own while it runs, and takes it at a turnstile. To run alone is to keep the turnstile.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import prettyMs from 'pretty-ms';
import { deadlineIn } from '../support/clock.ts';
import { Fault } from '../support/errors.ts';
import { isLocked, lock, waitForLock } from '../support/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';

const PAUSE = 20;

export interface GateWork<Outcome> {
  run(): Promise<Outcome>;
  runAgain(): Promise<Outcome>;
  hasFailed(outcome: Outcome): boolean;
  /** Whether it failed for want of something that another repository's gates may hold. */
  hasCollided(outcome: Outcome): boolean;
  isMeantToFail: boolean;
}

/**
 * A failure beside other gates of this repository decides nothing: the work is done again, while those wait. Another
 * repository's gates are made to wait only after a collision.
 */
export async function trustingOnlyLoneFailures<Outcome>(
  workspace: Pick<Workspace, 'project' | 'signal'>,
  { run, runAgain, hasFailed, hasCollided, isMeantToFail }: GateWork<Outcome>,
): Promise<Outcome> {
  const { stateDir } = workspace.project;
  const repository = new Room(workspace, path.join(stateDir, '../.gates', path.basename(stateDir)));
  const machine = new Room(workspace, path.join(stateDir, '../.gates'));
  const onMachine = (work: () => Promise<Outcome>) => async (): Promise<Outcome> => {
    const { outcome, hadCompany } = await machine.besideOthers(work);
    return hadCompany && hasCollided(outcome) ? machine.alone(runAgain) : outcome;
  };
  if (isMeantToFail) return repository.alone(onMachine(run));
  const { outcome, hadCompany } = await repository.besideOthers(onMachine(run));
  return hadCompany && hasFailed(outcome) ? repository.alone(onMachine(runAgain)) : outcome;
}

/** The gates that take notice of each other. */
class Room {
  private readonly runningDir: string;
  private readonly turnstile: string;
  /** Names the last one to have started. */
  private readonly lastFile: string;

  constructor(
    private readonly workspace: Pick<Workspace, 'project' | 'signal'>,
    dir: string,
  ) {
    this.runningDir = path.join(dir, 'running');
    this.turnstile = path.join(dir, 'turnstile');
    this.lastFile = path.join(dir, 'last');
  }

  async besideOthers<Outcome>(work: () => Promise<Outcome>): Promise<{ outcome: Outcome; hadCompany: boolean }> {
    const id = randomUUID();
    const enter = async (): Promise<{ wasBusy: boolean } & Disposable> => {
      using _ = await this.waitFor((signal) => waitForLock(this.turnstile, signal));
      const wasBusy = this.isBusy();
      fs.writeFileSync(this.lastFile, id);
      return Object.assign(lock(path.join(this.runningDir, id)) as Disposable, { wasBusy });
    };
    using place = await enter();
    const outcome = await work();
    return { outcome, hadCompany: place.wasBusy || fs.readFileSync(this.lastFile, 'utf8') !== id };
  }

  async alone<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    using _ = await this.waitFor((signal) => waitForLock(this.turnstile, signal));
    await this.waitFor(async (signal) => {
      while (this.isBusy()) await sleep(PAUSE, undefined, { signal });
    });
    return await work();
  }

  /** Only at the turnstile. It clears away the locks of those that have ended. */
  private isBusy(): boolean {
    fs.mkdirSync(this.runningDir, { recursive: true });
    const files = fs.readdirSync(this.runningDir).map((name) => path.join(this.runningDir, name));
    const ended = files.filter((file) => !isLocked(file));
    for (const file of ended) fs.rmSync(file);
    return ended.length < files.length;
  }

  private async waitFor<Value>(wait: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const { project, signal } = this.workspace;
    const limit = project.settings.budget.time;
    const deadline = deadlineIn(limit);
    try {
      return await wait(AbortSignal.any([signal, deadline]));
    } catch (error) {
      if (signal.aborted || !deadline.aborted) throw error;
      throw new Fault(
        `Another run's gates have kept ours waiting for ${prettyMs(limit)}.`,
        'Resume or end that run, which may be suspended, and run the same command again; the work so far is kept.',
      );
    }
  }
}
