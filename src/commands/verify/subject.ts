// Which change `verify` is asked about: a branch, a commit, a pull request, or the base's last commits.

import type { HostedForge, Pull } from '../../forge/forge.ts';
import type { Revision } from '../../git/change.ts';
import type { Git } from '../../git/git.ts';
import type { Store } from '../../git/store.ts';
import { Refusal } from '../../support/errors.ts';
import { firstLine, short } from '../../support/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'trunk', 'origin/main', 'origin/master', 'develop'];
/** What follows is a name as the user typed it, and never an option. */
const ONE_NAME = ['--verify', '--quiet', '--end-of-options'];
const PULL = /^(?:#(\d+)|(\d{1,6})|https?:\/\/\S+\/pulls?\/(\d+)(?:[/?#].*)?)$/;

export interface Subject extends Revision {
  title: string;
  /** What its author says of it. It stands in for an issue. */
  description: string;
  notes: string[];
}

export function pullNumberIn(argument: string = ''): number | undefined {
  const digits = PULL.exec(argument.trim())?.slice(1).find(Boolean);
  return digits ? Number(digits) : undefined;
}

export async function requirePull(forge: HostedForge, argument: string, number: number): Promise<Pull> {
  const pull = await forge.pull(number);
  const repositoryIn = (url: string): string | undefined => /\/([^/]+\/[^/]+)\/pulls?\/\d/.exec(url.toLowerCase())?.[1];
  if (!pull)
    throw new Refusal(
      `There is no pull request #${number}.`,
      'Give the number of a pull request, a branch or a commit.',
    );
  if ((repositoryIn(argument) ?? repositoryIn(pull.url)) !== repositoryIn(pull.url))
    throw new Refusal(
      `${argument} is not in this project's repository.`,
      'Run in a clone of that repository, or name one with --project DIR.',
    );
  return pull;
}

export async function subjectOfPull(workspace: Workspace, pull: Pull, base: string | undefined): Promise<Subject> {
  const { origin } = workspace;
  // The branch of a fork is not on origin, but a server keeps a ref for each pull request.
  const isOnOrigin = pull.state === 'open' && !pull.branch.includes(':');
  const head = await (isOnOrigin
    ? origin.fetch(pull.branch, { wholeHistory: true })
    : origin.upstream.fetch(`refs/pull/${pull.number}/head`, { wholeHistory: true }));
  const tip = base ? await bringOver(workspace, base) : await origin.upstream.fetch(pull.baseBranch);
  workspace.store.baseBranch = pull.baseBranch;
  const subject = await compare(workspace.store, head, tip, base ?? pull.baseBranch);
  return { ...subject, title: pull.title, description: pull.body };
}

export async function subjectOfRevision(
  workspace: Workspace,
  name: string | undefined,
  base: string | undefined,
): Promise<Subject> {
  const { git } = workspace.store.user;
  const baseName = base ?? (await usualBase(git));
  await nameBase(workspace.store, baseName);
  const subject = await compare(
    workspace.store,
    await bringOver(workspace, name ?? 'HEAD'),
    await bringOver(workspace, baseName),
    baseName,
  );
  const isDirty = !name && (await git.with({ GIT_OPTIONAL_LOCKS: '0' }).text(['status', '--porcelain'])) !== '';
  return isDirty
    ? { ...subject, notes: [...subject.notes, 'Only what is committed is judged, and you have other changes.'] }
    : subject;
}

/** Oldest first, so that each one's results serve as the next one's base. */
export async function lastCommits(workspace: Workspace, base: string | undefined, most: number): Promise<Subject[]> {
  const { store } = workspace;
  const baseName = base ?? (await usualBase(store.user.git));
  const tip = await bringOver(workspace, baseName);
  await nameBase(store, baseName);
  const listed = await store.git.text([
    'rev-list',
    '--first-parent',
    '--min-parents=1',
    '--reverse',
    `--max-count=${most}`,
    tip,
  ]);
  const subjects: Subject[] = [];
  for (const commit of listed.split('\n').filter(Boolean)) subjects.push(await alone(store, commit));
  return subjects;
}

/** The change is all that the head has made since it left the base. */
async function compare(store: Store, head: string, tip: string, baseName: string): Promise<Subject> {
  const { ok, stdout } = await store.git.attempt(['merge-base', head, tip]);
  if (!ok) {
    throw new Refusal(
      `${short(head)} and ${baseName} have no history in common here.`,
      'Name the base with --base. In a shallow clone, first run `git fetch --unshallow`.',
    );
  }
  const base = stdout.toString().trim();
  if (base === head)
    return {
      ...(await alone(store, head)),
      notes: [`${short(head)} is on ${baseName} already, so it is compared with its parent.`],
    };
  const notes =
    base === tip
      ? []
      : [`${baseName} has moved since the change left it at ${short(base)}, which is what it is compared with.`];
  return { base, commit: head, ...(await wordsOf(store, [`${base}..${head}`])), notes };
}

async function alone(store: Store, commit: string): Promise<Subject> {
  if (!(await store.has(`${commit}^`)))
    throw new Refusal(
      `${short(commit)} has no parent to compare it with.`,
      'Name a later commit. In a shallow clone, first run `git fetch --unshallow`.',
    );
  return {
    base: await store.git.text(['rev-parse', `${commit}^`]),
    commit,
    ...(await wordsOf(store, ['-1', commit])),
    notes: [],
  };
}

async function wordsOf({ git }: Store, range: string[]): Promise<Pick<Subject, 'title' | 'description'>> {
  const description = await git.text(['log', '--format=%B', ...range]);
  return { title: firstLine(description), description };
}

/** A base that is no branch, such as `HEAD~3`, stands in for the usual one where a gate asks for that. */
async function nameBase(store: Store, revision: string): Promise<void> {
  const { git } = store.user;
  const branchAt = async (name: string): Promise<string | undefined> => {
    const ref = await git.textIfAny(['rev-parse', '--symbolic-full-name', ...ONE_NAME, name]);
    return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref ?? '')?.[1];
  };
  const named = (await branchAt(revision)) ?? (await branchAt(`origin/${revision}`));
  store.baseBranch = named ?? (await branchAt(await usualBase(git))) ?? '';
}

async function usualBase(git: Git): Promise<string> {
  for (const name of USUAL_BASES) if (await git.succeeds(['rev-parse', ...ONE_NAME, `${name}^{commit}`])) return name;
  return 'HEAD';
}

/** Finds a commit as the user's repository names it, and has it in the store. */
async function bringOver({ store, home }: Workspace, name: string): Promise<string> {
  for (const candidate of [name, `origin/${name}`]) {
    const commit = await store.user.git.textIfAny(['rev-parse', ...ONE_NAME, `${candidate}^{commit}`]);
    if (!commit) continue;
    await home.obtain(commit);
    return commit;
  }
  throw new Refusal(
    `"${name}" is not a branch or a commit in this repository.`,
    'Check the name, or fetch it first. A pull request is named by its number.',
  );
}
