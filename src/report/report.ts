import fs from 'node:fs';
import path from 'node:path';
import { createLogsDir } from '../journal/layout.ts';
import { listArchives, shortNameOf } from './catalog.ts';
import { renderDocument } from './document.tsx';
import { readArchives } from './overview.ts';

/** Writes `report.html`, or `report-21.html` for one issue's archives, and gives its path. */
export async function writeReport(logsDir: string, issueId?: string): Promise<string> {
  const entries = listArchives(logsDir).filter(
    (entry) =>
      issueId === undefined || shortNameOf(entry) === issueId || (entry.kind === 'issue' && entry.id === issueId),
  );
  const archives = readArchives(entries);
  const file = path.join(logsDir, issueId === undefined ? 'report.html' : `report-${issueId}.html`);
  createLogsDir(logsDir);
  fs.writeFileSync(file, renderDocument(archives, { opensOnRun: issueId !== undefined && archives.length === 1 }));
  return file;
}
