// An issue that was split into parts. A part says so in its text, and on a hosted forge the parent has a label, so every
// machine sees the same, and an issue that people split by hand is left to them.

import { attempt } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import type { Forge, IssueSummary } from '../../forge/forge.ts';
import { issueFiles, readIssueFile } from '../../forge/local/issues.ts';
import { Refusal } from '../../support/errors.ts';
import { listSome } from '../../support/text.ts';
import { readRunState } from '../stored-state.ts';
import { visibleText } from './text.ts';

/** While the parts are being filed, the open ones are not all of them. */
export const FILING = 'autoresearch:filing-parts';
export const PLANNED = 'autoresearch:planned';

const PART_OF = /^\s*Part of #0*(\d+)\.?[ \t]*(?:\n|$)/i;

export interface Split {
  parent: IssueSummary;
  isFiled: boolean;
  /** The parts that are not done. */
  open: IssueSummary[];
}

/** Only a first line counts. */
function parentOf({ id, body }: IssueSummary): string | undefined {
  const parent = /part of #/i.test(body) ? PART_OF.exec(visibleText(body))?.[1] : undefined;
  return parent === id ? undefined : parent;
}

export function isDone({ isFiled, open }: Split): boolean {
  return isFiled && open.length === 0;
}

/** By the parent's id. */
export function hostedSplits(openIssues: IssueSummary[]): Map<string, Split> {
  const parents = openIssues.filter(isLabelled);
  return splitsOf(parents, openIssues, ({ labels }) => !labels.includes(FILING));
}

/** `issues` includes the closed ones, since a local parent is known only by its parts. */
export function localSplits(logsDir: string, issues: IssueSummary[]): Map<string, Split> {
  const named = new Set(issues.map(parentOf));
  const toDo = issues.filter((issue) => isToDo(logsDir, issue));
  const parents = toDo.filter(({ id }) => named.has(id));
  return splitsOf(parents, toDo, () => true);
}

/** We never edit a local issue's file, so only its journal can say that it has merged. */
export function isToDo(logsDir: string, { id, open }: IssueSummary): boolean {
  return open && readRunState(logsDir, id).ending?.outcome !== 'merged';
}

export function localSplitOf(
  { root, logsDir }: Project,
  { id, url }: Pick<IssueSummary, 'id' | 'url'>,
): Split | undefined {
  // A file that cannot be read stops its own run, and no other.
  const issues = issueFiles(root).flatMap(([, file]) => attempt(() => readIssueFile(file))[1] ?? []);
  const split = localSplits(logsDir, issues).get(id);
  return split?.parent.url === url ? split : undefined;
}

export async function splitOf(project: Project, forge: Forge, issue: IssueSummary): Promise<Split | undefined> {
  if (!forge.tracksIssues) return localSplitOf(project, issue);
  return isLabelled(issue) ? hostedSplits(await forge.openIssues()).get(issue.id) : undefined;
}

/** Why the parent is not run. */
export function describeSplit({ parent, isFiled, open }: Split): string {
  if (!isFiled)
    return `Not all of its parts are filed yet; \`autoresearch plan ${parent.id} --create\` files the rest.`;
  const ids = open.map(({ id }) => `#${id}`);
  return ids.length > 0 ? `It is split into parts. Still open: ${listSome(ids, 10)}.` : 'All of its parts are done.';
}

/** For the start of a run. */
export async function refuseParent(project: Project, forge: Forge, issue: IssueSummary): Promise<void> {
  const split = await splitOf(project, forge, issue);
  if (!split) return;
  const usual = split.open[0]
    ? `Run its parts, with \`autoresearch backlog\` or \`autoresearch ${split.open[0].id}\`. `
    : '';
  const whole = !forge.tracksIssues
    ? `take the line "Part of #${issue.id}" out of its parts`
    : `take off its label ${split.isFiled ? PLANNED : FILING}`;
  throw new Refusal(
    `Issue ${issue.id} is not run itself. ${describeSplit(split)}`,
    `${usual}To run it whole, ${whole}.`,
  );
}

/** For a part that has just been closed. Gives the parents that this completed, the nearest first. */
export async function closeParentsOf(forge: Forge, part: IssueSummary): Promise<string[]> {
  if (!parentOf(part)) return [];
  // The list may lag behind the closing.
  const others = (await forge.openIssues()).filter(({ id }) => id !== part.id);
  const splits = hostedSplits(others);
  const closed: string[] = [];
  let split = splits.get(parentOf(part) ?? '');
  while (split && isDone(split) && !closed.includes(split.parent.id)) {
    await closeParent(forge, split.parent);
    closed.push(split.parent.id);
    split = splits.get(parentOf(split.parent) ?? '');
  }
  return closed;
}

/** Without its label, a parent that somebody reopens is an ordinary issue. */
export async function closeParent(forge: Forge, { id }: IssueSummary): Promise<void> {
  await forge.setState(id, 'closed');
  await forge.relabel(id, [], [PLANNED]);
}

function isLabelled({ labels }: IssueSummary): boolean {
  return labels.includes(PLANNED) || labels.includes(FILING);
}

function splitsOf(
  parents: IssueSummary[],
  open: IssueSummary[],
  isFiled: (parent: IssueSummary) => boolean,
): Map<string, Split> {
  const splits = new Map(
    parents.map((parent): [string, Split] => [parent.id, { parent, isFiled: isFiled(parent), open: [] }]),
  );
  const byNumber = open.toSorted((one, other) => Number(one.id) - Number(other.id));
  for (const issue of byNumber) splits.get(parentOf(issue) ?? '')?.open.push(issue);
  // A part that was split in its turn is done with its own parts. Each pass settles one more level.
  for (let pass = 0; pass < splits.size; pass += 1) {
    for (const split of splits.values()) {
      split.open = split.open.filter(({ id }) => {
        const own = splits.get(id);
        return !own || !isDone(own);
      });
    }
  }
  return splits;
}
