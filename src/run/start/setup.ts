// Opens a run: its forge, issue, branch, base and session.

import { requireAgents, selfReviews } from '../../agents/profiles.ts';
import { originForge } from '../../forge/choose.ts';
import type { Forge } from '../../forge/forge.ts';
import { LocalForge } from '../../forge/local/local.ts';
import { UserGit } from '../../git/user-git.ts';
import { issueFile, saveRecord } from '../../journal/layout.ts';
import { openSession, readSurroundings, startAfresh } from '../../session/session.ts';
import { Fault, Refusal } from '../../support/errors.ts';
import { withoutInvisibles } from '../../support/text.ts';
import { refuseParent } from '../issue/parts.ts';
import { issueDigestOf } from '../issue/question.ts';
import { issueText } from '../issue/text.ts';
import { RUN_JOURNAL, type RunJournal } from '../journal.ts';
import type { Run, RunOptions } from '../run.ts';
import type { RunState } from '../state.ts';
import { checkIssue } from './issue-checks.ts';
import { chooseBranch, presumedBase, settleBase } from './route.ts';

export async function setUp(options: RunOptions, journal: RunJournal): Promise<Run> {
  const { project, target, restart } = options;
  requireAgents(project);
  const surroundings = await readSurroundings(project);
  const { user } = surroundings;
  const forge = await chooseForge(options, journal, user);
  const presumed = await forge.inspect(presumedBase(options, journal));
  const issue = options.issue ?? (await forge.issue(target.id));
  const branch = await chooseBranch(options, { forge, user }, target.id, journal.state.opened?.branch);
  await checkIssue(issue, { forge, branch, baseBranch: presumed.baseBranch }, options, journal);
  const repository = await settleBase(options, journal, { forge, branch, presumed });
  if (options.accept && !journal.state.opened)
    throw new Refusal(
      `Issue ${issue.id} has not been run here, so there is nothing to accept.`,
      'Run it without --accept. On another machine, approve the pull request instead.',
    );
  if (!journal.state.mergeCommit) await refuseParent(project, forge, issue);

  const { replaceable } = journal.state;
  if (restart) await startAfresh(project, journal);
  await journal.record({
    type: 'opened',
    format: RUN_JOURNAL.version,
    issue: { id: issue.id, title: withoutInvisibles(issue.title), url: issue.url },
    forge: forge.kind,
    baseBranch: repository.baseBranch,
    branch,
    threshold: project.settings.threshold,
    weights: project.settings.weights,
    issueDigest: issueDigestOf(issue),
    earlierRounds: options.earlierRounds,
    withoutSandbox: surroundings.sandbox.name === undefined,
  });
  if (restart)
    await journal.record({
      type: 'inherited',
      commits: replaceable,
      closedPull: await closedPullOf(forge, branch, repository.baseBranch),
    });

  const brief = issueText(issue);
  saveRecord(issueFile(journal.dir), brief.text);
  for (const text of [...surroundings.notes, ...selfReviews(project.settings), ...brief.caveats])
    await journal.record({ type: 'noted', text });
  const session = await openSession(options, surroundings, journal, () => forge.remote());
  session.workspace.store.baseBranch = repository.baseBranch;
  return {
    ...session,
    ask: options.readyChange?.inView(session.ask) ?? session.ask,
    options,
    forge,
    repository,
    issue,
    brief,
    journal,
    branch,
    state: journal.state,
    record: (event) => journal.record(event),
  };
}

async function closedPullOf(forge: Forge, branch: string, baseBranch: string): Promise<number | undefined> {
  const pull = await forge.findPull(branch, baseBranch);
  return pull?.state === 'closed' ? pull.number : undefined;
}

/** Whether an issue that we merged and closed is open again. If the forge cannot be asked, the merge stands. */
export async function isReopened({ project, target, signal }: RunOptions, { opened }: RunState): Promise<boolean> {
  if (target.file || opened?.forge === 'local' || !/^\d+$/.test(target.id)) return false;
  try {
    const forge = await originForge(project, await UserGit.open(project), signal, { issue: opened?.issue });
    return (await forge.stateOf(target.id)) === 'open';
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}

async function chooseForge(options: RunOptions, journal: RunJournal, user: UserGit): Promise<Forge> {
  const { project, target, signal } = options;
  if (target.file) return new LocalForge(user, target.file);
  const { opened } = journal.state;
  const url = target.url ?? (opened?.forge === 'local' ? undefined : opened?.issue.url);
  return originForge(project, user, signal, {
    // An issue that is handed to us was read from origin, or from nowhere.
    issue: options.issue ? undefined : { url },
    onWait(what) {
      // A courtesy; if the journal cannot be written, the next step reports that.
      if (journal.recent.length > 0) journal.record({ type: 'waiting', what }).catch(() => {});
    },
  });
}
