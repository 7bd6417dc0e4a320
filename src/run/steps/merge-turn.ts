import path from 'node:path';
import prettyMs from 'pretty-ms';
import { waitInLine } from '../../support/queue.ts';
import type { Run } from '../run.ts';

/** A holder that is alive says so every second, unless the machine is very busy. */
const LEAST_PATIENCE = 10_000;

/** Runs on one project merge one at a time, so that each is tested on the base that the last one left. */
export class MergeTurn implements Disposable {
  private held: Disposable | undefined;

  constructor(private readonly run: Run) {}

  async take(): Promise<{ ok: true; hasWaited: boolean } | { ok: false; reason: string }> {
    if (this.held) return { ok: true, hasWaited: false };
    const { workspace, settings, issue, record } = this.run;
    const patience = Math.max(settings.timeouts.checks, LEAST_PATIENCE);
    const turn = await waitInLine(path.join(workspace.project.stateDir, 'merge.lock'), {
      name: `the run of issue ${issue.id}`,
      patience,
      limit: Math.max(settings.budget.time, patience),
      signal: workspace.signal,
      onWait: (holder) => record({ type: 'waiting', what: `${holder} to finish its merge` }),
    });
    this.held = turn.held;
    if (turn.held) return { ok: true, hasWaited: turn.hasWaited };
    const limits = `One that shows no sign of life gets ${prettyMs(patience)} (timeouts.checks), and any other budget.time.`;
    return {
      ok: false,
      reason: `The turn to merge did not come: ${turn.holder} still has it. ${limits} Resume or end that run, and run again.`,
    };
  }

  [Symbol.dispose](): void {
    this.held?.[Symbol.dispose]();
  }
}
