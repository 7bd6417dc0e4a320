// Phase 1: everything that can be known to fail is found here, before a turn is paid for.
import path from 'node:path';
import { askThroughAcpx } from '../agents/acpx.ts';
import { Budget } from '../agents/budget.ts';
import { agentsInUse } from '../agents/profiles.ts';
import type { Archive } from '../archive/archive.ts';
import { type Ending, RUN_JOURNAL } from '../archive/events.ts';
import { requireTestCommand } from '../config/detect.ts';
import { readRules } from '../config/rules.ts';
import { originForge } from '../forge/choose.ts';
import type { Forge, Issue } from '../forge/forge.ts';
import { LocalForge } from '../forge/local.ts';
import { Refusal } from '../support/errors.ts';
import { examiner } from '../workspace/examiner.ts';
import { runBaseline } from '../workspace/gates.ts';
import { Sandbox } from '../workspace/sandbox.ts';
import { UserGit } from '../workspace/user-git.ts';
import { Workspace } from '../workspace/workspace.ts';
import { adoptBranch, catchUp, takeMaintainerFeedback, takeProposal } from './branch.ts';
import { issueText, withoutInvisibles } from './issue-text.ts';
import { branchOf, type Run, type RunOptions } from './run.ts';

export async function setUp(options: RunOptions, archive: Archive): Promise<Run> {
  const { project, target, signal } = options;
  const { settings } = project;
  const name = `issue-${target.id}`;
  const branch = branchOf(target.id);
  const rules = readRules(project.root, agentsInUse(settings));
  const [user, { sandbox, unavailable }] = await Promise.all([UserGit.open(project), Sandbox.open(project)]);
  const forge = await chooseForge(options, archive, user);
  const repository = await forge.inspect();
  const issue = options.issue ?? (await forge.issue(target.id));
  await checkIssue(issue, forge, options, archive);

  const replaceable = archive.state.replaceable;
  if (options.restart) {
    await Workspace.remove(project, name);
    archive.restart();
  }
  const { baseBranch } = repository;
  const summary = { id: issue.id, title: withoutInvisibles(issue.title), url: issue.url };
  await archive.record({
    type: 'opened',
    format: RUN_JOURNAL.version,
    issue: summary,
    forge: forge.kind,
    baseBranch,
    branch,
    threshold: settings.threshold,
  });
  if (options.restart) await archive.record({ type: 'inherited', commits: replaceable });
  const review =
    repository.reviewRequired &&
    `${baseBranch} requires a person's review, so the run will end with an open pull request.`;
  const brief = issueText(issue);
  for (const text of [unavailable, review, ...brief.caveats]) if (text) await archive.record({ type: 'noted', text });

  const workspace = await Workspace.open({ name, project, user, sandbox, signal, remote: () => forge.remote() });
  const budget = options.budget ?? new Budget(settings.budget);
  budget.spending.push(...archive.state.spending);
  return {
    ...{ options, settings, rules, forge, repository, issue, branch, archive, workspace, budget },
    ...examiner(workspace.store, { ...settings, secrets: rules.secrets }),
    brief,
    state: archive.state,
    ask: options.ask ?? askThroughAcpx,
    record: (event) => archive.record(event),
    onActivity: options.onActivity ?? (() => {}),
  };
}

/** Finds out where the work stands: new, under way here, pushed from elsewhere, or merged already. */
export async function findStartingPoint(run: Run): Promise<Ending | undefined> {
  const { state, workspace, forge } = run;
  const pull = await forge.findPull(run.branch);
  const isOurs = pull && (state.pull?.number === pull.number || state.position?.work === pull.head);
  if (pull?.state === 'merged' && (isOurs || !run.issue.open) && !run.options.restart && !state.mergeCommit) {
    await run.record({ type: 'merged', commit: pull.mergeCommit ?? pull.head });
  }
  if (state.mergeCommit) return undefined;

  const base = await workspace.origin.fetch(run.repository.baseBranch);
  if (forge.kind !== 'local') await workspace.origin.provePush(base, run.branch);
  await workspace.findCommands(base);
  requireTestCommand(workspace.commands);
  await proveSigning(run, base);
  if (state.rounds.length === 0) {
    await run.record({ type: 'waiting', what: 'the gates on the base' });
    await run.record({
      type: 'baselined',
      ...(await runBaseline(workspace, base, path.join(run.archive.dir, 'baseline'))),
    });
  }
  await catchUp(run, base);
  const obstacle = await adoptBranch(run, pull);
  if (!obstacle && pull?.state === 'open') await takeMaintainerFeedback(run, pull);
  if (!obstacle && state.rounds.length === 0) await takeProposal(run);
  return obstacle;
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
  if (project.settings.checks === 'required') {
    throw new Refusal(
      'The setting checks is required, but a local issue has no forge to run any.',
      'Set checks: auto.',
    );
  }
  const resumed = !restart && archive.state.spending.length > 0;
  return new LocalForge(user, {
    file: target.file,
    baseBranch: resumed ? archive.state.opened?.baseBranch : undefined,
  });
}

async function checkIssue(
  issue: Issue,
  forge: Forge,
  { target, restart }: RunOptions,
  { state }: Archive,
): Promise<void> {
  const place = (url: string): string => url.toLowerCase().split('/').slice(-4).join('/');
  if (target.url && place(target.url) !== place(issue.url)) {
    throw new Refusal(
      `${target.url} is not in this project's repository.`,
      'Run in a clone of that repository, or name one with --project DIR.',
    );
  }
  if (!restart && state.spending.length > 0 && state.opened?.forge !== forge.kind) {
    throw new Refusal(
      `The archive of issue ${issue.id} is for ${state.opened?.issue.url}, not ${issue.url}.`,
      'Run with --restart; the old archive is kept.',
    );
  }
  // Our own merge closes the issue, and the run may have been cut off just after it.
  if (issue.open || (!restart && (state.mergeCommit || (await forge.findPull(branchOf(issue.id)))?.state === 'merged')))
    return;
  throw new Refusal(`Issue ${issue.id} is closed.`, 'Reopen it, or choose an open issue.');
}

async function proveSigning({ workspace: { store } }: Run, base: string): Promise<void> {
  if (store.user.signing.length === 0) return;
  await store.commit(`${base}^{tree}`, [], 'Signing test').catch((error: Error) => {
    throw new Refusal(
      `commit.gpgsign is on, but ${error.message}`,
      'Unlock the key in an agent, so that signing asks no questions.',
    );
  });
}
