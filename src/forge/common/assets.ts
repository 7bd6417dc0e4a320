// Gitea can attach a file to a text that does not link to it.

import * as z from 'zod';
import { listOf, text } from './shapes.ts';

const assetShape = z.object({ name: text, uuid: text, created_at: text });
export const assetsShape = listOf(assetShape);
export type Asset = z.infer<typeof assetShape>;

/** One line of Markdown for each that the text lacks. */
export function linksTo(assets: Asset[], body: string): string {
  return assets
    .filter(({ uuid }) => !body.includes(uuid))
    .map(({ name, uuid }) => `Attached: [${name.replace(/[^\p{L}\p{N} ._-]/gu, '_')}](/attachments/${uuid})`)
    .join('\n');
}
