// What an issue's labels and text say about whether to run it, and when.

import { escapeRegExp } from 'es-toolkit';
import type { IssueSummary } from '../../forge/forge.ts';
import { describeSplit } from '../../run/issue/parts.ts';
import { awaitsAnswer } from '../../run/issue/question.ts';
import { visibleText } from '../../run/issue/text.ts';
import { branchNamesOf } from '../../run/start/route.ts';
import type { OkOrReason } from '../../support/errors.ts';
import { listSome } from '../../support/text.ts';
import type { Source } from './source.ts';

/** The last two are the Action's state labels. */
const SKIPPED = ['wontfix', 'duplicate', 'blocked', 'draft', 'running', 'needshuman'];
const DRAFT_TITLE = /^\s*(?:\[(?:draft|wip)\]|(?:draft|wip):)/i;
const PRIORITIES: Record<string, number> = { critical: 0, urgent: 0, high: 1, medium: 2, low: 3 };
/** After medium and before low. */
const NO_PRIORITY = 2.5;

export async function isWanted(issue: IssueSummary, source: Source): Promise<OkOrReason> {
  const split = source.splits.get(issue.id);
  if (split) return { ok: false, reason: describeSplit(split) };
  const { subIssues } = await source.linksOf(issue);
  if (subIssues.length > 0) {
    const open = subIssues.flatMap(({ id, open }) => (open ? nameOf(id) : []));
    const standing =
      open.length > 0 ? `Still open: ${listSome(open, 10)}.` : 'All are done, so close it or run it by its number.';
    return { ok: false, reason: `It has sub-issues. ${standing}` };
  }
  const run = await mayCarryOn(issue, source);
  return run.ok ? isForUs(issue, source) : run;
}

/** One in another repository has that in its id. */
export function nameOf(id: string): string {
  return id.includes('#') ? id : `#${id}`;
}

/** By what this machine's run of the issue came to. */
async function mayCarryOn(issue: IssueSummary, source: Source): Promise<OkOrReason> {
  const { id } = issue;
  const state = source.runOf(id);
  if (state.ending?.outcome === 'dismissed') {
    const { note, nextStep = `\`autoresearch ${id}\` takes it up again.` } = state.ending;
    return { ok: false, reason: `Its run was dismissed: ${note} ${nextStep}` };
  }
  if (state.question && awaitsAnswer(state, await source.issue(id))) {
    const ways = source.fileOf(issue) ? 'Edit the issue' : 'Comment on the issue, edit it';
    return { ok: false, reason: `It waits for an answer. ${ways}, or run \`autoresearch ${id} --say "…"\`.` };
  }
  return { ok: true };
}

function isForUs(issue: IssueSummary, { pulls }: Source): OkOrReason {
  const label = issue.labels.find((name) => SKIPPED.includes(lastPart(name)));
  if (label) return { ok: false, reason: `It is labelled ${label}.` };
  if (DRAFT_TITLE.test(issue.title)) return { ok: false, reason: 'It is a draft.' };
  const closes = new RegExp(
    `\\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\\s+(?:#${issue.id}|${escapeRegExp(issue.url)})\\b`,
    'i',
  );
  const pull = pulls.find(
    ({ branch, title, body }) =>
      !branchNamesOf(issue.id).includes(branch) &&
      closes.test(`${title}\n${body}`) &&
      closes.test(`${title}\n${visibleText(body)}`),
  );
  return pull ? { ok: false, reason: `It has somebody else's pull request, #${pull.number}.` } : { ok: true };
}

/** By priority, then bugs first, then the oldest. A local issue has no date, so its number stands for its age. */
export function byUrgency(one: IssueSummary, other: IssueSummary): number {
  const isBug = ({ labels }: IssueSummary): number => Number(labels.some((name) => lastPart(name) === 'bug'));
  return (
    priorityOf(one) - priorityOf(other) ||
    isBug(other) - isBug(one) ||
    Date.parse(one.createdAt ?? '') - Date.parse(other.createdAt ?? '') ||
    Number(one.id) - Number(other.id)
  );
}

function priorityOf({ labels }: IssueSummary): number {
  const ranks = labels.flatMap((label) => {
    const words = label.toLowerCase().split(/[^a-z\d]+/);
    const isNamed = words.includes('priority') || words.includes('prio');
    return words.flatMap((word) => {
      const digit = (isNamed ? /^p?(\d)$/ : /^p(\d)$/).exec(word)?.[1];
      if (digit) return Number(digit);
      return isNamed && Object.hasOwn(PRIORITIES, word) ? (PRIORITIES[word] as number) : [];
    });
  });
  return ranks.length > 0 ? Math.min(...ranks) : NO_PRIORITY;
}

/** `Status: Won't fix` is `wontfix`, and `kind/bug` is `bug`. */
function lastPart(label: string): string {
  return label.toLowerCase().replace(/^.*[:/]|[^a-z]/g, '');
}
