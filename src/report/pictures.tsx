// A round's pictures, the base's beside the change's. They are in the page itself, which loads nothing.
import fs from 'node:fs';
import path from 'node:path';
import type { VNode } from 'preact';
import type { Result } from '../judge/result.ts';
import { isWithin } from '../support/paths.ts';
import { shown } from './parts.tsx';

/** Gives a function that shows round after round, until `allowance` bytes are spent. */
export function illustrator(allowance: number): (dir: string, pictures: Result['pictures']) => VNode[] {
  let left = allowance;
  const side = (dir: string, name: string | undefined, caption: string, title: string): VNode => {
    const file = path.join(dir, name ?? '');
    const stats = name && isWithin(dir, file) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    const fits = stats && stats.size <= left;
    if (fits) left -= stats.size;
    return (
      <figure>
        <figcaption>{caption}</figcaption>
        {fits ? (
          <img alt={`${title}: ${caption}`} src={`data:image/png;base64,${fs.readFileSync(file, 'base64')}`} />
        ) : (
          <p class="remark">{stats ? `Left out, to keep the report small. The archive has ${name}.` : 'No picture.'}</p>
        )}
      </figure>
    );
  };
  return (dir, pictures) =>
    pictures.map(({ title, before, after }) => (
      <>
        <h4>{shown(title)}</h4>
        <div class="pictures">
          {side(dir, before, 'On the base', shown(title))}
          {side(dir, after, 'With the change', shown(title))}
        </div>
      </>
    ));
}
