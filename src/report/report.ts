import fs from 'node:fs';
import path from 'node:path';
import { createLogsDir } from '../journal/layout.ts';
import { labelOf, listArchives } from './catalog.ts';
import { renderDocument } from './document.tsx';
import { readArchives } from './overview.ts';

/** Writes `<logsDir>/report.html` and gives its path. With an issue's id, it holds only that issue's archives. */
export async function writeReport(logsDir: string, issueId?: string): Promise<string> {
  const entries = listArchives(logsDir).filter(
    (entry) => issueId === undefined || labelOf(entry) === issueId || (entry.kind === 'issue' && entry.id === issueId),
  );
  const archives = readArchives(entries);
  const file = path.join(logsDir, 'report.html');
  createLogsDir(logsDir);
  fs.writeFileSync(file, renderDocument(archives, { opensOnRun: issueId !== undefined && archives.length === 1 }));
  return file;
}
