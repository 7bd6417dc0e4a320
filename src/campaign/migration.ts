// Opens campaign journals of format 1, which had one experiment under way at a time and so did not name it or its base.
import type { Stored } from '../journal/lines.ts';

export function migrate(lines: Stored[]): Stored[] {
  let best: unknown;
  let iteration: unknown;
  return lines.map((line) => {
    if (line.type === 'baselined' || (line.type === 'judged' && line.status === 'keep')) best = line.commit;
    if (line.type === 'assessed' || line.type === 'judged') return { iteration, ...line };
    if (line.type !== 'proposed') return line;
    iteration = line.iteration;
    return { base: best, ...line };
  });
}
