// The files through which instrumented code learns which mutant is on, and tells which branches ran.

import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from 'es-toolkit';
import type { Checkout } from '../git/checkout.ts';
import { removeTree } from '../support/remove.ts';

/** For each branch's number, the tests under way when it ran, as its language names them. An empty name is any test. */
export type Trace = Map<number, Set<string>>;

/** Mutants for one command to try in turn, with a runner that `runsSeries`. Times are in milliseconds. */
export interface Series {
  /** Each is left at the first of its mutants that the tests of these selectors do not pass with. */
  branches: { mutants: number[]; tests: string[] }[];
  /** For one mutant. */
  timeout: number;
  /** No mutant is begun after this long. */
  slice: number;
}

/** Outside the checkout. The test command may write there. */
export function scratchDirOf({ dir }: Checkout): string {
  return `${dir}.results`;
}

export function traceDirOf(checkout: Checkout): string {
  return path.join(scratchDirOf(checkout), 'trace');
}

export function startTrace(checkout: Checkout, mutant: number | Series): void {
  const dir = traceDirOf(checkout);
  removeTree(scratchDirOf(checkout));
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(path.join(dir, typeof mutant === 'number' ? 'mutant' : 'series'), JSON.stringify(mutant));
  fs.writeFileSync(path.join(dir, 'reached'), '');
}

export function readTrace(checkout: Checkout): Trace {
  const trace: Trace = new Map();
  for (const [, branch, test = ''] of readIn(checkout, 'reached').matchAll(/^(\d+) (.*)$/gm))
    trace.set(Number(branch), (trace.get(Number(branch)) ?? new Set()).add(test));
  return trace;
}

/** For each mutant that every test program ran or one failed on: the name of a test that failed, if one did. */
export function readSeries(checkout: Checkout): Map<number, string | undefined> {
  const told = [...readIn(checkout, 'reactions').matchAll(/^(\d+) (\w+) ?(.*)$/gm)];
  const { 0: programs = [], ...byMutant } = groupBy(told, ([, mutant]) => Number(mutant));
  return new Map(
    Object.entries(byMutant).flatMap(([mutant, lines]) => {
      const failed = lines.find(([, , status]) => status === 'failed')?.[3];
      return failed || lines.length === programs.length ? [[Number(mutant), failed]] : [];
    }),
  );
}

function readIn(checkout: Checkout, name: string): string {
  const file = path.join(traceDirOf(checkout), name);
  // The command may have left anything in its place.
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : '';
}
