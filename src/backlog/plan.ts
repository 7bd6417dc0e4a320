import type { IssueSummary } from '../forge/forge.ts';
import type { Target } from '../pipeline/target.ts';
import type { Source } from './source.ts';
import { byUrgency, dependenciesOf, reasonToSkip } from './triage.ts';

export interface Task extends Target {
  title: string;
  /** Earlier tasks of the plan that must merge first. */
  dependsOn: string[];
}

export interface LeftOut {
  id: string;
  title: string;
  reason: string;
}

type List = 'order' | 'skipped' | 'stuck';

export interface Plan {
  forge: Source['kind'];
  order: Task[];
  /** Not meant to be run. */
  skipped: LeftOut[];
  /** Meant to be run, but depending on something that this backlog will not bring about. */
  stuck: LeftOut[];
}

/** The most urgent issue comes first, behind whatever it depends on. */
export async function makePlan(source: Source, label: string | undefined): Promise<Plan> {
  const plan: Plan = { forge: source.kind, order: [], skipped: [], stuck: [] };
  const open = new Map(source.issues.map((issue) => [issue.id, issue]));
  const isChosen = ({ labels }: IssueSummary): boolean =>
    label === undefined || labels.some((name) => name.toLowerCase() === label.toLowerCase());
  const placed = new Map<string, List>();

  /** `waiting` is the chain of issues that led here, each depending on the next. */
  async function place(issue: IssueSummary, waiting: string[]): Promise<List> {
    const { id, title } = issue;
    const known = placed.get(id);
    if (known) return known;
    const skip = source.wasMerged(id)
      ? `It was merged before, and is open again. Run \`autoresearch ${id} --restart\`.`
      : reasonToSkip(issue, source.pulls);
    const reason = skip ?? (await firstObstacle(issue, [...waiting, id]));
    const list = skip ? 'skipped' : reason ? 'stuck' : 'order';
    if (list === 'order') {
      const dependsOn = dependenciesOf(issue).filter((other) => open.has(other));
      plan.order.push({ id, title, dependsOn, file: source.kind === 'local' ? issue.url : undefined });
    } else plan[list].push({ id, title, reason: reason as string });
    placed.set(id, list);
    return list;
  }

  async function firstObstacle(issue: IssueSummary, waiting: string[]): Promise<string | undefined> {
    for (const id of dependenciesOf(issue)) {
      const obstacle = await obstacleIn(id, waiting);
      if (obstacle) return `It depends on #${id}, ${obstacle}.`;
    }
    return undefined;
  }

  async function obstacleIn(id: string, waiting: string[]): Promise<string | undefined> {
    if (waiting.includes(id)) return `in a circle: #${[...waiting.slice(waiting.indexOf(id)), id].join(' → #')}`;
    const dependency = open.get(id);
    if (!dependency) {
      const state = await source.stateOf(id);
      return state === 'closed' ? undefined : state === 'open' ? 'which is still open' : 'which does not exist';
    }
    if (!isChosen(dependency)) return `which is not labelled ${label}`;
    const list = await place(dependency, waiting);
    return list === 'order' ? undefined : `which is ${list}`;
  }

  for (const issue of source.issues.filter(isChosen).sort(byUrgency)) await place(issue, []);
  return plan;
}
