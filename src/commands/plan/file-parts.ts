// Files a plan's parts as issues. Every step is safe to repeat.

import type { Project } from '../../config/project.ts';
import type { Forge, IssueSummary } from '../../forge/forge.ts';
import { FILING, PLANNED, splitOf } from '../../run/issue/parts.ts';
import { prerequisitesOf } from '../../run/issue/prerequisites.ts';
import { asDescription } from '../../run/pull/description.ts';
import { Refusal } from '../../support/errors.ts';
import { paragraphs } from '../../support/markdown.ts';
import { digest, oneLine } from '../../support/text.ts';
import { comparable, isSameTitle, type Part } from './plan-file.ts';

/** Ours, and the Action's under any name: on a part they would start a run, or keep it from the backlog. */
const NOT_INHERITED = /^autoresearch(?::|$)|:(?:running|needs-human)$/i;

export interface FiledPart extends Part {
  issue: IssueSummary;
  /** False where an earlier try filed it. Its text is then left as it is. */
  isNew: boolean;
}

export async function fileParts(
  project: Project,
  forge: Forge,
  parent: IssueSummary,
  parts: Part[],
): Promise<FiledPart[]> {
  const earlier = (await splitOf(project, forge, parent))?.open ?? [];
  refuseStrays(parent, earlier, parts);
  await forge.relabel(parent.id, [FILING], []);

  const filed: FiledPart[] = [];
  for (const part of parts) {
    const known = earlier.find(({ title }) => isSameTitle(title, part.title));
    const waitsFor = filed.filter(({ number }) => part.after.includes(number)).map(({ issue }) => issue.id);
    const issue =
      known ??
      (await forge.createIssue({
        key: `part-of-${parent.id}:${digest(comparable(part.title)).slice(0, 16)}`,
        notBefore: parent.createdAt,
        title: part.title,
        body: bodyOf(forge, parent, part, waitsFor.length > 0 ? waitsFor : prerequisitesOf(parent)),
        labels: parent.labels.filter((label) => !NOT_INHERITED.test(label)),
      }));
    filed.push({ ...part, issue, isNew: !known && issue.open });
  }

  const list = filed.map(({ issue }) => `- #${issue.id}`).join('\n');
  const text = paragraphs('This issue is split into parts, and is closed once they all are.', list);
  await forge.comment(Number(parent.id), `parts:${digest(list).slice(0, 16)}`, text);
  await forge.relabel(parent.id, [PLANNED], [FILING]);
  return filed;
}

/** A part is known by its title, so one that was renamed since would be filed twice. */
function refuseStrays(parent: IssueSummary, earlier: IssueSummary[], parts: Part[]): void {
  const stray = earlier.find((issue) => !parts.some(({ title }) => isSameTitle(title, issue.title)));
  if (!stray) return;
  throw new Refusal(
    `#${stray.id} is an open part of #${parent.id}, but the plan has no part with its title, "${oneLine(stray.title)}".`,
    `Give a part of the plan that title, or close #${stray.id} if it is no longer wanted.`,
  );
}

function bodyOf(forge: Forge, parent: IssueSummary, { body }: Part, dependencies: string[]): string {
  return paragraphs(
    `Part of #${parent.id}`,
    dependencies.length > 0 && `Depends on ${dependencies.map((id) => `#${id}`).join(', ')}`,
    forge.numberOf(parent.id) ? asDescription(body) : body,
  );
}
