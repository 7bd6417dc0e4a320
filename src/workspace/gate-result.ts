import * as z from 'zod';
import { prose } from '../journal/events.ts';

export const gateResultSchema = z.object({
  name: z.string(),
  command: prose,
  /** `flaky` failed, then passed on the same tree. */
  status: z.enum(['passed', 'flaky', 'failed']),
  seconds: z.number(),
  /** The failing tests with their messages, or else the failing part of its output. */
  failure: prose.optional(),
  timedOut: z.boolean().optional(),
  /** The tests that made it fail, or that are flaky. */
  culprits: prose.optional(),
});

export type GateResult = z.infer<typeof gateResultSchema>;

export function failedGate(gates: GateResult[]): GateResult | undefined {
  return gates.find((gate) => gate.status === 'failed');
}

export function describeFailure({ name, command, failure, culprits }: GateResult): string {
  return `The ${name} command failed: ${command}${culprits ? ` (${culprits})` : ''}\n${failure ?? ''}`;
}

export function describeGates(gates: GateResult[]): string {
  const words = { passed: 'passed', failed: 'failed', flaky: 'is flaky (it failed, then passed on the same tree)' };
  return gates
    .map(({ name, status, culprits }) => `${name} ${words[status]}${culprits ? `: ${culprits}` : ''}`)
    .join(', ');
}
