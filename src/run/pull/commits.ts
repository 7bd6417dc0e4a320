// What our commits say, and how they are told from people's.

import { uniq, uniqBy } from 'es-toolkit';
import type { Revision } from '../../git/change.ts';
import type { Store } from '../../git/store.ts';
import { defuse, readable } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import type { Run } from '../run.ts';
import type { Round } from '../state.ts';

const LONGEST_TITLE = 240;
/** The setting's default, which leaves the title to the implementer. */
const ANY_TITLE = '{title}';
/** A round's commit, and a kept experiment. */
const OURS = /^(?:Implemented by .+\.|Experiment \d+, by .+\.)$/m;

export interface Person {
  name: string;
  email: string;
}

/** For every commit that is pushed, since a check may hold each of them to the repository's convention. */
export function commitMessage(
  run: Run,
  detail: string,
  worded: string | undefined = lastTitle(run.state.rounds),
): string {
  return `${titleOf(run, worded)}\n\n${defuse(detail)}`;
}

/** The line that marks a commit as ours. */
export function implementedBy(agent: string): string {
  return `Implemented by ${agent}.`;
}

export function lastTitle(rounds: Round[]): string | undefined {
  return rounds.findLast(({ title }) => title)?.title;
}

/** `pullTitle` is filled with the issue's title: an implementer's may have the same prefix already. */
export function titleOf({ settings: { pullTitle }, issue }: Run, worded?: string): string {
  const chosen = (pullTitle === ANY_TITLE && worded) || issue.title;
  const title = oneLine(defuse(oneLine(readable(chosen))), Math.max(20, LONGEST_TITLE - pullTitle.length));
  return pullTitle.replace(/\{(title|issue)\}/g, (_, key) => (key === 'title' ? title : issue.id));
}

/** The authors of the commits that are neither ours nor merges, the earliest first. */
export async function peopleIn(store: Store, { base, commit }: Revision): Promise<Person[]> {
  const range = `${base}..${commit}`;
  const commits = await store.git.list(['log', '-z', '--reverse', '--no-merges', '--format=%an%n%ae%n%B', range]);
  const people = commits.flatMap((entry) => {
    const [name = '', email = '', ...message] = entry.split('\n');
    return OURS.test(message.join('\n')) ? [] : { name, email };
  });
  return uniqBy(people, ({ email }) => email.toLowerCase());
}

/** The Signed-off-by lines of these commits, which a squash would lose. */
export async function signOffsIn(store: Store, { base, commit }: Revision): Promise<string[]> {
  const format = '--format=%(trailers:key=Signed-off-by,unfold)';
  return uniq((await store.git.text(['log', '--reverse', format, `${base}..${commit}`])).split('\n').filter(Boolean));
}
