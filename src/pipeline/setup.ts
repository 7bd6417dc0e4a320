// Phase 1: everything that can be known to fail is found here, before a turn is paid for.
import { askThroughAcpx } from '../agents/acpx.ts';
import { Budget } from '../agents/budget.ts';
import { agentsInUse } from '../agents/profiles.ts';
import type { Archive } from '../archive/archive.ts';
import { RUN_JOURNAL } from '../archive/events.ts';
import { readRules } from '../config/rules.ts';
import { originForge } from '../forge/choose.ts';
import type { Forge, Issue, Repository } from '../forge/forge.ts';
import { LocalForge } from '../forge/local.ts';
import { examiner } from '../workspace/examiner.ts';
import { Sandbox } from '../workspace/sandbox.ts';
import { UserGit } from '../workspace/user-git.ts';
import { Workspace } from '../workspace/workspace.ts';
import { issueText, withoutInvisibles } from './issue-text.ts';
import { checkIssue, mergeObstacle } from './preflight.ts';
import { branchOf, type Run, type RunOptions, workspaceOf } from './run.ts';

export async function setUp(options: RunOptions, archive: Archive): Promise<Run> {
  const { project, target, signal } = options;
  const { settings } = project;
  const rules = readRules(project.root, agentsInUse(settings));
  const [user, { sandbox, unavailable }] = await Promise.all([UserGit.open(project), Sandbox.open(project)]);
  const forge = await chooseForge(options, archive, user);
  const repository = await forge.inspect();
  const obstacle = mergeObstacle(settings, forge, repository);
  const issue = options.issue ?? (await forge.issue(target.id));
  await checkIssue(issue, forge, options, archive.state);

  await openJournal(options, archive, forge, repository, issue);
  const brief = issueText(issue);
  for (const text of [unavailable, obstacle, ...brief.caveats]) if (text) await archive.record({ type: 'noted', text });

  const name = workspaceOf(target.id);
  const workspace = await Workspace.open({ name, project, user, sandbox, signal, remote: () => forge.remote() });
  const budget = options.budget ?? new Budget(settings.budget);
  budget.spending.push(...archive.state.spending);
  return {
    ...{ options, settings, rules, forge, repository, issue, brief, archive, workspace, budget },
    ...examiner(workspace.store, { ...settings, secrets: rules.secrets }),
    branch: branchOf(target.id),
    state: archive.state,
    ask: options.ask ?? askThroughAcpx,
    record: (event) => archive.record(event),
    onActivity: options.onActivity ?? (() => {}),
  };
}

async function openJournal(
  { project, target, restart }: RunOptions,
  archive: Archive,
  forge: Forge,
  { baseBranch }: Repository,
  issue: Issue,
): Promise<void> {
  const { replaceable } = archive.state;
  if (restart) {
    await Workspace.remove(project, workspaceOf(target.id));
    archive.restart();
  }
  await archive.record({
    type: 'opened',
    format: RUN_JOURNAL.version,
    issue: { id: issue.id, title: withoutInvisibles(issue.title), url: issue.url },
    forge: forge.kind,
    baseBranch,
    branch: branchOf(target.id),
    threshold: project.settings.threshold,
  });
  if (restart) await archive.record({ type: 'inherited', commits: replaceable });
}

async function chooseForge(
  { project, target, signal, restart }: RunOptions,
  archive: Archive,
  user: UserGit,
): Promise<Forge> {
  const onWait = (what: string): void => {
    // A courtesy; if the journal cannot be written, the next step reports that.
    if (archive.isOpened) archive.record({ type: 'waiting', what }).catch(() => {});
  };
  if (!target.file) return originForge(project, user, signal, onWait);
  const resumed = !restart && archive.state.spending.length > 0;
  return new LocalForge(user, {
    file: target.file,
    baseBranch: resumed ? archive.state.opened?.baseBranch : undefined,
  });
}
