// Reads what the code in config/runners wrote from inside the runners: a file for each process, a record on each line.

import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { LoadFailure, TestReport } from '../../toolchains/results/test-case.ts';

const recordSchema = z.object({
  runner: z.string(),
  suite: z.string(),
  name: z.string(),
  file: z.string().optional(),
  /** What has `begun` is unfinished until a record with the same id follows. `dropped` ends it with no result. */
  status: z.enum(['begun', 'dropped', 'passed', 'failed', 'skipped', 'unloadable']),
  id: z.string().optional(),
  /** The id of its group or file, which is not to blame for as long as this is unfinished. */
  within: z.string().optional(),
  /** If it stays unfinished, it could not load. */
  isLoading: z.boolean().optional(),
  message: z.string().optional(),
});
type RunnerLine = z.infer<typeof recordSchema>;

export async function readRecords(recordsDir: string): Promise<TestReport> {
  const report: TestReport = { tests: [], loadFailures: [] };
  let place: Omit<LoadFailure, 'message'> = { runner: '', suite: '' };
  const add = ({ runner, suite, name, file, status, isLoading, message = '' }: RunnerLine): void => {
    // Each record brings its own copies of these strings, and one is enough.
    if (runner !== place.runner || suite !== place.suite || file !== place.file)
      place = file ? { runner, suite, file } : { runner, suite };
    if (status === 'unloadable' || isLoading) report.loadFailures.push({ ...place, message });
    else if (status === 'begun') report.tests.push({ ...place, name, status: 'failed', message, unfinished: true });
    else if (status === 'failed') report.tests.push({ ...place, name, status, message });
    else if (status !== 'dropped') report.tests.push({ name, status, ...place });
  };
  // The command may have removed the folder, or left anything in it.
  const entries = await fs.promises.readdir(recordsDir, { withFileTypes: true }).catch(() => []);
  for (const name of entries.flatMap((entry) => (entry.isFile() ? entry.name : [])).sort()) {
    const begun = new Map<string | undefined, RunnerLine>();
    const lines = createInterface({ input: fs.createReadStream(path.join(recordsDir, name)) });
    lines.on('line', (line) => {
      const record = parse(line);
      if (record?.status === 'begun') begun.set(record.id, record);
      else if (record) {
        if (record.id) begun.delete(record.id);
        add(record);
      }
    });
    await once(lines, 'close');
    const groups = new Set([...begun.values()].map(({ within }) => within));
    for (const [id, record] of begun) if (!id || !groups.has(id)) add(record);
  }
  return report;
}

function parse(line: string): RunnerLine | undefined {
  try {
    return recordSchema.parse(JSON.parse(line));
  } catch {
    // Its process was killed in the middle of the line.
    return undefined;
  }
}
