import { z } from 'zod';
import type { ChangedBranch } from '../../../mutation/changed-branch.ts';
import { testSchema } from '../../../project/records.ts';
import type { CodeFile } from '../../product-code.ts';

export interface Target {
  file: CodeFile;
  branch: ChangedBranch;
}

const editSchema = z.object({ line: z.number(), kind: z.string(), before: z.string(), after: z.string() });

export type Edit = z.infer<typeof editSchema>;

/** What became of one changed branch. */
export const fateSchema = z.object({
  /** Absent where the branch could not be traced. */
  isRun: z.boolean().optional(),
  caught: editSchema.optional(),
  catcher: testSchema.optional(),
  survivors: z.array(editSchema),
  /** Why it was left unfinished. */
  obstacle: z.enum(['time', 'tests']).optional(),
});

export type Fate = z.infer<typeof fateSchema>;

export function stateOf({ caught, isRun, obstacle, survivors }: Fate): 'held' | 'run' | 'not_run' | 'not_examined' {
  if (caught) return 'held';
  if (obstacle || isRun === undefined || (isRun && survivors.length === 0)) return 'not_examined';
  return isRun ? 'run' : 'not_run';
}
