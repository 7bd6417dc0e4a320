import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { listOf } from '../common/shapes.ts';

const labelShape = z.object({ id: z.number(), name: z.string() });
const labelsShape = listOf(labelShape);
const GREY = '#ededed';

export async function relabel(api: Api, issue_number: number, add: string[], remove: string[]): Promise<void> {
  const { addLabels, createLabel, listLabelsOnIssue, removeLabel } = api.rest.issues;
  const attached = await (add.length > 0
    ? api.call(addLabels, { issue_number, labels: add }, labelsShape)
    : api.call(listLabelsOnIssue, { issue_number }, labelsShape));
  // Gitea passes over a label that does not exist yet, without a word.
  const unknown = add.filter((name) => !attached.some((label) => label.name === name));
  for (const name of unknown) await api.call(createLabel, { name, color: GREY });
  if (unknown.length > 0) await api.call(addLabels, { issue_number, labels: unknown });

  for (const { id, name } of attached) {
    // It takes the id where GitHub takes the name.
    if (remove.includes(name)) await api.call(removeLabel, { issue_number, name: String(id) });
  }
}

/** A new issue takes its labels by id. Those that do not exist yet are made. */
export async function labelIds(api: Api, names: string[]): Promise<number[]> {
  if (names.length === 0) return [];
  const { createLabel, listLabelsForRepo } = api.rest.issues;
  const known = await api.list(listLabelsForRepo, {}, labelShape);
  known.push(...((await optional(api.list('GET /orgs/{owner}/labels', {}, labelShape), 403)) ?? []));
  const ids: number[] = [];
  for (const name of new Set(names)) {
    const label =
      known.find((one) => one.name === name) ?? (await api.call(createLabel, { name, color: GREY }, labelShape));
    ids.push(label.id);
  }
  return ids;
}
