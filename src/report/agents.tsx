import type { ComponentChildren, VNode } from 'preact';
import { formatCost } from '../journal/spending.ts';
import { type AgentRecord, agentRecords, formatShare } from './figures.ts';
import type { Archive } from './overview.ts';
import { formatSeconds, Table } from './parts.tsx';

const LAST_COLUMNS: string[] = ['>Mean score', '>Gave up', '>Failed attempts', '>Time per round', '>Cost per round'];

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
        columns={['As implementer', '>Rounds', '>Reached review', '>Passed', ...LAST_COLUMNS]}
        rows={implementers.map((record) => rowOf(record, formatShare(record.reviewed), formatShare(record.passed)))}
      />
      <Table
        label="Agents as reviewers"
        columns={['As reviewer', '>Rounds', '>Refused', '>Findings per round', '>Overruled', ...LAST_COLUMNS]}
        rows={reviewers.map((record) =>
          rowOf(
            record,
            formatShare(record.refused),
            record.findingsPerReview?.toFixed(1),
            formatShare(record.overruled),
          ),
        )}
      />
      <p class="remark">
        Refused: the share of its reviews that were against the change. Overruled: of the changes that its review let
        through, those that the evidence then stopped. Gave up: turns that ended with a question for a person.
      </p>
    </section>
  );
}

function rowOf(record: AgentRecord, ...ofRole: ComponentChildren[]): ComponentChildren[] {
  const { agent, rounds, meanScore, gaveUp, failedAttempts, secondsPerRound, costPerRound } = record;
  const time = secondsPerRound === undefined ? '' : formatSeconds(secondsPerRound);
  return [agent, rounds, ...ofRole, meanScore?.toFixed(2), gaveUp, failedAttempts, time, formatCost(costPerRound)];
}
