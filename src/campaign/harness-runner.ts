// Runs the harness, in two checkouts that no agent is given: one for the best commit and one for the candidate.
// A constant difference between them would pass for a gain. So the second starts as a copy of the first, and each is
// moved to one and the same path for as long as it is set up, built or measured.

import fs from 'node:fs';
import path from 'node:path';
import prettyMs from 'pretty-ms';
import { Output } from '../exec/output.ts';
import type { Revision } from '../git/change.ts';
import type { Checkout } from '../git/checkout.ts';
import { describeFailure } from '../project/gate-result.ts';
import { Stage } from '../project/stage.ts';
import { layerOf } from '../sandbox/caches.ts';
import { timeAwake } from '../support/clock.ts';
import { removeTree } from '../support/remove.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Side } from './metric/compare.ts';
import { MetricReader, type Reading, type Wanted } from './metric/reader.ts';

/** The harness gave no number to believe. The message's first line stands alone. */
export class Crash extends Error {}

/** A command that prints the metric. */
export interface Harness {
  role: 'harness' | 'holdout';
  command: string;
  wanted: Wanted;
}

interface Sides {
  revisions: Record<Side, Revision>;
  logDir: string;
}

/** Serves one comparison. Each side is built once, and put back to that state before each run. */
export class HarnessRunner {
  runs = 0;
  /** How long the last run took, in milliseconds. */
  duration = 0;
  private readonly built = new Map<Side, Stage>();

  constructor(
    private readonly workspace: Workspace,
    private readonly sides: Sides,
  ) {}

  async read(side: Side, harness: Harness): Promise<Reading> {
    const place = path.join(this.workspace.dir, 'rig');
    const [parked, other] = [`${place}-${side}`, `${place}-${side === 'best' ? 'candidate' : 'best'}`];
    // Whatever a killed run left there is in no known state.
    removeTree(place);
    if (fs.existsSync(parked)) fs.renameSync(parked, place);
    else if (fs.existsSync(other))
      fs.cpSync(other, place, {
        recursive: true,
        verbatimSymlinks: true,
        preserveTimestamps: true,
        filter: (file) => path.dirname(file) !== layerOf(path.join(other, 'harness')),
      });
    fs.mkdirSync(place, { recursive: true });
    try {
      const checkout = this.workspace.checkout('rig/harness');
      const built = this.built.get(side);
      if (built) await built.restore();
      else this.built.set(side, await this.build(checkout, side));
      return await this.run(checkout, side, harness);
    } finally {
      fs.renameSync(place, parked);
    }
  }

  private async build(checkout: Checkout, side: Side): Promise<Stage> {
    const { revisions, logDir } = this.sides;
    const stage = await Stage.open(this.workspace, checkout, revisions[side], path.join(logDir, `build-${side}.log`));
    if (stage.failure) throw new Crash(describeFailure(stage.failure));
    return stage;
  }

  private async run(checkout: Checkout, side: Side, { role, command, wanted }: Harness): Promise<Reading> {
    const { logDir } = this.sides;
    const { workspace } = this;
    const { harnessTimeout } = workspace.project.settings.optimize;
    using output = new Output(path.join(logDir, `${role}-${side}.log`));
    const reader = new MetricReader(wanted);
    const from = (stream: 'stdout' | 'stderr') => (lines: string) => {
      output.write(lines);
      reader.write(lines, stream);
    };
    const started = timeAwake();
    const ran = await workspace.shell(checkout, command, harnessTimeout, from('stdout'), from('stderr'));
    const { code, timedOut } = ran;
    this.duration = timeAwake() - started;
    this.runs += 1;
    const crash = (problem: string): Crash =>
      new Crash(
        [`The ${role} ${problem}.`, ...workspace.sandboxCauses(ran, output.failingPart()), output.failingPart()]
          .join('\n')
          .trim(),
      );
    if (timedOut) throw crash(`timed out after ${prettyMs(harnessTimeout)} (optimize.harnessTimeout)`);
    if (code !== 0) throw crash(code === undefined ? 'was killed by a signal' : `exited with ${code}`);
    const reading = reader.read();
    if ('problem' in reading) throw crash(reading.problem);
    return reading;
  }
}
