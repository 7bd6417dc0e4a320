// The planner's final message, read as a plan.

import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { prose } from '../../journal/events.ts';
import { objectAround } from '../../judge/verdict.ts';
import { prerequisitesOf } from '../../run/issue/prerequisites.ts';
import { visibleText } from '../../run/issue/text.ts';
import { explain } from '../../support/errors.ts';
import { oneLine, withoutInvisibles } from '../../support/text.ts';
import { type Part, parsePlan, renderPlan } from './plan-file.ts';

export const MOST_PARTS = 20;

const answerSchema = z.object({
  issues: z
    .array(
      z.object({
        title: prose.overwrite((title) => oneLine(withoutInvisibles(title))).min(1),
        body: prose.overwrite((body) => visibleText(body).trim()).min(1),
        after: z.array(z.int()).nullish(),
      }),
    )
    .min(1)
    .max(MOST_PARTS),
});

/** Takes the last object with `issues`, and only a plan that can be stored and read again. */
export function readAnswer(message: string): { value: Part[] } | { complaint: string } {
  const keys = [...message.matchAll(/(?<!\\)"issues"\s*:\s*\[/g)];
  const position = keys.at(-1)?.index;
  if (position === undefined) return { complaint: 'it held no JSON object with "issues"' };
  const object = objectAround(message, position);
  if (!object) return { complaint: 'its plan was not valid JSON' };
  const parsed = answerSchema.safeParse(object);
  if (!parsed.success) return { complaint: `its plan was invalid:\n${z.prettifyError(parsed.error)}` };

  const parts = parsed.data.issues.map(
    ({ title, body, after }, index): Part => ({ number: index + 1, title, body, after: after ?? [] }),
  );
  for (const part of parts) {
    if (part.after.some((number) => number < 1 || number > parts.length))
      return { complaint: `"after" of issue ${part.number} must count from 1 to ${parts.length}` };
    // It would mean an issue of the forge, where the agent means a part.
    if (prerequisitesOf(part).length > 0)
      return { complaint: `the body of issue ${part.number} says "Depends on #…"; give the order only in "after"` };
  }
  const [error, stored] = attempt(() => parsePlan(renderPlan('', parts), 'the plan, written as Markdown'));
  if (!stored) return { complaint: `its plan was invalid: ${explain(error)}` };
  return stored.length === parts.length ? { value: parts } : { complaint: 'a body had a heading "Part <number>"' };
}
