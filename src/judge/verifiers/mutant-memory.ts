// What became of each function's mutants, kept for the later rounds of a run.

import fs from 'node:fs';
import path from 'node:path';
import { attempt, difference } from 'es-toolkit';
import * as z from 'zod';
import { isAmong } from '../../project/names.ts';
import { testSchema } from '../../project/records.ts';
import { digest } from '../../support/text.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { TestSideFile } from '../test-side/test-side.ts';
import type { Candidate } from '../verifier.ts';
import type { Fate } from './mutant-runs.ts';
import type { FunctionInFile } from './mutants.ts';

const entrySchema = z.object({
  state: z.enum(['caught', 'uncaught', 'not_examined']),
  /** `line` counts from the function's first, which may move. */
  edits: z.array(z.object({ line: z.number(), kind: z.string(), before: z.string(), after: z.string() })),
  catcher: testSchema.optional(),
  /** Digests of what the result rests on, besides the function itself. */
  restsOn: z.array(z.string()),
});

export class MutantMemory {
  private readonly dir: string;
  /** A digest of each file on the test side, by its path. */
  private readonly testFiles: [path: string, digest: string][];
  /** A digest of all the change's code and tests. */
  private readonly everything: string;

  constructor(
    workspace: Workspace,
    { change }: Candidate,
    testSide: TestSideFile[],
    targets: FunctionInFile[],
    private readonly passing: TestCase[],
  ) {
    this.dir = path.join(workspace.dir, 'mutants');
    this.testFiles = testSide.map(({ path, asInChange }) => [path, digest(JSON.stringify([path, asInChange]))]);
    const others = change.filter(({ path }) => !targets.some(({ file }) => file === path));
    const parts = [
      this.testFiles,
      targets.map(({ source }) => source),
      others.map(({ path, after }) => [path, after?.blob]),
    ];
    this.everything = digest(JSON.stringify([workspace.suites, parts]));
  }

  recall(target: FunctionInFile): Fate | undefined {
    const [, entry] = attempt(() => entrySchema.parse(JSON.parse(fs.readFileSync(this.fileOf(target), 'utf8'))));
    const present = [this.everything, ...this.testFiles.map(([, digest]) => digest)];
    if (!entry || difference(entry.restsOn, present).length > 0) return undefined;
    if (entry.catcher && !isAmong(this.passing)(entry.catcher)) return undefined;
    return { ...entry, target, edits: entry.edits.map((edit) => ({ ...edit, line: edit.line + target.line })) };
  }

  /** A catch holds while its test and that test's helpers stay as they are. A survivor holds until anything changes. */
  keep(fate: Fate): Fate {
    const { target, state, catcher } = fate;
    const isAnotherTest = (file: string): boolean =>
      catcher?.file !== undefined && file !== catcher.file && this.passing.some((test) => test.file === file);
    const needed = this.testFiles.flatMap(([file, digest]) => (isAnotherTest(file) ? [] : digest));
    const restsOn = state === 'caught' ? needed : [this.everything];
    const edits = fate.edits.map((edit) => ({ ...edit, line: edit.line - target.line }));
    fs.mkdirSync(this.dir, { recursive: true });
    fs.writeFileSync(this.fileOf(target), JSON.stringify({ state, catcher, edits, restsOn }));
    return fate;
  }

  /** Two functions may be alike, and the lines that count as changed depend on the base. */
  private fileOf({ file, name, source, mutants }: FunctionInFile): string {
    return path.join(this.dir, digest(JSON.stringify([file, name, source, mutants.map(({ kind }) => kind)])));
  }
}
