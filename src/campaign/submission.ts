// A campaign's result as an issue with a ready-made change, for the pipeline to review and merge.
import path from 'node:path';
import { uniq } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { UserGit } from '../git/user-git.ts';
import { saveRecord } from '../journal/layout.ts';
import type { RunOptions } from '../run/run.ts';
import { firstLine, short } from '../support/text.ts';
import { measureMerge } from './measure-merge.ts';
import { askInView } from './review-view.ts';
import { type CampaignState, keepsOf, type Segment } from './state.ts';
import { describeOthers } from './views/figures.ts';
import { describeGain, listKeeps } from './views/story.ts';

type Submission = Pick<RunOptions, 'target' | 'issue' | 'readyChange'>;

/** Gives nothing if no experiment was kept. Without an origin, the local forge takes it. */
export async function submissionOf(
  project: Project,
  campaign: CampaignState,
  archiveDir: string,
): Promise<Submission | undefined> {
  const { opened, segments } = campaign;
  const improved = segments.filter((segment) => keepsOf(segment).length > 0);
  // The latest way to measure a metric that was improved.
  const claimed = segments.findLast((segment) => improved.some((other) => hasSameMetric(segment, other)));
  if (!opened || !claimed) return undefined;
  const { name, branch, plan } = opened;
  const title = firstLine(plan.goal, 200);
  const body = [
    plan.goal,
    '\nThis is an optimization: results must stay the same, and the gain must not come from fitting the harness.',
    'A gain that changes results is the commonest fault of such a change, so its review needs comparisons.',
    'Leave the harness as it is. The gain is measured again on what merges, so put no figures in a title or a description.\n',
    ...improved.flatMap(measurementsOf),
    '',
  ].join('\n');
  const file = path.join(archiveDir, 'submission.md');
  saveRecord(file, `# ${title}\n\n${body}`);
  const best = (segments.at(-1) as Segment).best.commit;
  // With the commit in it, later keeps are a new submission and not one that has merged already.
  const id = `optimize-${name}-${short(best)}`;
  const hasOrigin = (await UserGit.open(project)).config.has('remote.origin.url');
  const keeps = improved.flatMap(keepsOf);
  const segment = claimed === segments.at(-1) ? { ...claimed, objective: plan } : claimed;
  return {
    target: { id, file: hasOrigin ? undefined : file },
    issue: { id, title, body, url: file, open: true, labels: [], comments: [] },
    readyChange: {
      branch,
      author: uniq(keeps.map(({ agent }) => agent)).join(' and '),
      reply: `The result of the campaign ${name}, by \`autoresearch optimize\`.`,
      inView: (ask) => askInView(plan, ask),
      measure: (session, revision, logDir) => measureMerge(session, { segment, branch, best, keeps }, revision, logDir),
    },
  };
}

function hasSameMetric({ baseline: one }: Segment, { baseline: other }: Segment): boolean {
  return one.metricName === other.metricName && one.direction === other.direction;
}

/** Agents read these, so the holdout is left out. */
function measurementsOf(segment: Segment): string[] {
  return [
    `Measured by \`${segment.objective.harness}\`: ${describeGain(segment)}.`,
    ...describeOthers(segment.baseline.measured, segment.best.measured),
    ...listKeeps(keepsOf(segment), ({ description, reason }) => `- ${description} ${reason}`),
  ];
}
