// What the gates showed on each tree is kept, so that a change that merges is the next one's base at no cost.

import fs from 'node:fs';
import path from 'node:path';
import { attempt, maxBy } from 'es-toolkit';
import * as z from 'zod';
import type { Settings } from '../config/schema.ts';
import { prose } from '../journal/events.ts';
import { digest } from '../support/text.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { GateResult } from './gate-result.ts';
import { gateResultSchema, testGateOf } from './gate-result.ts';
import { describeFailures, isAmong, isWholeSuite, listTests } from './names.ts';

const MOST_KEPT = 200;

export const testSchema = z.object({
  runner: z.string(),
  suite: z.string(),
  project: z.string().optional(),
  name: z.string(),
  file: z.string().optional(),
  assertedIn: z.string().optional(),
  status: z.enum(['passed', 'failed', 'skipped']),
  message: prose.optional(),
});

const recordSchema = z.object({
  gates: z.array(gateResultSchema),
  /** A flaky test stands here as passed. */
  tests: z.array(testSchema),
  flaky: z.array(testSchema),
  rewritten: z.array(z.string()),
  /** The files and folders that the gates made. */
  byProducts: z.array(z.string()).optional(),
  /** The homes of the tests that are known to pass without the build. */
  unbuilt: z.array(z.string()).optional(),
});

/** What several trials of one tree came to. */
export type TestRecord = z.infer<typeof recordSchema>;

/** Nothing, too, for a file that a crash tore: the gates are then run again. */
export async function loadRecord(workspace: Workspace, commit: string): Promise<TestRecord | undefined> {
  const file = await fileOf(workspace, commit);
  const [, record] = attempt(() => recordSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8'))));
  return record ?? undefined;
}

export async function byProductsOf(workspace: Workspace, commit: string): Promise<string[]> {
  return (await loadRecord(workspace, commit))?.byProducts ?? [];
}

export async function keepRecord(workspace: Workspace, commit: string, record: TestRecord): Promise<void> {
  const file = await fileOf(workspace, commit);
  const dir = path.dirname(file);
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(file, JSON.stringify(recordSchema.parse(record)));
  const ageOf = (name: string): number => -(fs.statSync(path.join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const names = fs.readdirSync(dir);
  if (names.length > MOST_KEPT) fs.rmSync(path.join(dir, maxBy(names, ageOf) as string), { force: true });
}

async function fileOf({ project, store, suites, sandbox }: Workspace, commit: string): Promise<string> {
  const { env, copy, tests, network, sandboxReadable, sandboxWritable } = project.settings;
  const confinement = sandbox.name && [sandbox.name, network, sandboxReadable, sandboxWritable];
  const key = JSON.stringify([await store.treeOf(commit), suites, env, copy, confinement, tests.report]);
  return path.join(project.stateDir, 'tested', digest(key));
}

export function asPassed(tests: TestCase[], flaky: TestCase[]): TestCase[] {
  const isFlaky = isAmong(flaky);
  return tests.map((test) => (test.status === 'failed' && isFlaky(test) ? { ...test, status: 'passed' } : test));
}

export function asFlaky({ name, command, seconds }: GateResult, flaky: TestCase[]): GateResult {
  return { name, command, seconds, status: 'flaky', culprits: listTests(flaky) || undefined };
}

/** Where tests are to blame, they take the place of the log. */
export function asFailed(gate: GateResult, failing: TestCase[], remark: string = ''): GateResult {
  if (failing.every(isWholeSuite)) return { ...gate, status: 'failed' };
  const ending = gate.timedOut ? gate.failure?.split('\n').at(-1) : '';
  const failure = [remark, describeFailures(failing), ending].filter(Boolean).join('\n\n');
  return { ...gate, status: 'failed', culprits: listTests(failing), failure };
}

/** How long tests that may hang are given, in milliseconds: some multiple of their usual time. */
export function patienceFor(record: TestRecord, { timeouts }: Settings, atLeast: number, times: number): number {
  return Math.min(timeouts.gate, atLeast + times * 1000 * (testGateOf(record)?.seconds ?? 0));
}
