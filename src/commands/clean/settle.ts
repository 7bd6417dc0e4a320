// Whether a run or a campaign is over, and what its journal has yet to record of that.

import { lockCampaign } from '../../campaign/journal.ts';
import type { HostedForge } from '../../forge/forge.ts';
import { ENDINGS } from '../../journal/story.ts';
import type { Ending } from '../../run/events.ts';
import { lockRun, type RunJournal } from '../../run/journal.ts';
import { hasBrokenBase, isWatching } from '../../run/state.ts';
import { type Aftermath, hostedAftermath, localAftermath } from './aftermath.ts';
import type { Housekeeper, Work } from './rescue.ts';

export interface Settler extends Housekeeper {
  /** The forge that has the issue at this address. */
  forge(issueUrl: string): Promise<HostedForge>;
}

export type Settled =
  | { is: 'not_over'; reason: string }
  /** `record` is called once the work is saved. It is absent where the journal knows already. */
  | { is: 'over'; reason: string; work: Work | 'none' | 'unknown'; record?: () => Promise<void> };

interface Circumstances {
  /** The user asked for this one to end. */
  isNamed: boolean;
  hasWorkspace: boolean;
}

const BY_CLEAN = 'A person ended it with `autoresearch clean`.';

/** `act` runs while the journal is locked. */
export async function settleRun<Result>(
  settler: Settler,
  id: string,
  circumstances: Circumstances,
  act: (settled: Settled) => Promise<Result>,
): Promise<Result> {
  using journal = lockRun(settler.project.logsDir, id);
  await journal.load();
  return await act(await judgeRun(settler, journal, circumstances));
}

async function judgeRun(settler: Settler, journal: RunJournal, circumstances: Circumstances): Promise<Settled> {
  const { opened, ending, mergeCommit } = journal.state;
  if (!opened) return { is: 'over', reason: 'It never started.', work: 'unknown' };
  const known = ending && `${ENDINGS[ending.outcome]}: ${ending.note}`;
  const isDismissed = ending?.outcome === 'dismissed';
  if (known && (ending.outcome === 'merged' || (isDismissed && !circumstances.hasWorkspace)))
    return { is: 'over', reason: known, work: 'none' };

  if (isWatching(journal.state) && !circumstances.isNamed)
    return { is: 'not_over', reason: `Its merge is still to be watched, by \`autoresearch ${opened.issue.id}\`.` };
  // Its change is on the base, or was, and the next run starts afresh.
  if (known && hasBrokenBase(journal.state)) return { is: 'over', reason: known, work: 'none' };

  const aftermath =
    opened.forge === 'local'
      ? await localAftermath(journal.state, opened, settler)
      : await hostedAftermath(journal.state, opened, settler.user, await settler.forge(opened.issue.url));
  const work = workOf(journal, aftermath);
  const end = (next: Ending, commit?: string): Settled => ({
    is: 'over',
    reason: `${ENDINGS[next.outcome]}: ${next.note}`,
    work,
    async record() {
      if (commit && !mergeCommit) await journal.record({ type: 'merged', commit });
      if (next.note !== ending?.note) await journal.record({ type: 'ended', ...next });
    },
  });

  if (aftermath.is === 'merged') {
    // An open issue whose run has ended as merged would be taken for a reopened one, and run again.
    const note = `It was merged as ${aftermath.where}, but the issue is still open. \`autoresearch ${opened.issue.id}\` closes it.`;
    if (aftermath.awaitsClosing) return end({ outcome: 'needs_human', note }, aftermath.commit);
    return end({ outcome: 'merged', note: `${aftermath.where}${mergeCommit ? '' : ', by hand'}` }, aftermath.commit);
  }
  if (known && isDismissed) return { is: 'over', reason: known, work };
  if (aftermath.is === 'closed') return end(aftermath.ending);
  if (!circumstances.isNamed) return { is: 'not_over', reason: 'Its issue is still open.' };
  const leftOpen = aftermath.pull?.state === 'open' ? ` Its pull request is still open: ${aftermath.pull.url}` : '';
  return end({ outcome: 'dismissed', note: BY_CLEAN + leftOpen });
}

function workOf({ events, state }: RunJournal, { pull }: Aftermath): Work {
  const positions = events.flatMap((event) => ('position' in event && event.position ? event.position : []));
  return {
    made: [...commitsIn(events.filter(({ type }) => type !== 'merged')), ...positions.map(({ work }) => work)],
    guardClean: state.replaceable,
    bases: positions.map(({ base }) => base),
    published: pull ? [pull.head] : [],
  };
}

export async function settleCampaign<Result>(
  { project }: Settler,
  name: string,
  { isNamed }: Circumstances,
  act: (settled: Settled) => Promise<Result>,
): Promise<Result> {
  using journal = lockCampaign(project.logsDir, name);
  await journal.load();
  const { ending, segments } = journal.state;
  if (ending?.outcome === 'finished') return await act({ is: 'over', reason: 'It has finished.', work: 'none' });
  if (!isNamed) return await act({ is: 'not_over', reason: 'It has not finished.' });
  const work: Work = {
    made: commitsIn(journal.events),
    guardClean: segments.map(({ best }) => best.commit),
    // A later baseline holds kept experiments.
    bases: segments.slice(0, 1).map(({ baseline }) => baseline.commit),
    published: [],
  };
  const record = (): Promise<void> => journal.record({ type: 'ended', outcome: 'finished', note: BY_CLEAN });
  return await act({ is: 'over', reason: BY_CLEAN, work, record });
}

function commitsIn(events: object[]): string[] {
  return events.flatMap((event) => ('commit' in event && typeof event.commit === 'string' ? event.commit : []));
}
