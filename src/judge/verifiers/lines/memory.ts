// What became of each branch, kept for the later rounds of a run.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { z } from 'zod';
import { isAmong } from '../../../project/names.ts';
import { digest } from '../../../support/text.ts';
import type { TestCase } from '../../../toolchains/results/test-case.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { TestSideFile } from '../../test-side/test-side.ts';
import type { Candidate } from '../../verifier.ts';
import { type Edit, type Fate, fateSchema, type Target } from './fate.ts';

const entrySchema = z.object({
  /** Its lines count from the branch's, which may move. */
  fate: fateSchema,
  /** A digest of what it rests on, besides the branch's function. */
  restsOn: z.string(),
});

export class FateMemory {
  private readonly dir: string;
  /** A digest of each file on the test side, by its path. */
  private readonly testFiles: [path: string, digest: string][];
  /** A digest of the base, and of all the change's code and tests. */
  private readonly everything: string;

  constructor(
    workspace: Workspace,
    { change, base }: Candidate,
    testSide: TestSideFile[],
    targets: Target[],
    private readonly passing: TestCase[],
  ) {
    this.dir = path.join(workspace.dir, 'mutants');
    this.testFiles = testSide.map(({ path, asInChange }) => [path, digest(JSON.stringify([path, asInChange]))]);
    const others = change.filter(({ path }) => !targets.some(({ file }) => file.path === path));
    const parts = [
      this.testFiles,
      targets.map(({ branch }) => branch.source),
      others.map(({ path, after }) => [path, after?.blob]),
    ];
    this.everything = digest(JSON.stringify([workspace.suites, base, parts]));
  }

  recall(target: Target): Fate | undefined {
    const [, entry] = attempt(() => entrySchema.parse(JSON.parse(fs.readFileSync(this.fileOf(target), 'utf8'))));
    if (!entry || entry.restsOn !== this.groundsOf(entry.fate)) return undefined;
    const { catcher } = entry.fate;
    return catcher && !isAmong(this.passing)(catcher) ? undefined : moved(entry.fate, target.branch.line);
  }

  keep(target: Target, fate: Fate): Fate {
    if (fate.obstacle && !fate.caught) return fate;
    const restsOn = this.groundsOf(fate);
    fs.mkdirSync(this.dir, { recursive: true });
    fs.writeFileSync(this.fileOf(target), JSON.stringify({ fate: moved(fate, -target.branch.line), restsOn }));
    return fate;
  }

  /** A catch holds while its test and that test's helpers stay as they are. Anything else holds until anything changes. */
  private groundsOf({ caught, catcher }: Fate): string {
    const isAnotherTest = (file: string): boolean =>
      catcher?.file !== undefined && file !== catcher.file && this.passing.some((test) => test.file === file);
    return caught ? digest(JSON.stringify(this.testFiles.filter(([file]) => !isAnotherTest(file)))) : this.everything;
  }

  /** Two branches may be alike, and the lines that count as changed depend on the base. */
  private fileOf({ file, branch }: Target): string {
    const { name, source, mutants, place } = branch;
    return path.join(
      this.dir,
      digest(JSON.stringify([file.path, name, source, place, mutants.map(({ kind }) => kind)])),
    );
  }
}

function moved(fate: Fate, by: number): Fate {
  const move = (edit: Edit): Edit => ({ ...edit, line: edit.line + by });
  return { ...fate, caught: fate.caught && move(fate.caught), survivors: fate.survivors.map(move) };
}
