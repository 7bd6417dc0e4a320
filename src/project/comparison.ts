// One program, run on the base and on the change, and what it shows.
import path from 'node:path';
import { sumBy } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import { type Difference, differencesBetween, SteadyOutput } from '../comparison/steady-output.ts';
import { linesOf } from '../comparison/traces.ts';
import { saveRecord } from '../journal/layout.ts';
import { mask } from '../support/mask.ts';
import { clip } from '../support/text.ts';
import type { Side, Watch } from './both-sides.ts';
import type { Stage } from './stage.ts';

/** In characters, for both streams together. */
const MOST_OUTPUT = 10_000_000;
const LONGEST_ERROR = 4000;
const STREAMS = ['stdout', 'stderr'] as const;

type Stream = (typeof STREAMS)[number];

export interface Program {
  run: string;
  /** What it needs besides the project's own files. */
  files?: Record<string, string>;
  timeout: number;
}

export type Compared =
  | { cannotRun: string }
  | {
      differences: Difference[];
      /** How many lines the base printed, and how many of them were not the same in every run. */
      lines: number;
      varying: number;
      /** How it ended on the base, unless that was with exit code 0. */
      ending?: string | undefined;
    };

const SUCCESS = 'exit code 0';

export class Comparison implements Watch {
  private readonly seen = { base: nothingSeen(), change: nothingSeen() };
  private cannotRun: string | undefined;

  constructor(
    private readonly program: Program,
    private readonly logDir: string,
  ) {}

  async look(stage: Stage, side: Side): Promise<boolean> {
    const { output, ending, isCutOff, causes } = await runOn(stage, this.program);
    const seen = this.seen[side];
    if (seen.endings.size === 0) {
      for (const stream of STREAMS)
        if (output[stream]) saveRecord(path.join(this.logDir, `${side}-${stream}.log`), output[stream]);
      const onlyFailed = ending !== SUCCESS && output.stdout === '' && output.stderr !== '';
      if (side === 'base' && (isCutOff || onlyFailed))
        this.cannotRun = [`It ended with ${ending}.`, ...causes, clip(output.stderr, LONGEST_ERROR)].join('\n').trim();
    }
    const hadEnded = seen.endings.has(ending);
    seen.endings.add(ending);
    // A run that failed by chance would make all that the others printed look occasional.
    if (!hadEnded && seen.endings.size > 1) return !isCutOff;
    if (ending !== [...seen.endings][0] || (isCutOff && hadEnded)) return false;
    const news = [];
    for (const stream of STREAMS) news.push(await seen[stream].add(linesOf(output[stream], stream)));
    return news.includes(true);
  }

  async differs(): Promise<boolean> {
    const result = await this.result();
    return 'differences' in result && result.differences.length > 0;
  }

  async result(): Promise<Compared> {
    if (this.cannotRun) return { cannotRun: this.cannotRun };
    const { base, change } = this.seen;
    const [ending] = base.endings;
    const newEndings = [...change.endings].filter((one) => !base.endings.has(one));
    const byStream = await Promise.all(STREAMS.map((stream) => differencesBetween(base[stream], change[stream])));
    return {
      differences: [
        ...byStream.flat(),
        ...newEndings.map((after) => ({ before: `(ends with ${ending})`, after: `(ends with ${after})` })),
      ],
      lines: sumBy(STREAMS, (stream) => base[stream].lines.length),
      varying: sumBy(STREAMS, (stream) => Math.max(base[stream].varying, change[stream].varying)),
      ending: ending === SUCCESS ? undefined : ending,
    };
  }
}

function nothingSeen(): Record<Stream, SteadyOutput> & { endings: Set<string> } {
  return { stdout: new SteadyOutput(), stderr: new SteadyOutput(), endings: new Set() };
}

async function runOn(
  stage: Stage,
  { run, files, timeout }: Program,
): Promise<{ output: Record<Stream, string>; ending: string; isCutOff: boolean; causes: string[] }> {
  const { workspace, checkout } = stage;
  await stage.restore(files);
  const output = { stdout: '', stderr: '' };
  const enough = new AbortController();
  const from = (stream: Stream) => (lines: string) => {
    if (output.stdout.length + output.stderr.length + lines.length > MOST_OUTPUT) enough.abort();
    if (!enough.signal.aborted) output[stream] += mask(lines).replaceAll(checkout.dir, '/project');
  };
  const ran = await workspace.shell(checkout, run, timeout, from('stdout'), from('stderr'), { until: enough.signal });
  const cutOff = enough.signal.aborted
    ? `more than ${MOST_OUTPUT / 1e6} MB of output`
    : ran.timedOut && `a timeout after ${prettyMs(timeout)}`;
  const ending = cutOff || (ran.code === undefined ? 'a signal' : `exit code ${ran.code}`);
  return { output, ending, isCutOff: Boolean(cutOff), causes: workspace.sandboxCauses(ran, output.stderr) };
}
