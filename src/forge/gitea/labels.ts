import { difference } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { listOf } from '../common/shapes.ts';

const labelsShape = listOf(z.object({ id: z.number(), name: z.string() }));
const GREY = '#ededed';

export async function relabel(api: Api, issueId: string, add: string[], remove: string[]): Promise<void> {
  const path = `issues/${issueId}/labels`;
  const attached = await (add.length > 0
    ? api.write('POST', path, { labels: add }, labelsShape)
    : api.get(path, labelsShape));
  // Gitea passes over a label that does not exist yet, without a word.
  const unknown = difference(
    add,
    attached.map((label) => label.name),
  );
  for (const name of unknown) await api.write('POST', 'labels', { name, color: GREY });
  if (unknown.length > 0) await api.write('POST', path, { labels: unknown });

  for (const { id, name } of attached) {
    if (remove.includes(name)) await api.write('DELETE', `${path}/${id}`);
  }
}
