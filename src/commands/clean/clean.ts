import { attempt, sumBy } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import { isLive, shortNameOf } from '../../report/catalog.ts';
import { Refusal } from '../../support/errors.ts';
import { paragraphs } from '../../support/markdown.ts';
import { section } from '../../support/text.ts';
import { chooseArchive } from '../choose-archive.ts';
import { EXIT_CODES, type Flags, interruption, projectFrom } from '../context.ts';
import { print, printJson } from '../terminal.ts';
import type { Saved } from './rescue.ts';
import { type Cleaned, cleanAll, dismiss, hasWorkspace } from './sweep.ts';

const HEADINGS: [Cleaned['result'], string][] = [
  ['removed', 'Cleaned up'],
  ['kept', 'Kept'],
  ['failed', 'Failed'],
];

export async function clean(issue: string | undefined, flags: Flags): Promise<number> {
  const project = projectFrom(flags);
  const signal = interruption();
  const cleaning = issue === undefined ? cleanAll(project, signal) : dismiss(project, choose(issue, project), signal);
  const results = await cleaning.catch((error) => (signal.aborted ? [] : Promise.reject(error)));

  const freedBytes = sumBy(results, (result) => result.freedBytes);
  if (flags.json)
    printJson({ freedBytes, runs: results.map(({ name, ...rest }) => ({ run: shortNameOf({ name }), ...rest })) });
  else if (results.length > 0) print(describeAll(results, freedBytes));
  else if (!signal.aborted) print('Nothing to clean.');
  if (signal.aborted) return EXIT_CODES.interrupted;
  return results.some(({ result }) => result === 'failed') ? 1 : 0;
}

function choose(argument: string, project: Project): string {
  const [error, entry] = attempt(() => chooseArchive(argument, project));
  if (!entry) {
    // A workspace outlives an archive that somebody deleted.
    const orphan = [`issue-${argument}`, `optimize-${argument.replace(/^optimize-/, '')}`].find((name) =>
      hasWorkspace(project, name),
    );
    if (orphan) return orphan;
    throw error;
  }
  const label = shortNameOf(entry);
  if (entry.shelved)
    throw new Refusal(`${label} was set aside, and has no workspace.`, `For the current run, name ${entry.id}.`);
  if (isLive(entry)) throw new Refusal(`${label} is running.`, `Run \`autoresearch stop ${label}\` first.`);
  return entry.name;
}

function describeAll(results: Cleaned[], freedBytes: number): string {
  const sections = HEADINGS.map(([wanted, heading]) =>
    section(heading, results.filter(({ result }) => result === wanted).map(describe)),
  );
  const mayDismiss = results.some(({ result }) => result === 'kept');
  const hint = mayDismiss ? ' `autoresearch clean <run>` gives up one that is not over.' : '';
  return paragraphs(...sections, `Freed ${formatBytes(freedBytes)}.${hint}`).trimEnd();
}

function describe({ name, reason, freedBytes, saved }: Cleaned): string {
  const size = freedBytes > 0 ? ` (${formatBytes(freedBytes)})` : '';
  return [`${shortNameOf({ name })}${size}: ${reason}`, ...saved.map(describeSaved)]
    .join('\n')
    .replaceAll('\n', '\n  ');
}

function describeSaved({ as, place }: Saved): string {
  if (as === 'branch') return `Its commits were nowhere else, and are now on the branch ${place}.`;
  return `Commits that have not passed the guards may hold a secret, so they are saved outside the repository: ${place}`;
}

function formatBytes(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ['gigabyte', 1e9] : bytes >= 1e6 ? ['megabyte', 1e6] : ['kilobyte', 1e3];
  return (bytes / size).toLocaleString('en', { style: 'unit', unit, maximumFractionDigits: 1 });
}
