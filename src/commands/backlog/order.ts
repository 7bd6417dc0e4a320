import { flatMapAsync, uniq } from 'es-toolkit';
import type { IssueLinks, IssueSummary } from '../../forge/forge.ts';
import { prerequisitesOf } from '../../run/issue/prerequisites.ts';
import type { Target } from '../../run/target.ts';
import type { OkOrReason } from '../../support/errors.ts';
import type { Source } from './source.ts';
import { byUrgency, isWanted, nameOf } from './triage.ts';

export interface QueuedIssue extends Target {
  title: string;
  /** Earlier issues of the backlog that must merge first. */
  dependsOn: string[];
}

export interface LeftOut {
  id: string;
  title: string;
  reason: string;
}

type List = 'order' | 'skipped' | 'stuck';

export interface Backlog {
  forge: Source['kind'];
  order: QueuedIssue[];
  /** Not meant to be run. */
  skipped: LeftOut[];
  /** Meant to be run, but depending on something that this backlog will not bring about. */
  stuck: LeftOut[];
}

/** The most urgent issue comes first, behind whatever it depends on. */
export async function orderBacklog(source: Source, label: string | undefined): Promise<Backlog> {
  const backlog: Backlog = { forge: source.kind, order: [], skipped: [], stuck: [] };
  const open = new Map(source.issues.map((issue) => [issue.id, issue]));
  const isChosen = ({ labels }: IssueSummary): boolean =>
    label === undefined || labels.some((name) => name.toLowerCase() === label.toLowerCase());
  const placed = new Map<string, List>();

  const openAmong = (linked: IssueLinks['blockers']): string[] => linked.flatMap(({ id, open }) => (open ? id : []));

  async function awaitedBy(issue: IssueSummary): Promise<string[]> {
    const named = [...prerequisitesOf(issue), ...openAmong((await source.linksOf(issue)).blockers)];
    return uniq(await flatMapAsync(named, (id) => standIns(id, [])));
  }

  /** To depend on an issue that was split is to depend on its open parts. */
  async function standIns(id: string, above: string[]): Promise<string[]> {
    const [issue, split] = [open.get(id), source.splits.get(id)];
    const { subIssues = [] } = issue ? await source.linksOf(issue) : {};
    if (above.includes(id) || !(split?.isFiled || subIssues.length > 0)) return [id];
    const parts = [...(split?.open ?? []).map((part) => part.id), ...openAmong(subIssues)];
    return flatMapAsync(parts, (part) => standIns(part, [...above, id]));
  }

  /** `waiting` is the chain of issues that led here, each depending on the next. */
  async function place(issue: IssueSummary, waiting: string[]): Promise<List> {
    const { id, title } = issue;
    const known = placed.get(id);
    if (known) return known;
    const { list, reason } = await listFor(issue, [...waiting, id]);
    if (list === 'order') {
      const dependsOn = (await awaitedBy(issue)).filter((other) => open.has(other));
      backlog.order.push({ id, title, dependsOn, file: source.fileOf(issue) });
    } else backlog[list].push({ id, title, reason });
    placed.set(id, list);
    return list;
  }

  async function listFor(issue: IssueSummary, waiting: string[]): Promise<{ list: List; reason: string }> {
    const wanted = await isWanted(issue, source);
    if (!wanted.ok) return { list: 'skipped', reason: wanted.reason };
    for (const id of await awaitedBy(issue)) {
      const met = await willBeMet(id, waiting);
      if (!met.ok) return { list: 'stuck', reason: `It depends on ${nameOf(id)}, ${met.reason}.` };
    }
    return { list: 'order', reason: '' };
  }

  async function willBeMet(id: string, waiting: string[]): Promise<OkOrReason> {
    const no = (reason: string): OkOrReason => ({ ok: false, reason });
    if (waiting.includes(id)) return no(`in a circle: #${[...waiting.slice(waiting.indexOf(id)), id].join(' → #')}`);
    const dependency = open.get(id);
    if (!dependency) {
      const state = id.includes('#') ? 'open' : await source.stateOf(id);
      return state === 'closed' ? { ok: true } : no(state === 'open' ? 'which is still open' : 'which does not exist');
    }
    if (!isChosen(dependency)) return no(`which is not labelled ${label}`);
    const list = await place(dependency, waiting);
    return list === 'order' ? { ok: true } : no(`which is ${list}`);
  }

  for (const { id, title } of source.unwatched) {
    backlog.order.push({ id, title, dependsOn: [] });
    placed.set(id, 'order');
  }
  for (const issue of source.issues.filter(isChosen).sort(byUrgency)) await place(issue, []);
  return backlog;
}
