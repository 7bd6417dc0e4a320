import { round, sumBy, uniq } from 'es-toolkit';
import * as z from 'zod';
import { prose } from '../journal/events.ts';

export const gateResultSchema = z.object({
  name: z.string(),
  command: prose,
  /** Where there are several suites, the one that it ran for, or the first in which it failed. */
  suite: z.string().optional(),
  /** `flaky` failed, then passed on the same tree. */
  status: z.enum(['passed', 'flaky', 'failed']),
  seconds: z.number(),
  /** The failing tests with their messages, or else the failing part of its output. */
  failure: prose.optional(),
  timedOut: z.boolean().optional(),
  /** What the sandbox refused it or hid from it. */
  sandbox: z.array(prose).optional(),
  /** The tests that made it fail, or that are flaky. */
  culprits: prose.optional(),
});

export type GateResult = z.infer<typeof gateResultSchema>;

export function failedGate(gates: GateResult[]): GateResult | undefined {
  return gates.find((gate) => gate.status === 'failed');
}

export function testGateOf({ gates }: { gates: GateResult[] }): GateResult | undefined {
  return gates.find(({ name }) => name === 'test');
}

/** One gate's results in several suites, as one. If any failed, it speaks only of those. */
export function combine(results: GateResult[]): GateResult | undefined {
  const failed = results.filter(({ status }) => status === 'failed');
  const [first, ...others] = failed.length > 0 ? failed : results;
  if (!first) return undefined;
  const seconds = round(
    sumBy(results, (result) => result.seconds),
    3,
  );
  if (others.length === 0) return { ...first, seconds };
  const command = [first, ...others].map((result) => `(${result.command})`).join(' && ');
  if (failed.length === 0) return { name: first.name, command, status: 'passed', seconds };
  const failure = failed.map((result) => `${result.suite}:\n${result.failure}`).join('\n\n');
  const sandbox = uniq(failed.flatMap((result) => result.sandbox ?? []));
  return {
    ...first,
    command,
    seconds,
    failure,
    ...(sandbox.length > 0 && { sandbox }),
    ...(failed.some(({ timedOut }) => timedOut) && { timedOut: true }),
  };
}

/** The culprits come before the command, since a table shows only the start of the line. */
export function headlineOf({ name, command, culprits }: GateResult): string {
  return `The ${name} command failed${culprits ? ` (${culprits})` : ''}: ${command}`;
}

export function describeFailure(gate: GateResult): string {
  return [headlineOf(gate), ...(gate.sandbox ?? []), gate.failure ?? ''].join('\n');
}

export function describeGates(gates: GateResult[]): string {
  const words = { passed: 'passed', failed: 'failed', flaky: 'is flaky (it failed, then passed on the same tree)' };
  return gates
    .map(({ name, status, culprits }) => `${name} ${words[status]}${culprits ? `: ${culprits}` : ''}`)
    .join(', ');
}
