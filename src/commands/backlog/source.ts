import { memoize } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import type { Forge, HostedForge, Issue, IssueSummary, Pull } from '../../forge/forge.ts';
import { findIssueFile, ISSUES_DIR, issueFiles, readIssueFile } from '../../forge/local/issues.ts';
import { UserGit } from '../../git/user-git.ts';
import { listArchives } from '../../report/catalog.ts';
import { fold } from '../../run/fold.ts';
import { closeParent, hostedSplits, isDone, isToDo, localSplits, type Split } from '../../run/issue/parts.ts';
import { isWatching, type RunState } from '../../run/state.ts';
import { readRunState } from '../../run/stored-state.ts';
import { Refusal } from '../../support/errors.ts';

/** What a backlog is made from. */
export interface Source {
  kind: Forge['kind'];
  /** Those that are not done. */
  issues: IssueSummary[];
  /** Those that have merged, and whose run was cut off before it had watched the base. */
  unwatched: Pick<IssueSummary, 'id' | 'title'>[];
  pulls: Pull[];
  /** The issues that were split into parts, by id. */
  splits: Map<string, Split>;
  stateOf: HostedForge['stateOf'];
  linksOf: Forge['linksOf'];
  /** Where it is written, if it is a local one. */
  fileOf(issue: IssueSummary): string | undefined;
  /** With its comments. */
  issue(id: string): Promise<Issue>;
  /** As this machine's journal has it. */
  runOf(id: string): RunState;
  /** Closes each parent whose last part was closed without us, and gives their ids. */
  closeDoneParents(): Promise<string[]>;
}

/** The project's local issues if it has any, and otherwise those of origin. */
export async function readSource(project: Project, signal: AbortSignal): Promise<Source> {
  if (issueFiles(project.root).length > 0) return localSource(project);
  const user = await UserGit.open(project);
  if (!user.originUrl) {
    throw new Refusal(
      'There are no local issues, and the repository has no remote named origin to ask.',
      `Write issues as ${ISSUES_DIR}/<number>-short-name.md, or add the remote.`,
    );
  }
  return hostedSource(project, await originForge(project, user, signal));
}

function localSource({ root, logsDir }: Project): Source {
  const read = (id: string): Issue => readIssueFile(findIssueFile(root, id) as string);
  const all = issueFiles(root).map(([id]) => read(id));
  const splits = localSplits(logsDir, all);
  const done = doneParents(splits);
  return {
    kind: 'local',
    issues: all.filter((issue) => isToDo(logsDir, issue) && !done.includes(issue)),
    unwatched: [],
    pulls: [],
    splits,
    stateOf: async (id) => (all.some((issue) => issue.id === id) ? 'closed' : undefined),
    linksOf: async () => ({ blockers: [], subIssues: [] }),
    fileOf: ({ url }) => url,
    issue: async (id) => read(id),
    runOf: (id) => runOn('local', logsDir, id),
    closeDoneParents: async () => [],
  };
}

async function hostedSource({ logsDir }: Project, forge: HostedForge): Promise<Source> {
  const [issues, pulls] = await Promise.all([forge.openIssues(), forge.openPulls()]);
  const splits = hostedSplits(issues);
  return {
    kind: forge.kind,
    issues,
    unwatched: listArchives(logsDir).flatMap(({ kind, id, shelved }) => {
      const state = kind === 'issue' && !shelved && /^\d+$/.test(id) ? runOn(forge.kind, logsDir, id) : undefined;
      return state?.opened && isWatching(state) ? state.opened.issue : [];
    }),
    pulls,
    splits,
    stateOf: forge.stateOf,
    linksOf: memoize(forge.linksOf),
    fileOf: () => undefined,
    issue: (id) => forge.issue(id),
    runOf: (id) => runOn(forge.kind, logsDir, id),
    async closeDoneParents() {
      const done = doneParents(splits);
      for (const parent of done) await closeParent(forge, parent);
      return done.map(({ id }) => id);
    },
  };
}

function doneParents(splits: Map<string, Split>): IssueSummary[] {
  return [...splits.values()].filter(isDone).map(({ parent }) => parent);
}

/** The archive may be that of another forge's issue with the same number. */
function runOn(kind: Forge['kind'], logsDir: string, id: string): RunState {
  const state = readRunState(logsDir, id);
  return state.opened?.forge === kind ? state : fold([]);
}
