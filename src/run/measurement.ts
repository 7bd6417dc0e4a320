// A review or a moved base may change a ready-made change, so its gain is measured on the very commit that is to merge.
import path from 'node:path';
import { saveRecord } from '../journal/layout.ts';
import type { OkOrReason } from '../support/errors.ts';
import { readTextIfAny, short } from '../support/text.ts';
import { positionOf, type Run } from './run.ts';

type Archived = Pick<Run, 'state'> & { journal: { dir: string } };

/** Work on an issue claims no gain, and has nothing to measure. */
export async function measureReadyChange(run: Run): Promise<OkOrReason> {
  const { readyChange } = run.options;
  if (!readyChange?.measure) return { ok: true };
  const { base, work: commit } = positionOf(run);
  await run.record({ type: 'waiting', what: 'the harness on the code that is to merge' });
  const measured = await readyChange.measure(run, { base, commit }, path.dirname(fileOf(run)));
  saveRecord(fileOf(run), measured.ok ? measured.lines.join('\n') : '');
  return measured;
}

/** What was measured on the work as it stands, a sentence to a line. Empty for work that was not measured. */
export function measurementOf(run: Archived): string[] {
  return (readTextIfAny(fileOf(run)) ?? '').split('\n').filter(Boolean);
}

function fileOf({ journal, state }: Archived): string {
  return path.join(journal.dir, `measured-${short(state.position?.work ?? '')}`, 'measurement.txt');
}
