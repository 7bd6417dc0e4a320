// Who takes a turn when an agent's quota is spent.
import { uniq } from 'es-toolkit';
import type { Settings } from '../config/schema.ts';
import type { Role } from '../journal/spending.ts';
import { agentFor, onlyReads } from './profiles.ts';

/** How long a spent quota is left alone before it is tried again. */
export const QUOTA_PAUSE: number = 10 * 60_000;

/** The agents that were lately out of quota. A quota returns by the calendar, so time asleep counts here. */
export class SpentQuotas {
  private readonly since = new Map<string, number>();

  add(agent: string): void {
    this.since.set(agent, Date.now());
  }

  has(agent: string): boolean {
    return Date.now() - (this.since.get(agent) ?? -Infinity) < QUOTA_PAUSE;
  }

  clear(): void {
    this.since.clear();
  }
}

/** The turn's own agent, and then its stand-ins. The one with the round's other role comes last. */
export function agentsInLine(settings: Settings, turn: { agent: string; role: Role; round: number }): string[] {
  const opposite = agentFor(settings, onlyReads(turn.role) ? 'implementer' : 'reviewer', turn.round);
  const standIns = settings.retry.takeOver ? settings.rotation : [];
  return uniq([turn.agent, ...standIns.filter((name) => name !== opposite), ...standIns]);
}
