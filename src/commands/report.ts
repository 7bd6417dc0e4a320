import { pathToFileURL } from 'node:url';
import { listArchives, shortNameOf } from '../report/catalog.ts';
import { writeReport } from '../report/report.ts';
import { chooseArchive } from './choose-archive.ts';
import { type Flags, projectFrom } from './context.ts';
import { print, printJson } from './terminal.ts';

export async function report(issue: string | undefined, flags: Flags): Promise<number> {
  const project = projectFrom(flags);
  const label = issue === undefined ? undefined : shortNameOf(chooseArchive(issue, project));
  const file = await writeReport(project.logsDir, label);
  const isEmpty = listArchives(project.logsDir).length === 0;
  if (flags.json) printJson({ report: file });
  else if (isEmpty) print(`Wrote ${file}, but there are no runs yet. Start one with \`autoresearch 21\`.`);
  else print(`Wrote the report. Open it in a browser:\n${pathToFileURL(file)}`);
  return 0;
}
