import fs from 'node:fs';
import path from 'node:path';
import { labelOf, listArchives } from '../archive/catalog.ts';
import { JOURNALS } from '../archive/formats.ts';
import { createLogsDir } from '../archive/layout.ts';
import { readArchives } from '../archive/overview.ts';
import { renderDocument } from './document.tsx';

/** Writes `<logsDir>/report.html` and gives its path. With an issue's id, it holds only that issue's archives. */
export async function writeReport(logsDir: string, issueId?: string): Promise<string> {
  const entries = listArchives(logsDir).filter(
    (entry) => issueId === undefined || labelOf(entry) === issueId || (entry.kind === 'issue' && entry.id === issueId),
  );
  const readings = await readArchives(entries, JOURNALS);
  const file = path.join(logsDir, 'report.html');
  createLogsDir(logsDir);
  fs.writeFileSync(file, renderDocument(readings, { opensOnRun: issueId !== undefined && readings.length === 1 }));
  return file;
}
