// A campaign's result as an issue with a ready-made change, for the pipeline to review and merge.
import path from 'node:path';
import { uniq } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { UserGit } from '../git/user-git.ts';
import { saveRecord } from '../journal/layout.ts';
import type { RunOptions } from '../pipeline/run.ts';
import { firstLine, oneLine, short } from '../support/text.ts';
import { type CampaignState, keepsOf, type Segment } from './state.ts';
import { describeSecondary } from './views/figures.ts';
import { describeSegment } from './views/story.ts';

const MOST_KEEPS_LISTED = 15;

type Submission = Pick<RunOptions, 'target' | 'issue' | 'proposal'>;

/** Gives nothing if no experiment was kept. Without an origin, the local forge takes it. */
export async function submissionOf(
  project: Project,
  { opened, segments }: CampaignState,
  archiveDir: string,
): Promise<Submission | undefined> {
  const improved = segments.filter((segment) => keepsOf(segment).length > 0);
  if (!opened || improved.length === 0) return undefined;
  const { name, branch, plan } = opened;
  const measurements = [`Measured by \`${plan.harness}\`.`, ...improved.flatMap(measurementsOf)].join('\n');
  const title = firstLine(plan.goal, 200);
  const body = `${plan.goal}\n\nThis is an optimization: results must stay the same, and the gain must not come from fitting the harness.\n\n${measurements}\n`;
  const file = path.join(archiveDir, 'submission.md');
  saveRecord(file, `# ${title}\n\n${body}`);
  // With the commit in it, later keeps are a new submission and not one that has merged already.
  const id = `optimize-${name}-${short((segments.at(-1) as Segment).best.commit)}`;
  const hasOrigin = (await UserGit.open(project)).config.has('remote.origin.url');
  const author = uniq(improved.flatMap(keepsOf).map(({ agent }) => agent)).join(' and ');
  return {
    target: { id, file: hasOrigin ? undefined : file },
    issue: { id, title, body, url: file, open: true, labels: [], comments: [] },
    proposal: { branch, author, reply: measurements },
  };
}

function measurementsOf(segment: Segment): string[] {
  const keeps = keepsOf(segment);
  const [before, after] = [segment.baseline.measured, segment.best.measured].map(describeSecondary);
  return [
    `${describeSegment(segment)}.`,
    ...(before ? [`Other metrics went from ${oneLine(before, 300)} to ${oneLine(after ?? '', 300)}.`] : []),
    ...keeps.slice(0, MOST_KEEPS_LISTED).map(({ description, reason }) => `- ${description} ${reason}`),
    ...(keeps.length > MOST_KEEPS_LISTED ? [`- and ${keeps.length - MOST_KEEPS_LISTED} more.`] : []),
  ];
}
