import type { VNode } from 'preact';
import type { Reading } from '../archive/overview.ts';
import { formatUsd } from '../archive/spending.ts';
import { type AgentRecord, agentRecords, formatShare } from './figures.ts';
import { duration, Table } from './parts.tsx';

const COST_COLUMNS: string[] = ['>Failed attempts', '>Time per round', '>Cost per round'];

export function Agents({ readings }: { readings: Reading[] }): VNode | null {
  const runs = readings.flatMap(({ run }) => run ?? []);
  const [implementers, reviewers] = [agentRecords(runs, 'implementer'), agentRecords(runs, 'reviewer')];
  if (implementers.length + reviewers.length === 0) return null;
  return (
    <section>
      <h2>Agents</h2>
      <p class="remark">
        For choosing a rotation. A score reflects the reviewer as much as the implementer, and a few rounds show little.
      </p>
      <Table
        label="Agents as implementers"
        columns={['As implementer', '>Rounds', '>Reached review', '>Passed', '>Mean score', ...COST_COLUMNS]}
        rows={implementers.map((own) => [
          ...[own.agent, own.rounds, formatShare(own.reviewed), formatShare(own.passed), own.meanScore?.toFixed(2)],
          ...costCells(own),
        ])}
      />
      <Table
        label="Agents as reviewers"
        columns={['As reviewer', '>Rounds', '>Findings per round', '>Overruled', '>Mean score', ...COST_COLUMNS]}
        rows={reviewers.map((own) => [
          ...[own.agent, own.rounds, own.findingsPerReview?.toFixed(1), formatShare(own.overruled)],
          ...[own.meanScore?.toFixed(2), ...costCells(own)],
        ])}
      />
      <p class="remark">Overruled: of the changes that its review let through, those that the evidence then stopped.</p>
    </section>
  );
}

function costCells({ failedAttempts, secondsPerRound, usdPerRound }: AgentRecord): (string | number)[] {
  return [failedAttempts, secondsPerRound === undefined ? '' : duration(secondsPerRound), formatUsd(usdPerRound)];
}
