// Which branch a run's work is on, and which it is headed for. Work that is under way keeps both.
import { uniq, uniqBy } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import { type Forge, NoSuchBase, type Repository } from '../../forge/forge.ts';
import { branchesOn } from '../../git/origin.ts';
import type { UserGit } from '../../git/user-git.ts';
import { Refusal } from '../../support/errors.ts';
import type { RunJournal } from '../journal.ts';
import { branchOf, type RunOptions } from '../run.ts';

/** Git cannot have both `autoresearch` and `autoresearch/issue-21`, so there is a second name with no folder. */
export function branchNamesOf(issueId: string): string[] {
  return [branchOf(issueId), branchOf(issueId).replace('/', '-')];
}

/** The name that is in use already, or else the first that git will take, both here and on the server. */
export async function chooseBranch(
  { project, signal }: { project: Project; signal: AbortSignal },
  { forge, user }: { forge: Forge; user: UserGit },
  issueId: string,
  earlier?: string,
): Promise<string> {
  const list = async (remote: Awaited<ReturnType<Forge['remote']>>): Promise<string[]> =>
    branchesOn(user.git, remote, 'autoresearch', project.settings.retry, signal);
  const places = uniqBy([await forge.remote(), { url: project.root }], ({ url }) => url);
  const taken = (await Promise.all(places.map(list))).flat();
  const names = uniq([...(earlier ? [earlier] : []), ...branchNamesOf(issueId)]);
  const obstacleTo = (name: string): string | undefined =>
    taken.find((other) => name.startsWith(`${other}/`) || other.startsWith(`${name}/`));
  const chosen = names.find((name) => taken.includes(name)) ?? names.find((name) => !obstacleTo(name));
  if (chosen) return chosen;
  throw new Refusal(
    `Git cannot make the branch ${names[0]}, because of the branches ${uniq(names.map(obstacleTo)).join(' and ')}.`,
    'Rename one of them, in your clone and on the server.',
  );
}

/** Whether there is work to lose. */
export function isResumed({ restart }: RunOptions, { events }: RunJournal): boolean {
  return !restart && events.some(({ type }) => type === 'turn_started' || type === 'implemented' || type === 'adopted');
}

/** The base as far as the settings and the journal tell. */
export function presumedBase(options: RunOptions, journal: RunJournal): string | undefined {
  const kept = isResumed(options, journal) ? journal.state.opened?.baseBranch : undefined;
  return (journal.state.mergeCommit && kept) || (options.project.settings.base ?? kept);
}

/** An open pull request knows best: another machine may have opened it, or a person has pointed it elsewhere. */
export async function settleBase(
  options: RunOptions,
  journal: RunJournal,
  { forge, branch, presumed }: { forge: Forge; branch: string; presumed: Repository },
): Promise<Repository> {
  const { opened, pull: saved, mergeCommit } = journal.state;
  const { baseBranch } = presumed;
  if (baseBranch === branch)
    throw new Refusal(`${branch} is this issue's own branch, and cannot be its base.`, 'Name another with --base.');
  if (options.restart || mergeCommit) return presumed;
  const pull = await forge.findPull(branch, baseBranch);
  const resumed = isResumed(options, journal);
  const isOurs = pull?.state === 'open' && (!resumed || pull.number === saved?.number);
  const headedFor = isOurs ? pull.baseBranch : resumed ? opened?.baseBranch : undefined;
  if (!headedFor || headedFor === baseBranch) return presumed;

  const kept = await forge.inspect(headedFor).catch((error) => {
    if (!(error instanceof NoSuchBase)) throw error;
  });
  if (!kept || !options.project.settings.base) return kept || presumed;
  throw new Refusal(
    `The work on issue ${options.target.id} is headed for ${headedFor}, but the base that is asked for is ${baseBranch}.`,
    `Run with \`--base ${headedFor}\` to carry on, or with --restart to start again on ${baseBranch}.`,
  );
}
