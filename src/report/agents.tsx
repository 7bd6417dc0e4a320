import type { VNode } from 'preact';
import { formatUsd } from '../journal/spending.ts';
import { type AgentRecord, agentRecords, formatShare } from './figures.ts';
import type { Archive } from './overview.ts';
import { duration, Table } from './parts.tsx';

const COST_COLUMNS: string[] = ['>Failed attempts', '>Time per round', '>Cost per round'];

export function Agents({ archives }: { archives: Archive[] }): VNode | null {
  const runs = archives.flatMap(({ run }) => run ?? []);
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
        rows={implementers.map((record) => [
          ...[
            record.agent,
            record.rounds,
            formatShare(record.reviewed),
            formatShare(record.passed),
            record.meanScore?.toFixed(2),
          ],
          ...costCells(record),
        ])}
      />
      <Table
        label="Agents as reviewers"
        columns={['As reviewer', '>Rounds', '>Findings per round', '>Overruled', '>Mean score', ...COST_COLUMNS]}
        rows={reviewers.map((record) => [
          ...[record.agent, record.rounds, record.findingsPerReview?.toFixed(1), formatShare(record.overruled)],
          ...[record.meanScore?.toFixed(2), ...costCells(record)],
        ])}
      />
      <p class="remark">Overruled: of the changes that its review let through, those that the evidence then stopped.</p>
    </section>
  );
}

function costCells({ failedAttempts, secondsPerRound, usdPerRound }: AgentRecord): (string | number)[] {
  return [failedAttempts, secondsPerRound === undefined ? '' : duration(secondsPerRound), formatUsd(usdPerRound)];
}
