// The state of each line that a change adds or edits.
import type { ChangedFile } from '../../../git/change.ts';
import type { CodeFile } from '../../product-code.ts';
import { LINE_STATES, type LineState, type Result } from '../../result.ts';
import { type Fate, stateOf, type Target } from './fate.ts';

/** As runs of lines. A line that several branches share has the worst of their states. */
export function statesOfLines(change: ChangedFile[], code: CodeFile[], fates: Map<Target, Fate>): Result['lines'] {
  const byBranch = new Map([...fates].map(([{ branch }, fate]) => [branch, fate]));
  return change.flatMap(({ path: file, patch }) => {
    const states = new Map<number, LineState>();
    for (const branch of code.find(({ path }) => path === file)?.analysis.branches ?? []) {
      const fate = byBranch.get(branch) ?? { survivors: [] };
      for (const line of branch.lines) {
        const isSpared = fate.caught && fate.caught.line !== line && fate.survivors.some((edit) => edit.line === line);
        const both = [isSpared ? 'run' : stateOf(fate), states.get(line)];
        states.set(line, LINE_STATES.findLast((state) => both.includes(state)) as LineState);
      }
    }
    const runs: Result['lines'] = [];
    for (const line of addedLines(patch)) {
      const [state, last] = [states.get(line) ?? 'no_code', runs.at(-1)];
      if (last?.state === state && last.to === line - 1) last.to = line;
      else runs.push({ file, state, from: line, to: line });
    }
    return runs;
  });
}

function addedLines(patch: string): number[] {
  let next = 0;
  return patch.split('\n').flatMap((text) => {
    const start = /^@@ -\S+ \+(\d+)/.exec(text)?.[1];
    if (start || text.startsWith('diff --git')) next = Number(start ?? 0);
    else if (next > 0 && /^[ +]/.test(text)) next += 1;
    return next > 0 && text.startsWith('+') ? next - 1 : [];
  });
}
