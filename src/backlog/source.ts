import { attempt } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { originForge } from '../forge/choose.ts';
import type { Forge, HostedForge, IssueSummary, Pull } from '../forge/forge.ts';
import { findIssueFile, ISSUES_DIR, issueFiles, readIssueFile } from '../forge/local-issues.ts';
import { UserGit } from '../git/user-git.ts';
import { journalFile, runDir } from '../journal/layout.ts';
import { readJournal } from '../journal/lines.ts';
import { RUN_JOURNAL } from '../pipeline/journal.ts';
import { fold } from '../pipeline/state.ts';
import { Refusal } from '../support/errors.ts';

/** What a backlog is made from. */
export interface Source {
  kind: Forge['kind'];
  issues: IssueSummary[];
  pulls: Pull[];
  stateOf: HostedForge['stateOf'];
  wasMerged(id: string): boolean;
}

/** The project's local issues if it has any, and otherwise those of origin. */
export async function readSource(project: Project, signal: AbortSignal): Promise<Source> {
  const wasMerged = (id: string): boolean => journalSaysMerged(project.logsDir, id);
  const ids = issueFiles(project.root).map(([id]) => id);
  if (ids.length > 0) {
    const all = ids.map((id) => readIssueFile(findIssueFile(project.root, id) as string));
    // We never edit an issue's file, so only its journal can say that it is done.
    const issues = all.filter(({ id, open }) => open && !wasMerged(id));
    const stateOf: Source['stateOf'] = async (id) => (ids.includes(id) ? 'closed' : undefined);
    return { kind: 'local', issues, pulls: [], stateOf, wasMerged };
  }
  const user = await UserGit.open(project);
  if (!user.originUrl) {
    throw new Refusal(
      'There are no local issues, and the repository has no remote named origin to ask.',
      `Write issues as ${ISSUES_DIR}/<number>-short-name.md, or add the remote.`,
    );
  }
  const forge = await originForge(project, user, signal);
  const [issues, pulls] = await Promise.all([forge.openIssues(), forge.openPulls()]);
  return { kind: forge.kind, issues, pulls, stateOf: forge.stateOf, wasMerged };
}

function journalSaysMerged(logsDir: string, id: string): boolean {
  // A damaged journal stops its own run, with the remedy, and no other.
  const [, state] = attempt(() => fold(readJournal(journalFile(runDir(logsDir, id)), RUN_JOURNAL)));
  return state?.ending?.outcome === 'merged';
}
